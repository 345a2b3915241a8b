// The Gram matrix of a window in single precision.
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain::detail {

/// On the entries that `window` stores.
template <class Unknowns>
Tensor<double, 2> single_precision_gram(const WindowSamples& samples, const Unknowns& window);

} // namespace eintrain::detail
