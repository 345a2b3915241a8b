// The samples as the default fit sees them, and a train on them.
#pragma once

#include "thresholds.hpp"

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/dense.hpp>
#include <eintrain/formats/evaluate.hpp>
#include <eintrain/solvers/sweep/problems/loss.hpp>

namespace eintrain::automatic {

using Matrix = Tensor<double, 2>;

/// Different points, in random order, with values of size about 1.
struct Rows {
    std::vector<Law> laws; ///< the standard law of each input
    Matrix points;         ///< (input, row), in the standard variables
    Vector values;
    Vector weights;
    Vector tempered; ///< `tempered_weights` of those

    std::size_t size() const { return values.size(); }
    std::size_t inputs() const { return laws.size(); }

    /// The roots of the tempered weights, once those have a mean of 1.
    Vector roots() const;

    /// The first `count` rows, or all.
    Rows first(std::size_t count) const;

    /// How many values an input takes, counted up to `limit`.
    std::size_t levels(std::size_t position, std::size_t limit) const;

    /// The root mean square of a number for each row. This and the next three use the tempered weights.
    double rms(const Vector& x) const;

    /// The size of some residuals that routes are compared by. It leans on the typical one, since a few rows
    /// make up most of their squares, and a route that chose its terms on those rows seems to match them.
    double robust_error(const Vector& residuals) const;

    /// The values' standard deviation, and the effective number of rows over their number.
    double spread() const;
    double effective_share() const;

    /// Whether the values have a logarithm, up to their sign.
    bool has_one_sign() const;
};

/// A train on the polynomials that are orthonormal under the rows' laws, which is what every route ends in.
struct StandardTrain {
    std::vector<std::size_t> inputs; ///< of each mode
    TensorTrain train;

    std::vector<Dictionary> dictionaries(const std::vector<Law>& laws) const;

    /// The values at points (input, point).
    Vector operator()(const std::vector<Law>& laws, const Matrix& points) const {
        return detail::evaluate_cores(train.cores(), dictionaries(laws), inputs, transposed(points));
    }
};

/// The weights with their largest ones cut down until `effective` rows count, and scaled to a sum of 1.
/// Otherwise a few rows of large importance weight would make every choice alone.
Vector with_effective_size(const Vector& weights, double effective);

/// The weights that errors are compared with.
Vector tempered_weights(const Vector& weights);

/// `weighted_length`, but infinite if that is not a number.
double weighted_norm(const Vector& weights, const Vector& x);

inline double real(std::size_t count) {
    return static_cast<double>(count);
}

} // namespace eintrain::automatic
