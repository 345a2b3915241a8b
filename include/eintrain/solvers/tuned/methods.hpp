// The named regression methods. Each is a published algorithm inside the wrappers of this folder.
#pragma once

#include <eintrain/solvers/paper/spaces.hpp>
#include <eintrain/solvers/sweep/updates/lasso.hpp>
#include <eintrain/solvers/tuned/stages.hpp>

namespace eintrain {

/// For `als`.
struct AlsOptions {
    std::size_t rank = 3;
    std::optional<TensorTrain> start; ///< then its ranks hold
    FitOptions fit;
};

/// ALS with fixed ranks (paper B §2.6). It starts from the constant, with a penalty on high degrees that
/// fades as far as the held-out samples allow.
Result<TensorTrain> als(const Data& data, const AlsOptions& options = {});

/// For `block_als` and `block_augmented_als`.
struct BlockOptions {
    std::size_t max_group = 3;           ///< ρ
    std::optional<std::size_t> degree;   ///< by default, the dictionaries' highest
    std::optional<std::size_t> locality; ///< see `PolynomialSpace`
    std::optional<BlockTrain> start;     ///< a result of the same method
    FitOptions fit;
};

/// Algorithm 1 of paper B, on the homogeneous polynomials B_ρ(W).
Result<BlockTrain> block_als(const Data& data, const BlockOptions& options = {});

/// The same on the augmented space (Eq. 28). The result has the shadow mode; see `without_shadow`.
Result<BlockTrain> block_augmented_als(const Data& data, const BlockOptions& options = {});

/// For `block_sum_als`. See `BlockOptions`.
struct BlockSumOptions {
    std::size_t max_group = 3;
    std::optional<std::size_t> degree;
    std::optional<std::size_t> locality;
    bool raise_degree =
        false; ///< starts at degree 1, and adds degrees while they validate better (Remark 4.2)
    std::optional<DirectSum> start;
    FitOptions fit;
};

/// Algorithm 2 of paper B: the alternation over degrees, on the direct sum S.
Result<DirectSum> block_sum_als(const Data& data, const BlockSumOptions& options = {});

/// For methods whose ranks adapt. They start at rank 1.
template <class Model>
struct AdaptiveOptions {
    std::size_t max_rank = 12; ///< of a bond; in a block-sparse train, of a group
    std::optional<Model> start;
    FitOptions fit;
};

/// SALSA on a dense train.
Result<TensorTrain> salsa(const Data& data, const AdaptiveOptions<TensorTrain>& options = {});

/// SALSA on a block-sparse train of the given format.
Result<BlockTrain> salsa(const Data& data, const BlockSparse& format,
                         const AdaptiveOptions<BlockTrain>& options = {});

/// Least squares on two sites at a time, with a truncated SVD between them.
Result<TensorTrain> two_site_als(const Data& data, const AdaptiveOptions<TensorTrain>& options = {});

/// For `sals` and `ssals`.
template <class Model>
struct SparseOptions {
    /// By default `default_weights(data)`, which the fit then refines. The result carries the last ones.
    std::optional<Weights> omega;
    LassoUpdate::Options lasso;
    std::size_t max_rank = 12; ///< of SSALS; the ranks of SALS follow its support
    std::optional<Model> start;
    FitOptions fit;
};

/// Sparse ALS (paper W, Algorithm 2).
Result<SparseTrain> sals(const Data& data, const SparseOptions<SparseTrain>& options = {});

/// Semisparse ALS (paper W §5.2).
Result<OmegaTrain> ssals(const Data& data, const SparseOptions<OmegaTrain>& options = {});

} // namespace eintrain
