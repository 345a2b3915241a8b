// The error estimate and the intervals, from rows that a whole search has run without.
//
// A few dozen residuals are too few to show the rare points that make up most of a squared error. So each
// residual is divided by what that search expected to residual there, and these ratios scale what the final
// fit expects.
#pragma once

#include "default_fit.hpp"
#include "outputs.hpp"

namespace eintrain::automatic {

class Estimate {
public:
    /// For `count` outputs of the table, from `first` on.
    Estimate(const StandardTable& table, std::size_t first, std::size_t count)
        : table_(table), first_(first), checks_(count) {}

    /// Checks a fit at points that it has not seen.
    void add(const OutputsFit& fitted, const std::vector<std::size_t>& points);

    /// Writes what follows for the final fit into the record of each output.
    void conclude(const OutputsFit& fitted, std::span<Output> outputs) const;

    /// A row, or a point at which a residual is expected.
    struct Check {
        double prediction;
        double remoteness;
        double weight;
        double expected; ///< the size of the residual, up to a factor
        double residual = 0;
    };

private:
    /// For each output, at points (point, input).
    std::vector<std::vector<Check>> checks_at(const OutputsFit& fitted, const Matrix& points,
                                              const Vector& weights, const Vector& expected) const;

    /// Where two fits differ by far more than both expect, one of them is that far off.
    void allow_for_disagreement(std::vector<Check>& typical, const TypicalPoints& points) const;

    /// Whether the fit finds these points as it would new rows. `at_rows` is sorted, the largest first.
    bool are_like_the_rows(std::span<const Check> checks, const Vector& at_rows) const;

    /// The root mean square of the expected residual, with that in corners which no row has come near.
    /// It is 0 if the rows do not look like independent inputs, since the corners may then be empty.
    double expected_with_corners(const OutputsFit& fitted) const;

    const StandardTable& table_;
    std::size_t first_;
    std::vector<std::vector<Check>> checks_;
    std::optional<OutputsFit> checked_; ///< the last fit that was checked
};

/// At most so many entries, evenly spaced, with the first and the last.
template <class T>
std::vector<T> thinned(const std::vector<T>& all, std::size_t most) {
    std::vector<T> some(std::min(most, all.size()));
    for (std::size_t place = 0; place < some.size(); ++place) {
        some[place] = all[place * (all.size() - 1) / std::max<std::size_t>(some.size() - 1, 1)];
    }
    return some;
}

} // namespace eintrain::automatic
