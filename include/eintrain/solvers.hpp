// The sweep, its policies, the named methods, and fitted models.
#pragma once

#include <eintrain/formats.hpp>
#include <eintrain/solvers/surrogate/analysis/analysis.hpp>
#include <eintrain/solvers/surrogate/design/design.hpp>
#include <eintrain/solvers/surrogate/fit/fit.hpp>
#include <eintrain/solvers/surrogate/model/model.hpp>
#include <eintrain/solvers/sweep/gauges/gauges.hpp>
#include <eintrain/solvers/sweep/gauges/grow_support.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/sweep/updates/lasso.hpp>
#include <eintrain/solvers/sweep/updates/least_squares.hpp>
#include <eintrain/solvers/sweep/updates/stabilised.hpp>
#include <eintrain/solvers/tuned/methods.hpp>
#include <eintrain/solvers/tuned/operator_methods.hpp>
