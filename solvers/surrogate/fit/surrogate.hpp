// A train in the standard variables, which is what every route ends in.
#pragma once

#include "uncertainty.hpp"

#include <eintrain/formats/tangent.hpp>

namespace eintrain::automatic {

/// A train on the polynomials that are orthonormal under the rows' laws.
struct Surrogate {
    std::vector<std::size_t> inputs; ///< of each mode
    TensorTrain train;

    std::vector<Dictionary> dictionaries(const std::vector<Law>& laws) const;

    /// The values at points (input, point).
    Vector operator()(const std::vector<Law>& laws, const Matrix& points) const;
};

/// A train with the error that it is expected to make on new rows, in the unit of the values.
struct Judged {
    Surrogate surrogate;
    double error;
    double merit = 0; ///< see `Rows::merit`
    std::string route;
    Uncertainty uncertainty;
};

struct Bounds {
    std::size_t max_size; ///< of a dictionary
    std::size_t max_rank;
};

/// The same function with other dictionary sizes, cut or padded with zeros.
TensorTrain resized(const TensorTrain& train, const std::vector<std::size_t>& sizes);

} // namespace eintrain::automatic
