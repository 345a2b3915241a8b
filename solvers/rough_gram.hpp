// The Gram matrix of a window in single precision, to precondition a solve in doubles.
#pragma once

#include <eintrain/solvers/local_regression.hpp>

namespace eintrain::detail {

/// On the entries that `window` stores.
template <class Unknowns>
Tensor<double, 2> rough_gram(const WindowSamples& samples, const Unknowns& window);

/// Whether the rows of Φ differ so much in size that a few make up the Gram matrix, as the first show it.
bool has_heavy_tail(const WindowSamples& samples);

struct SplitSamples {
    std::vector<std::size_t> heavy;
    WindowSamples
        light; ///< all samples, with weight 0 on the heavy ones, and the same Gram matrix for the rest
};

/// Sets apart the `count` samples with the longest rows of Φ.
SplitSamples split_by_size(const WindowSamples& samples, std::size_t count);

} // namespace eintrain::detail
