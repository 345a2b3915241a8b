// The two forms of a polynomial of bounded degree in paper B: an augmented train, and a sum of homogeneous
// ones.
#pragma once

#include <eintrain/formats/evaluate.hpp>
#include <eintrain/formats/tangent.hpp>

namespace eintrain {

/// An augmented train with its shadow mode summed into the last real one, so that it can be evaluated.
TensorTrain without_shadow(const BlockTrain& augmented);

namespace detail {

/// The same, with the cores still in blocks.
std::vector<BlockSparse::Core> cores_without_shadow(const BlockTrain& augmented);

} // namespace detail

/// One homogeneous train for each degree from 0 on. The function is their sum.
struct DirectSum {
    std::vector<BlockTrain> parts;

    /// The sizes of the parts' bonds, added up.
    std::vector<std::size_t> ranks() const;
    std::size_t parameters() const;
};

/// The sum's value at each point.
Tensor<double, 1> evaluate(const DirectSum& sum, const std::vector<Dictionary>& dictionaries,
                           const Points& points);

/// Those of the parts, added up.
std::size_t degrees_of_freedom(const DirectSum& sum);

/// The sum as one train.
TensorTrain to_dense(const DirectSum& sum);

} // namespace eintrain
