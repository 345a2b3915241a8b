// The sweep, its policies, the named methods, and fitted models.
#pragma once

#include <eintrain/formats.hpp>
#include <eintrain/solvers/analysis.hpp>
#include <eintrain/solvers/design.hpp>
#include <eintrain/solvers/fit.hpp>
#include <eintrain/solvers/gauges.hpp>
#include <eintrain/solvers/grow_support.hpp>
#include <eintrain/solvers/lasso.hpp>
#include <eintrain/solvers/least_squares.hpp>
#include <eintrain/solvers/methods.hpp>
#include <eintrain/solvers/model.hpp>
#include <eintrain/solvers/operator_methods.hpp>
#include <eintrain/solvers/regression.hpp>
#include <eintrain/solvers/salsa_update.hpp>
#include <eintrain/solvers/sweep.hpp>
