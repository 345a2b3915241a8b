// From any function that is cheap on grids to a tensor train, in one sweep of sampled SVDs.
#pragma once

#include "products.hpp"

#include <eintrain/formats/dense.hpp>

namespace eintrain::automatic {

/// A train on the polynomials that are orthonormal under the rows' laws.
struct Surrogate {
    std::vector<std::size_t> inputs; ///< of each mode
    TensorTrain train;

    std::vector<Dictionary> dictionaries(const std::vector<Law>& laws) const;

    /// The values at points (input, point).
    Vector operator()(const std::vector<Law>& laws, const Matrix& points) const;
};

/// Points (input, point): half of them follow the laws, and half are rows, drawn by their weights.
Matrix probes(const Rows& rows, std::size_t count, std::mt19937_64& engine);

struct Distillation {
    double tolerance;               ///< for the root of the mean squared difference
    std::vector<std::size_t> order; ///< of all the inputs; idle ones get no mode
    std::size_t max_size;           ///< of a dictionary
    std::size_t max_rank;
};

Surrogate distil(const Blend& function, const Rows& rows, const Distillation& wanted,
                 std::mt19937_64& engine);

/// An order of the inputs that keeps those together that interact by more than the tolerance.
std::vector<std::size_t> input_order(const Blend& function, const Rows& rows, double tolerance,
                                     std::mt19937_64& engine);

} // namespace eintrain::automatic
