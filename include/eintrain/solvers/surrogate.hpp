// Models of tables: fitting them, analysing them, and where to sample next.
#pragma once

#include <eintrain/solvers/surrogate/analysis/analysis.hpp>
#include <eintrain/solvers/surrogate/design/design.hpp>
#include <eintrain/solvers/surrogate/fit/fit.hpp>
#include <eintrain/solvers/surrogate/model/model.hpp>
#include <eintrain/solvers/tuned.hpp>
