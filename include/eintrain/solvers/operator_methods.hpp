// The updates and the named methods for linear systems and eigenpairs.
#pragma once

#include <eintrain/solvers/operator_problems.hpp>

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

/// For `solve` and `lowest_eigenpairs`.
struct OperatorOptions {
    /// With two sites the ranks adapt within the truncation. With one they stay those of the start.
    bool two_site = true;
    Truncation truncation{.tolerance = 1e-13, .max_rank = 128};
    Stop stop{.max_sweeps = 60, .target = 1e-13, .patience = 3, .min_gain = 1e-13};
    std::function<void(const SweepDone&)> observer;
};

/// Solves A u = f from a start, which is dense or block-sparse.
template <class F>
    requires F::takes_any_basis
Result<Train<F>> solve(const OperatorTrain& map, const TensorTrain& right_side, const Train<F>& start,
                       const OperatorOptions& options = {});

/// The `count` lowest eigenvectors, of norm 1. Each one's eigenvalue is its `score.loss`.
/// A block-sparse start keeps the search among the tensors of its charge.
template <class F>
    requires F::takes_any_basis
std::vector<Result<Train<F>>> lowest_eigenpairs(const OperatorTrain& map, const Train<F>& start,
                                                std::size_t count = 1, const OperatorOptions& options = {});

} // namespace eintrain
