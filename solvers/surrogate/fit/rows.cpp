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
    part.tempered = count < size() ? tempered_weights(part.weights) : tempered;
    return part;
}

Vector Rows::roots() const {
    Vector all;
    all(n) = sqrt(real(size()) * tempered(n));
    return all;
}

std::size_t Rows::levels(std::size_t position, std::size_t limit) const {
    std::set<double> seen;
    for (std::size_t row = 0; row < size() && seen.size() < limit; ++row) {
        seen.insert(points[{position, row}]);
    }
    return seen.size();
}

double Rows::rms(const Vector& x) const {
    return weighted_norm(tempered, x);
}

double Rows::robust_error(const Vector& residuals) const {
    const double power = thresholds.typical_power;
    const double plain = rms(residuals);
    return std::isfinite(plain) ? std::pow(double(tempered(n) * sqrt(abs(residuals(n)))), 2 * power) *
                                      std::pow(plain, 1 - power)
                                : plain;
}

double Rows::spread() const {
    return norm(n, sqrt(tempered(n)) * (values(n) - double(tempered(m) * values(m))));
}

double Rows::effective_share() const {
    return std::min(1.0, thresholds.effective_slack / (real(size()) * std::pow(norm(tempered), 2)));
}

bool Rows::has_one_sign() const {
    const auto [low, high] = std::ranges::minmax(values.values());
    return low < high && std::min(high / low, low / high) > tiny;
}

std::vector<Dictionary> StandardTrain::dictionaries(const std::vector<Law>& laws) const {
    std::vector<Dictionary> all;
    for (std::size_t mode = 0; mode < inputs.size(); ++mode) {
        all.push_back(Dictionary::orthonormal(train.dimension(mode), laws[inputs[mode]]));
    }
    return all;
}

Vector with_effective_size(const Vector& weights, double effective) {
    Vector cut = weights;
    for (double cap = std::ranges::max(weights.values());; cap *= 0.7) {
        cut(n) = map([cap](double weight) { return std::min(weight / cap, 1.0); }, weights(n));
        cut(n) = cut(n) / double(sum(n, cut(n)));
        if (double(cut(n) * cut(n)) * effective <= 1 || cap <= std::ranges::min(weights.values())) {
            return cut;
        }
    }
}

Vector tempered_weights(const Vector& weights) {
    return with_effective_size(
        weights, std::min(thresholds.tempered_share * real(weights.size()), thresholds.tempered_rows));
}

double weighted_norm(const Vector& weights, const Vector& x) {
    const double length = weighted_length(x, weights);
    return std::isnan(length) ? std::numeric_limits<double>::infinity() : length;
}

} // namespace eintrain::automatic
