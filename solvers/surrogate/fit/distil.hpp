// From any function that is cheap on grids to a tensor train, in one sweep of sampled SVDs.
#pragma once

#include "probes.hpp"
#include "products.hpp"
#include "surrogate.hpp"

namespace eintrain::automatic {

struct Distillation {
    double tolerance;               ///< for the root of the mean squared difference
    std::vector<std::size_t> order; ///< of all the inputs; idle ones get no mode
    Bounds bounds;
};

Surrogate distil(const Blend& function, Probes& probes, const Distillation& wanted);

} // namespace eintrain::automatic
