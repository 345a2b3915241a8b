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
    part.judging = count < size() ? judging_weights(part.weights) : judging;
    return part;
}

std::size_t Rows::levels(std::size_t position, std::size_t limit) const {
    std::set<double> seen;
    for (std::size_t row = 0; row < size() && seen.size() < limit; ++row) {
        seen.insert(points.array()(position, row));
    }
    return seen.size();
}

double Rows::rms(const Vector& x) const {
    return weighted_norm(judging, x);
}

double Rows::merit(const Vector& misses) const {
    constexpr double power = 0.7;
    const double plain = rms(misses);
    return std::isfinite(plain)
               ? std::pow(double(judging(n) * sqrt(abs(misses(n)))), 2 * power) * std::pow(plain, 1 - power)
               : plain;
}

double Rows::spread() const {
    return norm(n, sqrt(judging(n)) * (values(n) - double(judging(m) * values(m))));
}

double Rows::evenness() const {
    return std::min(1.0, 1.5 / (real(size()) * std::pow(norm(judging), 2)));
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

double weighted_norm(const Vector& weights, const Vector& x) {
    const double length = weighted_length(x, weights);
    return std::isnan(length) ? std::numeric_limits<double>::infinity() : length;
}

} // namespace eintrain::automatic
