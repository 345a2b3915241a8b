// The updates of the operator problems, which need only the action of a local matrix.
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>

#include <functional>

namespace eintrain {
namespace detail {

using Action = std::function<Vector(const Vector&)>;

Vector gmres(const Action& apply, const Vector& right_side, Vector start);
Vector lowest_eigenvector(const Action& apply, const std::vector<Vector>& avoided, Vector start);

} // namespace detail

/// Solves a local linear system by restarted GMRES.
struct SolveLinear {
    Vector operator()(const auto& local) const {
        return detail::gmres([&](const Vector& x) { return local.apply(x); }, local.right_side(),
                             local.start());
    }
};

/// Finds the lowest local eigenvector by restarted Lanczos steps.
struct LowestEigenvector {
    Vector operator()(const auto& local) const {
        return detail::lowest_eigenvector([&](const Vector& x) { return local.apply(x); }, local.vectors,
                                          local.start());
    }
};

} // namespace eintrain
