#include "estimate.hpp"

#include <numeric>

namespace eintrain::automatic {

using namespace indices;
using Check = Estimate::Check;

namespace {

Vector field_of(const std::vector<Check>& checks, double Check::*member) {
    Vector numbers({checks.size()});
    std::ranges::transform(checks, numbers.data(), member);
    return numbers;
}

Vector weights_of(const std::vector<Check>& checks) {
    return tempered(field_of(checks, &Check::weight), std::min(0.25 * real(checks.size()), 20.0));
}

Vector ratios_of(const std::vector<Check>& checks) {
    Vector ratios;
    ratios(n) = field_of(checks, &Check::miss)(n) / field_of(checks, &Check::expected)(n);
    return ratios;
}

double typical_ratio(const std::vector<Check>& checks) {
    return weighted_length(ratios_of(checks), weights_of(checks));
}

/// The interval that holds nine tenths of the misses `expected` times `ratios`, at the typical points.
Interval interval_for(const std::vector<Check>& typical, const Vector& ratios, const Vector& ratio_weights) {
    constexpr double covered = 0.905;
    const Vector weights = judging_weights(field_of(typical, &Check::weight));
    const Vector predictions = field_of(typical, &Check::prediction);
    const double floor = 0.1 * double(weights(n) * abs(predictions(n)));
    // Misses may grow with the value. The power is chosen by their likelihood under Laplace's law.
    Interval best;
    Vector scores;
    double least = std::numeric_limits<double>::infinity();
    for (const double growth : {0.0, 0.5, 1.0}) {
        Vector scales;
        scales(n) = pow(floor + abs(predictions(n)), growth) * field_of(typical, &Check::remoteness)(n);
        Vector scaled;
        scaled(n) = field_of(typical, &Check::expected)(n) / scales(n);
        const double cost = std::log(double(weights(n) * scaled(n))) + double(weights(n) * log(scales(n)));
        if (growth == 0 || cost < least - 0.02) {
            least = cost;
            best = {0, growth, floor};
            scores = std::move(scaled);
        }
    }
    // Each ratio meets some of the points.
    std::vector<std::pair<double, double>> misses;
    const std::size_t count =
        std::max({scores.size(), ratios.size(), std::min<std::size_t>(scores.size() * ratios.size(), 4000)});
    double total = 0;
    for (std::size_t pair = 0; pair < count; ++pair) {
        const std::size_t point = pair % scores.size();
        const std::size_t ratio = (pair + pair / std::lcm(scores.size(), ratios.size())) % ratios.size();
        total += misses
                     .emplace_back(scores.data()[point] * std::abs(ratios.data()[ratio]),
                                   weights.data()[point] * ratio_weights.data()[ratio])
                     .second;
    }
    std::ranges::sort(misses);
    for (double share = 0; const auto& [miss, weight] : misses) {
        best.width = share < covered * total ? miss : best.width;
        share += weight;
    }
    return best;
}

} // namespace

auto Estimate::checks_at(const Fitted& fitted, const Matrix& points, const Vector& weights,
                         const Vector& expected) const -> std::vector<std::vector<Check>> {
    Matrix predictions;
    predictions(o, n) = fitted.mixing(o, t) * fitted.basis(points)(t, n);
    const Vector remoteness = detail::remoteness(table_.checked().inputs, fitted.basis, points);
    std::vector<std::vector<Check>> checks(checks_.size());
    for (std::size_t output = 0; output < checks.size(); ++output) {
        for (std::size_t point = 0; point < weights.size(); ++point) {
            // Values are of size 1 here, and none is known better than to rounding.
            checks[output].push_back({predictions.array()(output, point), remoteness.data()[point],
                                      weights.data()[point], expected.data()[point] + 1e-15});
        }
    }
    return checks;
}

void Estimate::add(const Fitted& fitted, const std::vector<std::size_t>& points) {
    checked_ = fitted;
    const Rows held_out = table_.rows(points);
    const Vector expected =
        fitted.uncertainty.at ? fitted.uncertainty.at(held_out.points) : Vector({points.size()}, 1.0);
    const auto found = checks_at(fitted, table_.points_at(points), held_out.weights, expected);
    for (std::size_t output = 0; output < checks_.size(); ++output) {
        for (std::size_t point = 0; point < points.size(); ++point) {
            for (const std::size_t row : table_.rows_at(points[point])) {
                Check& check = checks_[output].emplace_back(found[output][point]);
                check.weight = table_.weight(row) + 1e-100;
                check.miss = column(table_.checked().values, first_ + output)[row] - check.prediction;
            }
        }
    }
}

void Estimate::allow_for_disagreement(std::vector<Check>& typical, const TypicalPoints& points) const {
    const std::vector<Check> others = checks_at(*checked_, points.in_table, field_of(typical, &Check::weight),
                                                checked_->uncertainty.at(points.standard))[0];
    const double ratio = typical_ratio(checks_[0]);
    for (std::size_t point = 0; point < typical.size() && ratio > 0; ++point) {
        const double difference = std::abs(typical[point].prediction - others[point].prediction) / ratio;
        if (difference > 5 * (typical[point].expected + others[point].expected)) {
            typical[point].expected = difference / 2;
        }
    }
}

bool Estimate::are_like_the_rows(std::span<const Check> checks, const Vector& at_rows) const {
    // Such points pass the largest few of the rows' uncertainties about as often as those do.
    const std::size_t top = at_rows.size() / 200;
    const auto uncertain = std::ranges::count_if(
        checks, [&](const Check& check) { return !(check.expected <= at_rows.data()[top] + 1e-15); });

    // They leave the range of the values as seldom as a row would, and seldom by far.
    Vector values;
    values(n) = column(table_.checked().values, first_)(n);
    const auto range = std::ranges::minmax(values.values());
    const auto outside = std::ranges::count_if(checks, [&](const Check& check) {
        return std::abs(check.prediction - std::midpoint(range.min, range.max)) >
               0.75 * (range.max - range.min);
    });
    const double count = real(checks.size());
    return real(uncertain) <= 10 + 5 * count * real(top + 1) / real(at_rows.size() + 1) &&
           real(outside) <= 3 + 3 * count / real(table_.size());
}

double Estimate::expected_with_corners(const Fitted& fitted) const {
    const std::size_t half = std::clamp<std::size_t>(4 * table_.size(), 100, 1000);
    const auto points = fitted.uncertainty.at ? table_.edge_points(2 * half) : std::nullopt;
    if (!points) {
        return 0;
    }
    const Vector expected = fitted.uncertainty.at(points->standard);
    std::vector<Check> checks = checks_at(fitted, points->in_table, points->weights, expected)[0];
    Vector at_rows = fitted.uncertainty.at_rows;
    std::ranges::sort(at_rows.values(), std::greater{});
    if (!are_like_the_rows(std::span(checks).first(half), at_rows)) {
        return 0;
    }
    Vector shares;
    shares(n) = points->weights(n) / real(2 * half);

    // A fit knows the uncertainty only of its own terms. Far from the rows, those that it lacks grow faster,
    // and the more so the higher the degrees that its rows allow.
    const double usual = at_rows.data()[at_rows.size() / 10] + 1e-15;
    const double power = 0.25 * std::clamp(std::log10(real(table_.size()) / 30) / 2, 0.0, 1.0);
    Vector grown;
    grown(n) =
        map([=](double own) { return own * std::pow(std::max(own / usual, 1.0), power); }, expected(n));
    allow_for_disagreement(checks, *points);
    const double raised =
        std::max(weighted_norm(shares, grown), weighted_norm(shares, field_of(checks, &Check::expected)));

    // Either may rest on one point, and a disagreement may be the other fit's fault alone.
    // Nor can a guess at the corners claim a miss larger than the values.
    const double found = std::min({raised, 5 * weighted_norm(shares, expected),
                                   table_.checked().sizes[first_].norm / typical_ratio(checks_[0])});
    return std::isfinite(found) ? found : 0;
}

void Estimate::conclude(const Fitted& fitted, std::span<Output> outputs) const {
    constexpr std::size_t typical_count = 1500;
    constexpr std::size_t most_to_show = 400;
    if (checks_[0].empty()) {
        return;
    }
    std::vector<std::vector<Check>> typical;
    double size = 0; // of the values, where the points are not rows
    if (!fitted.uncertainty.at) {
        typical = checks_;
    } else if (const auto points = table_.typical_points(typical_count)) {
        typical =
            checks_at(fitted, points->in_table, points->weights, fitted.uncertainty.at(points->standard));
        allow_for_disagreement(typical[0], *points);
        size = norm(field_of(typical[0], &Check::prediction)) / std::sqrt(real(typical_count));
    } else {
        std::vector<std::size_t> first(std::min(fitted.uncertainty.at_rows.size(), typical_count));
        std::iota(first.begin(), first.end(), 0);
        typical = checks_at(fitted, table_.points_at(first), table_.rows(first).weights,
                            fitted.uncertainty.at_rows);
    }
    const double with_corners = expected_with_corners(fitted);
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        const std::vector<Check>& checks = checks_[output];
        const Vector weights = weights_of(checks);
        Vector ratios = ratios_of(checks);
        const double usual = weighted_norm(judging_weights(field_of(typical[output], &Check::weight)),
                                           field_of(typical[output], &Check::expected));
        // Both are noisy, so always taking the larger would overstate the error.
        const double expected = with_corners > 1.5 * usual ? with_corners : usual;
        // A fold that was exact but for an outlier has ratios without bound.
        const double plain = weighted_length(field_of(checks, &Check::miss), weights);
        const double most =
            fitted.uncertainty.at ? std::max(1.5 * plain, 3 * expected * fitted.mixing.data()[0]) : plain;
        const double miss = std::min(typical_ratio(checks) * expected, most);
        ratios(n) =
            map([limit = 10 * most / expected](double ratio) { return std::clamp(ratio, -limit, limit); },
                ratios(n));
        const double norm_of_values =
            size > 0 ? std::hypot(size, miss) : table_.checked().sizes[first_ + output].norm;
        if (FitRecord& record = outputs[output].fit; std::isfinite(miss)) {
            record.estimated_error = norm_of_values > 0 ? miss / norm_of_values : miss;
            record.interval = interval_for(typical[output], ratios, weights);
            for (const Check& check : thinned(checks, output < most_separate_outputs ? most_to_show : 0)) {
                record.held_out.push_back({check.prediction + check.miss, check.prediction});
            }
        }
    }
}

} // namespace eintrain::automatic
