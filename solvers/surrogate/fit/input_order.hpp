// The order of the inputs along a train.
#pragma once

#include "probes.hpp"
#include "products.hpp"

namespace eintrain::automatic {

/// Keeps those inputs together that interact by more than the tolerance.
std::vector<std::size_t> input_order(const Blend& function, Probes& probes, double tolerance);

} // namespace eintrain::automatic
