// The one driver, its policies, and Gauss-Newton steps.
#pragma once

#include <eintrain/formats.hpp>
#include <eintrain/solvers/sweep/gauges/expand.hpp>
#include <eintrain/solvers/sweep/gauges/gauges.hpp>
#include <eintrain/solvers/sweep/gauges/grow_support.hpp>
#include <eintrain/solvers/sweep/gauss_newton.hpp>
#include <eintrain/solvers/sweep/problems/completion.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>
#include <eintrain/solvers/sweep/problems/loss.hpp>
#include <eintrain/solvers/sweep/problems/operators.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/problems/samples.hpp>
#include <eintrain/solvers/sweep/run.hpp>
#include <eintrain/solvers/sweep/schedules.hpp>
#include <eintrain/solvers/sweep/steered.hpp>
#include <eintrain/solvers/sweep/stopping.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/sweep/updates/krylov.hpp>
#include <eintrain/solvers/sweep/updates/lasso.hpp>
#include <eintrain/solvers/sweep/updates/least_squares.hpp>
#include <eintrain/solvers/sweep/updates/stabilised.hpp>
