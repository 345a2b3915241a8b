// The samples as the default fit sees them.
#pragma once

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/dictionary.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain::automatic {

using Matrix = Tensor<double, 2>;

/// Different points, in random order, with values of size about 1.
struct Rows {
    std::vector<Law> laws; ///< the standard law of each input
    Matrix points;         ///< (input, row), in the standard variables
    Vector values;
    Vector weights;
    Vector judging; ///< `judging_weights` of those

    std::size_t size() const { return values.size(); }
    std::size_t inputs() const { return laws.size(); }

    /// The first `count` rows, or all.
    Rows first(std::size_t count) const;

    /// How many values an input takes, counted up to `limit`.
    std::size_t levels(std::size_t position, std::size_t limit) const;

    /// The root mean square of a number for each row. This and the next three use the judging weights.
    double rms(const Vector& x) const;

    /// The size of some misses that routes are compared by. It leans on the typical one, since a few rows
    /// make up most of their squares, and a route that chose its terms on those rows seems to match them.
    double merit(const Vector& misses) const;

    /// The values' standard deviation.
    double spread() const;

    /// About the share of the rows that count.
    double evenness() const;
};

/// The weights with their largest ones cut down until `effective` rows count, and scaled to a sum of 1.
/// Otherwise a few rows of large importance weight would make every choice alone.
Vector tempered(const Vector& weights, double effective);

/// The weights that errors are compared with.
Vector judging_weights(const Vector& weights);

/// `weighted_length`, but infinite if that is not a number.
double weighted_norm(const Vector& weights, const Vector& x);

inline double real(std::size_t count) {
    return static_cast<double>(count);
}

} // namespace eintrain::automatic
