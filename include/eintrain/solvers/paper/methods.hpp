// The algorithms of papers B and W as published: one start, no penalty beyond theirs, and sweeps from left to
// right.
#pragma once

#include <eintrain/solvers/paper/loop.hpp>
#include <eintrain/solvers/paper/spaces.hpp>
#include <eintrain/solvers/paper/steppers.hpp>

namespace eintrain::paper {

/// For `als`.
struct AlsOptions {
    std::size_t rank = 3;
    std::optional<TensorTrain> start; ///< by default random; else its ranks hold
    Loop loop;
};

/// ALS with fixed ranks (paper B §2.6).
Result<TensorTrain> als(const Data& data, const AlsOptions& options = {});

/// The two forms of Algorithm 1 in paper B.
enum class Variant : unsigned char {
    plain_als, ///< as in its experiments: least squares, with groups of the largest size
    salsa      ///< as printed: stabilised steps, with groups that adapt from size 1
};

/// For the block methods. `Start` is their result's type.
template <class Start>
struct BlockOptionsFor {
    std::size_t max_group = 3;           ///< ρ
    std::optional<std::size_t> degree;   ///< g; by default, the dictionaries' highest
    std::optional<std::size_t> locality; ///< see `PolynomialSpace`
    Variant variant = Variant::plain_als;
    std::optional<Start> start; ///< by default random
    Loop loop;

    /// For `block_sum_als`: the sweeps of Algorithm 1 at each turn of a degree. A sweep of the loop is a turn
    /// of each.
    std::size_t inner_sweeps = 1;

    /// For `block_augmented_als`. The paper's own sizes cannot hold every polynomial.
    AugmentedGroups groups = AugmentedGroups::complete;

    /// The space, and with `salsa` the groups of size 1 that the start has.
    PolynomialSpace space(const Data& data) const {
        PolynomialSpace found = detail::checked_space(data, {max_group, degree, locality, loop.seed});
        found.max_group = variant == Variant::salsa ? 1 : max_group;
        return found;
    }
};
using BlockOptions = BlockOptionsFor<BlockTrain>;
using BlockSumOptions = BlockOptionsFor<DirectSum>;

/// Algorithm 1 of paper B, on the homogeneous polynomials B_ρ(W).
Result<BlockTrain> block_als(const Data& data, const BlockOptions& options = {});

/// The same on the augmented space (Eq. 28). The result has the shadow mode; see `without_shadow`.
Result<BlockTrain> block_augmented_als(const Data& data, const BlockOptions& options = {});

/// Algorithm 2 of paper B: the alternation over degrees, on the direct sum S.
Result<DirectSum> block_sum_als(const Data& data, const BlockSumOptions& options = {});

/// The same with an update of your own in place of plain least squares.
template <Update<LocalRegression<BlockSparse::Core>, BlockSparse> U>
Result<DirectSum> block_sum_als(const Data& data, const BlockSumOptions& options, const U& update) {
    if (options.variant != Variant::plain_als) {
        detail::fail("the variant salsa has its own update");
    }
    const PolynomialSpace space = options.space(data);
    const Samples samples(data, options.loop.seed);
    const auto algorithm_1 = [&](const BlockTrain& part, const Regression& problem) {
        return als_sweep(part, problem, update);
    };
    // Initialise each c^(g̃); while not converged, give each degree its turn.
    return options.loop(Alternation(options.start.value_or(detail::small_start(space, space.degree, samples)),
                                    options.loop.problem(samples), algorithm_1, options.inner_sweeps));
}

/// For `sals`.
struct SalsOptions {
    std::optional<Weights> omega; ///< by default `default_weights(data)`
    LassoOptions lasso;
    std::optional<SparseTrain> start; ///< by default the mean
    SparseLoop loop;
};

/// Sparse ALS (paper W, Algorithm 2).
Result<SparseTrain> sals(const Data& data, const SalsOptions& options = {});

/// For `ssals`. See `SalsOptions`.
struct SsalsOptions {
    std::optional<Weights> omega;
    LassoOptions lasso;
    std::size_t max_rank = 12;
    std::size_t spare = 2; ///< the size of the second group of singular values; with 0 the ranks do not grow
    std::optional<OmegaTrain> start;
    SparseLoop loop;
};

/// Semisparse ALS (paper W §5.2).
Result<OmegaTrain> ssals(const Data& data, const SsalsOptions& options = {});

} // namespace eintrain::paper
