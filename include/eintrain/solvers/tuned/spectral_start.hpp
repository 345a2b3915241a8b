// A start for completion, where sweeps from the constant or from noise find nothing in a thin sample of the
// entries.
#pragma once

#include <eintrain/solvers/sweep/problems/samples.hpp>
#include <eintrain/solvers/tuned/stages.hpp>

namespace eintrain {

/// A TT-SVD of that rank from second moments. Two samples that agree in all modes after a bond give an
/// unbiased estimate of the Gram matrix of that unfolding. Nothing if too few samples agree so, as off a
/// grid, or if a mode has fewer levels than functions.
std::optional<TensorTrain> spectral_start(const Samples& samples, std::size_t rank);

namespace detail {

/// That start after a few sweeps of ALS, if the samples determine it well and it validates far better than
/// the constant.
/// Its time is taken off the limit in `options`.
std::optional<TensorTrain> proven_spectral_start(const Samples& samples, std::size_t rank,
                                                 FitOptions& options);

/// The same for the methods whose ranks adapt, at a rank up to `max_rank` that the samples determine.
std::optional<TensorTrain> adaptive_spectral_start(const Samples& samples, std::size_t max_rank,
                                                   FitOptions& options);

} // namespace detail
} // namespace eintrain
