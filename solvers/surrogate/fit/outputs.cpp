#include "outputs.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

/// A power of 2 near the largest value, so that dividing by it is exact.
double unit_of(const VectorView& values) {
    double largest = 0;
    for (std::size_t row = 0; row < values.extent(0); ++row) {
        largest = std::max(largest, std::abs(values[row]));
    }
    return largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

} // namespace

OutputsFit OutputSearch::fit(const std::vector<std::size_t>& points, const Model* earlier,
                             std::size_t position) {
    Rows rows = table_.rows(points);
    Matrix values({values_.extent(1), points.size()});
    for (std::size_t output = 0; output < values.extent(0); ++output) {
        values(at(output), n) = table_.merged(column(values_, output), points)(n);
    }
    if (searches_.empty()) {
        units_ = Vector({values.extent(0)});
        for (std::size_t output = 0; output < units_.size(); ++output) {
            units_[output] = unit_of(column(transposed(values), output));
        }
    }
    values(o, n) = values(o, n) / units_(o);
    if (values.extent(0) > 1) {
        return fit_field(std::move(rows), values);
    }
    rows.values(n) = values(at(0), n);
    const double unit = units_[0];
    std::optional<TrainFit> start;
    if (const auto train = earlier != nullptr ? table_.train_of(*earlier, position, unit) : std::nullopt) {
        Vector residuals;
        residuals(n) = rows.values(n) - (*train)(rows.laws, rows.points)(n);
        start = {*train, rows.rms(residuals)};
    }
    const TrainFit found =
        (searches_.empty() ? searches_.emplace_back(options_, progress_) : searches_[0]).fit(rows, start);
    return {table_.basis({found.function}, found.function.inputs, found.error / (rows.spread() + tiny)),
            Matrix({1, 1}, unit), found.route, unit * found.error, found.uncertainty};
}

void OutputSearch::find_components(const Rows& rows, const Matrix& values) {
    const Vector& weights = rows.tempered;
    // Each output counts with its own spread, since their units may differ.
    means_(o) = values(o, n) * weights(n);
    spreads_(o) = sqrt(sum(n, weights(n) * pow(values(o, n) - means_(o), 2))) + thresholds.least_spread;
    const auto some = range(n, 0, std::min(rows.size(), thresholds.component_rows));
    components_ = svd(sqrt(weights(some)) * (values(o, some) - means_(o)) / spreads_(o), n | o,
                      {.tolerance = thresholds.component_rounding, .max_rank = thresholds.most_components})
                      .right;
}

Matrix OutputSearch::mixing_of(const Matrix& values, std::size_t count) {
    Matrix mixing({values.extent(0), count + 1});
    mixing(o, range(k, 0, count)) = units_(o) * spreads_(o) * components_(range(k, 0, count), o);
    for (std::size_t output = 0; output < values.extent(0); ++output) {
        if (norm(values(at(output), n) - values[{output, 0}]) == 0) { // stays a constant, to the bit
            mixing(at(output), range(k, 0, count)) = 0;
            means_[output] = values[{output, 0}];
        }
    }
    mixing(o, at(count)) = units_(o) * means_(o);
    return mixing;
}

OutputsFit OutputSearch::fit_field(Rows rows, const Matrix& values) {

    const Vector& weights = rows.tempered;
    const bool first_time = searches_.empty();
    if (first_time) {
        find_components(rows, values);
    }
    Matrix scores;
    scores(k, n) = components_(k, o) / spreads_(o) * (values(o, n) - means_(o));
    Vector energies;
    energies(k) = scores(k, n) * scores(k, n) * weights(n);

    std::vector<StandardTrain> trains;
    std::string route;
    double squared_error = 0;
    for (std::size_t useless = 0; trains.size() < energies.size();) {
        const std::size_t next = trains.size();
        // It ends where the rest is small against what has been squared_error already, or looks like noise.
        const double rest = sum(k, energies(range(k, next, energies.size())));
        if (first_time ? next > 0 && (rest < thresholds.negligible_rest * squared_error ||
                                      useless == thresholds.noise_components || progress_.interruption())
                       : next == searches_.size()) {
            break;
        }
        if (first_time) {
            options_.good_enough = thresholds.component_accuracy *
                                   std::sqrt(squared_error / real(std::max<std::size_t>(next, 1)));
            searches_.emplace_back(options_, progress_);
        }
        rows.values(n) = scores(at(next), n);
        const TrainFit found = searches_[next].fit(rows);
        squared_error += found.error * found.error;
        useless = found.error * found.error > thresholds.noise_share * energies[next] ? useless + 1 : 0;
        trains.push_back(found.function);
        route = next == 0 ? found.route : route;
        if (options_.order.empty()) {
            options_.order = searches_[0].keep_order();
        }
    }
    Matrix mixing = mixing_of(values, trains.size());
    route = fmt::format("{} components, the first by {}", trains.size(), route);
    trains.push_back({{trains[0].inputs[0]}, constant_train({1}, 1)});
    return {table_.basis(trains, options_.order, std::sqrt(squared_error / (sum(k, energies(k)) + tiny))),
            std::move(mixing), route,
            std::sqrt(squared_error + sum(k, energies(range(k, trains.size() - 1, energies.size()))))};
}

} // namespace eintrain::automatic
