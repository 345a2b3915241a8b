// The updates of the operator problems, which need only the action of a local matrix.
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>

#include <functional>

namespace eintrain {

/// A linear map on the unknowns of a local problem.
using Action = std::function<Vector(const Vector&)>;

/// Solves a local linear system by generalised conjugate residuals, with the problem's preconditioner if it
/// has one.
struct SolveLinear {
    double tolerance = 0;        ///< for the norm of the local residual; 0 goes on to rounding
    std::size_t max_steps = 320; ///< products with the matrix

    Vector operator()(const auto& local) const {
        Action preconditioner;
        if constexpr (requires { local.preconditioner(); }) {
            preconditioner = local.preconditioner();
        }
        return solve([&](const Vector& x) { return local.apply(x); }, preconditioner, local.right_side(),
                     local.start());
    }

private:
    Vector solve(const Action& apply, const Action& preconditioner, const Vector& right_side,
                 Vector unknowns) const;
};

/// Finds the lowest local eigenvector by restarted Lanczos steps.
struct LowestEigenvector {
    double tolerance = 0;        ///< for the norm of the local residual; 0 goes on to rounding
    std::size_t max_steps = 320; ///< products with the matrix
    double noise =
        1e-5; ///< added to the start, relative to it, since an eigenvector would find nothing lower

    Vector operator()(const auto& local) const {
        return solve([&](const Vector& x) { return local.apply(x); }, local.start());
    }

private:
    Vector solve(const Action& apply, Vector state) const;
};

} // namespace eintrain
