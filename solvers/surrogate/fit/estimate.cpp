#include "estimate.hpp"

#include <numeric>

namespace eintrain::automatic {

using namespace indices;
using Check = Estimate::Check;

namespace {

constexpr struct EstimateThresholds {
    double effective_share = 0.25; ///< of the held-out rows count, whatever their weights,
    double effective_rows = 20;    ///< or this many
    double covered = 0.905;        ///< a little over nine tenths, since the ratios are few
    double interval_floor = 0.1;   ///< of the mean prediction keeps a relative interval open at 0
    double growth_gain = 0.02;     ///< in log-likelihood, for an interval to grow with the value
    std::size_t most_pairs = 4000; ///< of a ratio and a point fix a quantile well enough
    std::size_t typical_points = 1500;
    double disagreement = 5;              ///< standard deviations between two fits are no chance
    std::size_t rarest = 200;             ///< one row in so many is among the most uncertain,
    double chance_count = 10;             ///< and new points may pass those so often,
    double chance_factor = 5;             ///< and so many times as often as rows
    double value_range = 0.75;            ///< of the range from its middle, which new points pass
    double outside_count = 3;             ///< about this often for each set of rows
    std::size_t fewest_edge_points = 100; ///< four for each row, within these bounds
    std::size_t most_edge_points = 1000;
    double most_power = 0.25;       ///< by which unusual uncertainty is raised, reached at a hundred times
    double rows_for_power = 30;     ///< these rows
    double most_raised = 5;         ///< in all, since that may rest on one point
    double clear_excess = 1.5;      ///< both estimates are noisy, so always taking the larger would overstate
    double most_ratio = 3;          ///< that is believed beyond the plain held-out error
    std::size_t most_to_show = 400; ///< held-out rows, in the report
} limits;

Vector field_of(const std::vector<Check>& checks, double Check::*member) {
    Vector numbers({checks.size()});
    std::ranges::transform(checks, numbers.data(), member);
    return numbers;
}

Vector weights_of(const std::vector<Check>& checks) {
    return with_effective_size(field_of(checks, &Check::weight),
                               std::min(limits.effective_share * real(checks.size()), limits.effective_rows));
}

Vector ratios_of(const std::vector<Check>& checks) {
    Vector ratios;
    ratios(n) = field_of(checks, &Check::residual)(n) / field_of(checks, &Check::expected)(n);
    return ratios;
}

double typical_ratio(const std::vector<Check>& checks) {
    return weighted_length(ratios_of(checks), weights_of(checks));
}

/// The interval that holds nine tenths of the residuals `expected` times `ratios`, at the typical points.
Interval interval_for(const std::vector<Check>& typical, const Vector& ratios, const Vector& ratio_weights) {

    const Vector weights = tempered_weights(field_of(typical, &Check::weight));
    const Vector predictions = field_of(typical, &Check::prediction);
    const double floor = limits.interval_floor * double(weights(n) * abs(predictions(n)));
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
        if (growth == 0 || cost < least - limits.growth_gain) {
            least = cost;
            best = {0, growth, floor};
            scores = std::move(scaled);
        }
    }
    // Each ratio meets some of the points.
    std::vector<std::pair<double, double>> residuals;
    const std::size_t count =
        std::max({scores.size(), ratios.size(), std::min(scores.size() * ratios.size(), limits.most_pairs)});
    double total = 0;
    for (std::size_t pair = 0; pair < count; ++pair) {
        const std::size_t point = pair % scores.size();
        const std::size_t ratio = (pair + pair / std::lcm(scores.size(), ratios.size())) % ratios.size();
        total +=
            residuals
                .emplace_back(scores[point] * std::abs(ratios[ratio]), weights[point] * ratio_weights[ratio])
                .second;
    }
    std::ranges::sort(residuals);
    for (double share = 0; const auto& [residual, weight] : residuals) {
        best.width = share < limits.covered * total ? residual : best.width;
        share += weight;
    }
    return best;
}

} // namespace

auto Estimate::checks_at(const OutputsFit& fitted, const Matrix& points, const Vector& weights,
                         const Vector& expected) const -> std::vector<std::vector<Check>> {
    Matrix predictions;
    predictions(o, n) = fitted.mixing(o, t) * fitted.basis(points)(t, n);
    const Vector remoteness = detail::remoteness(table_.checked().inputs, fitted.basis, points);
    std::vector<std::vector<Check>> checks(checks_.size());
    for (std::size_t output = 0; output < checks.size(); ++output) {
        for (std::size_t point = 0; point < weights.size(); ++point) {
            // Values are of size 1 here, and none is known better than to rounding.
            checks[output].push_back({predictions[{output, point}], remoteness[point], weights[point],
                                      expected[point] + rounding});
        }
    }
    return checks;
}

void Estimate::add(const OutputsFit& fitted, const std::vector<std::size_t>& points) {
    checked_ = fitted;
    const Rows held_out = table_.rows(points);
    const Vector expected =
        fitted.uncertainty.at ? fitted.uncertainty.at(held_out.points) : Vector({points.size()}, 1.0);
    const auto found = checks_at(fitted, table_.points_at(points), held_out.weights, expected);
    for (std::size_t output = 0; output < checks_.size(); ++output) {
        for (std::size_t point = 0; point < points.size(); ++point) {
            for (const std::size_t row : table_.rows_at(points[point])) {
                Check& check = checks_[output].emplace_back(found[output][point]);
                check.weight = table_.weight(row) + tiny;
                check.residual = column(table_.checked().values, first_ + output)[row] - check.prediction;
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
        if (difference > limits.disagreement * (typical[point].expected + others[point].expected)) {
            typical[point].expected = difference / 2;
        }
    }
}

bool Estimate::are_like_the_rows(std::span<const Check> checks, const Vector& at_rows) const {
    // Such points pass the largest few of the rows' uncertainties about as often as those do.
    const std::size_t top = at_rows.size() / limits.rarest;
    const auto uncertain = std::ranges::count_if(
        checks, [&](const Check& check) { return !(check.expected <= at_rows[top] + rounding); });

    // They leave the range of the values as seldom as a row would, and seldom by far.
    Vector values;
    values(n) = column(table_.checked().values, first_)(n);
    const auto range = std::ranges::minmax(values.values());
    const auto outside = std::ranges::count_if(checks, [&](const Check& check) {
        return std::abs(check.prediction - std::midpoint(range.min, range.max)) >
               limits.value_range * (range.max - range.min);
    });
    const double count = real(checks.size());
    return real(uncertain) <= limits.chance_count +
                                  limits.chance_factor * count * real(top + 1) / real(at_rows.size() + 1) &&
           real(outside) <= limits.outside_count * (1 + count / real(table_.size()));
}

double Estimate::expected_with_corners(const OutputsFit& fitted) const {
    const std::size_t half =
        std::clamp(4 * table_.size(), limits.fewest_edge_points, limits.most_edge_points);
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
    const double usual = at_rows[at_rows.size() / 10] + rounding;
    const double power =
        limits.most_power * std::clamp(std::log10(real(table_.size()) / limits.rows_for_power) / 2, 0.0, 1.0);
    Vector grown;
    grown(n) =
        map([=](double own) { return own * std::pow(std::max(own / usual, 1.0), power); }, expected(n));
    allow_for_disagreement(checks, *points);
    const double raised =
        std::max(weighted_norm(shares, grown), weighted_norm(shares, field_of(checks, &Check::expected)));

    // Either may rest on one point, and a disagreement may be the other fit's fault alone.
    // Nor can a guess at the corners claim a residual larger than the values.
    const double found = std::min({raised, limits.most_raised * weighted_norm(shares, expected),
                                   table_.checked().sizes[first_].norm / typical_ratio(checks_[0])});
    return std::isfinite(found) ? found : 0;
}

void Estimate::conclude(const OutputsFit& fitted, std::span<Output> outputs) const {
    const std::size_t typical_count = limits.typical_points;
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
        const double usual = weighted_norm(tempered_weights(field_of(typical[output], &Check::weight)),
                                           field_of(typical[output], &Check::expected));

        const double expected = with_corners > limits.clear_excess * usual ? with_corners : usual;
        // A fold that was exact but for an outlier has ratios without bound.
        const double plain = weighted_length(field_of(checks, &Check::residual), weights);
        const double most =
            fitted.uncertainty.at
                ? std::max(limits.clear_excess * plain, limits.most_ratio * expected * fitted.mixing[{0, 0}])
                : plain;
        const double residual = std::min(typical_ratio(checks) * expected, most);
        ratios(n) =
            map([limit = 10 * most / expected](double ratio) { return std::clamp(ratio, -limit, limit); },
                ratios(n));
        const double norm_of_values =
            size > 0 ? std::hypot(size, residual) : table_.checked().sizes[first_ + output].norm;
        if (FitRecord& record = outputs[output].fit; std::isfinite(residual)) {
            record.estimated_error = norm_of_values > 0 ? residual / norm_of_values : residual;
            record.interval = interval_for(typical[output], ratios, weights);
            for (const Check& check :
                 thinned(checks, output < thresholds.most_separate_outputs ? limits.most_to_show : 0)) {
                record.held_out.push_back({check.prediction + check.residual, check.prediction});
            }
        }
    }
}

} // namespace eintrain::automatic
