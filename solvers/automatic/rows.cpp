#include "rows.hpp"

#include <set>

namespace eintrain::automatic {

using namespace indices;

Rows Rows::first(std::size_t count) const {
    const auto kept = range(n, 0, std::min(count, size()));
    Rows part{laws};
    part.points(i, n) = points(i, kept);
    part.values(n) = values(kept);
    part.weights(n) = weights(kept);
    return part;
}

std::size_t Rows::levels(std::size_t position, std::size_t limit) const {
    std::set<double> seen;
    for (std::size_t row = 0; row < size() && seen.size() < limit; ++row) {
        seen.insert(points.array()(position, row));
    }
    return seen.size();
}

Vector tempered(const Vector& weights, double effective) {
    Vector cut = weights;
    for (double cap = std::ranges::max(weights.values());; cap *= 0.7) {
        cut(n) = map([cap](double weight) { return std::min(weight / cap, 1.0); }, weights(n));
        cut(n) = cut(n) / double(sum(n, cut(n)));
        if (double(cut(n) * cut(n)) * effective <= 1 || cap <= std::ranges::min(weights.values())) {
            return cut;
        }
    }
}

Vector judging_weights(const Vector& weights) {
    return tempered(weights, std::min(real(weights.size()) / 5, 40.0));
}

double evenness_of(const Rows& rows) {
    return std::min(1.0, 1.5 / (real(rows.size()) * std::pow(norm(judging_weights(rows.weights)), 2)));
}

double spread_of(const Rows& rows) {
    const Vector weights = judging_weights(rows.weights);
    return norm(n, sqrt(weights(n)) * (rows.values(n) - double(weights(m) * rows.values(m))));
}

double merit_of(const Vector& weights, const Vector& misses) {
    const double root_mean_square = weighted_norm(weights, misses);
    const double power = 0.7;
    return std::isfinite(root_mean_square) ? std::pow(double(weights(n) * sqrt(abs(misses(n)))), 2 * power) *
                                                 std::pow(root_mean_square, 1 - power)
                                           : root_mean_square;
}

Vector leverages_of(const Matrix& design, const Cholesky& factor) {
    Matrix whitened;
    whitened(n, t) = design(t, n);
    whitened = factor.whiten_rows(std::move(whitened));
    Vector leverages;
    leverages(n) = whitened(n, t) * whitened(n, t);
    return leverages;
}

double weighted_norm(const Vector& weights, const Vector& x) {
    const double squares = weights(n) * x(n) * x(n);
    return std::isnan(squares) ? std::numeric_limits<double>::infinity() : std::sqrt(squares);
}

} // namespace eintrain::automatic
