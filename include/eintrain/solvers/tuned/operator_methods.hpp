// The named methods for linear systems and eigenpairs.
#pragma once

#include <eintrain/solvers/sweep/problems/operators.hpp>
#include <eintrain/solvers/sweep/updates/krylov.hpp>

namespace eintrain {

/// For `solve` and `lowest_eigenpairs`.
struct OperatorOptions {
    struct Defaults : ExactTruncation {
        static constexpr double tolerance = 1e-14;
        static constexpr std::size_t max_rank = 128;
        static constexpr std::size_t max_sweeps = 60;
        static constexpr double target = 1e-11;
        static constexpr std::size_t patience = 3;
        static constexpr double min_gain = 1e-2;
    };

    /// Whether the ranks adapt within the truncation, on two sites where the modes are small. If not, they
    /// stay those of the start.
    bool two_site = true;
    TruncationWith<Defaults> truncation;
    StopWith<Defaults> stop;
    std::function<void(const SweepDone&)> observer;
};

/// Solves A u = f from a start, which is dense or block-sparse. The `score.loss` is ‖A u − f‖ / ‖f‖.
template <class F>
    requires F::takes_any_basis
Result<Train<F>> solve(const OperatorTrain& map, const TensorTrain& right_side, const Train<F>& start,
                       const OperatorOptions& options = {});

/// The `count` lowest eigenvectors, ascending and of norm 1. Each one's eigenvalue is its `score.loss`, and
/// ‖(H − E) u‖ its `score.residual`.
/// A block-sparse start keeps the search among the tensors of its charge.
template <class F>
    requires F::takes_any_basis
std::vector<Result<Train<F>>> lowest_eigenpairs(const OperatorTrain& map, const Train<F>& start,
                                                std::size_t count = 1, const OperatorOptions& options = {});

} // namespace eintrain
