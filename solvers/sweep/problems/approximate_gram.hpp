// A cheap Gram matrix that still preconditions a solve in doubles.
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain::detail {

template <class Unknowns>
ApproximateGram approximate_gram(const LocalUnknowns<Unknowns>& window, const WindowSamples& samples);

} // namespace eintrain::detail
