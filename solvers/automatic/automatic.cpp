// The whole search runs without some rows, which then measure its error. They choose nothing.
#include "automatic.hpp"
#include "knob.hpp"
#include "outputs.hpp"

#include <eintrain/solvers/regression.hpp>

#include <numeric>

namespace eintrain::automatic {

using namespace indices;

namespace {

constexpr std::size_t most_separate_outputs = 16;

/// How many points a fold holds out, and how many folds it takes to have enough of them.
struct Folds {
    std::size_t size = 0;
    std::size_t count = 0;

    Folds(std::size_t points, bool field) {
        constexpr std::size_t fewest_points = 5;
        if (points >= fewest_points) {
            size = std::clamp<std::size_t>(points / (field ? 6 : KNOB("FS", 8)), 1, 4000);
            count = field ? 1 : std::min((static_cast<std::size_t>(KNOB("HELD", 60)) + size - 1) / size, std::min<std::size_t>(points / size, 8));
        }
    }
};

/// The checks of each output, at the rows of some points.
void add_checks(std::vector<std::vector<Check>>& checks, const Model& model, const Fitted& fitted, const Prepared& table,
                const MatrixView& values, std::span<const std::size_t> points) {
    std::vector<std::size_t> rows;
    for (const std::size_t point : points) {
        std::ranges::copy(table.rows_at(point), std::back_inserter(rows));
    }
    const Matrix held_out = table.points_at(rows);
    Matrix predictions;
    predictions(o, n) = fitted.mixing(o, t) * fitted.basis(held_out)(t, n);
    const Vector remoteness = Model{model.inputs, {{fitted.basis.inputs}}}.remoteness(held_out, 0);
    for (std::size_t output = 0; output < checks.size(); ++output) {
        for (std::size_t place = 0; place < rows.size(); ++place) {
            checks[output].push_back({column(values, output)[rows[place]], predictions.array()(output, place), table.weight(rows[place]), remoteness.data()[place]});
        }
    }
}

Vector field_of(const std::vector<Check>& checks, double Check::*member) {
    Vector numbers({checks.size()});
    std::ranges::transform(checks, numbers.data(), member);
    return numbers;
}

/// The root of the mean squared miss.
double miss_of(const std::vector<Check>& checks) {
    const Vector weights = tempered(field_of(checks, &Check::weight), std::min(KNOB("EE", 0.15) * real(checks.size()), 10.0));
    return norm(n, sqrt(weights(n)) * (field_of(checks, &Check::value)(n) - field_of(checks, &Check::prediction)(n)));
}

template <class T>
std::vector<T> thinned(const std::vector<T>& all, std::size_t most) {
    std::vector<T> some(std::min(most, all.size()));
    for (std::size_t place = 0; place < some.size(); ++place) {
        some[place] = all[place * (all.size() - 1) / std::max<std::size_t>(some.size() - 1, 1)];
    }
    return some;
}

void fit_basis(Model& model, const Prepared& table, const MatrixView& values, const FitRecord& blank, const ModelOptions& options, const FitOptions& limits) {
    const SearchOptions search_options{{std::min(options.degree.value_or(95), Dictionary::max_size) + 1, options.rank.value_or(Bounds{}.max_rank)}, options.fit.seed};
    const Folds folds(table.size(), values.extent(1) > 1);
    std::vector<std::size_t> points(table.size());
    std::iota(points.begin(), points.end(), 0);
    Progress progress(limits);
    std::vector<std::vector<Check>> checks(values.extent(1));
    const auto fold = [&](OutputSearch& search, std::size_t number) {
        std::vector<std::size_t> training = points;
        const std::size_t first = points.size() - (number + 1) * folds.size;
        training.erase(training.begin() + static_cast<std::ptrdiff_t>(first), training.begin() + static_cast<std::ptrdiff_t>(first + folds.size));
        Fitted fitted = search.fit(training);
        add_checks(checks, model, fitted, table, values, std::span(points).subspan(first, folds.size));
        return fitted;
    };
    // The fit to all points goes on from the first fold, unless starting again is cheap.
    std::optional<OutputSearch> search(std::in_place, table, values, search_options, progress);
    std::optional<Fitted> fitted = folds.count > 0 ? std::optional(fold(*search, 0)) : std::nullopt;
    if (!fitted || !progress.interruption()) {
        if (folds.count > 2) {
            progress.history.clear();
            search.emplace(table, values, search_options, progress);
        }
        Fitted on_all = search->fit(points, options.start, model.outputs.size());
        if (!fitted || !progress.interruption() || folds.count <= 2) {
            fitted = std::move(on_all);
        }
    }
    const std::optional<StopReason> interruption = progress.interruption();
    const std::vector<double> history = thinned(progress.history, 200);
    for (std::size_t number = 1; number < folds.count && !progress.interruption(); ++number) {
        const auto before = checks;
        OutputSearch other(table, values, search_options, progress);
        fold(other, number);
        checks = progress.interruption() ? before : checks; // a fold that was cut short is not the same search
    }

    for (std::size_t place = 0; place < checks.size(); ++place) {
        Output& output = model.outputs.emplace_back(Output{.basis = model.bases.size(), .fit = blank});
        const double* row = &fitted->mixing.array()(place, 0);
        output.coefficients.assign(row, row + fitted->mixing.extent(1));
        output.fit.route = fitted->route;
        output.fit.stopped = name(interruption.value_or(StopReason::converged));
        if (const double miss = checks[place].empty() ? 0 : miss_of(checks[place]); !checks[place].empty() && std::isfinite(miss)) {
            const double size = table.norm_of(column(values, place));
            output.fit.estimated_error = size > 0 ? miss / size : miss;
            output.fit.interval = interval_for(checks[place]);
        }
        if (place < most_separate_outputs) {
            output.fit.history = history;
            for (const Check& check : thinned(checks[place], output.fit.interval ? 400 : 0)) {
                output.fit.held_out.push_back({check.value, check.prediction});
            }
        }
    }
    model.bases.push_back(std::move(fitted->basis));
}

} // namespace

Interval interval_for(const std::vector<Check>& checks) {
    // A little under 0.9, since the final fit has more rows than the one that was checked.
    const double covered = KNOB("COV", 0.89);
    const Vector weights = judging_weights(field_of(checks, &Check::weight));
    const Vector predictions = field_of(checks, &Check::prediction);
    const double floor = 0.1 * double(weights(n) * abs(predictions(n)));
    // Misses may grow with the value. The power is chosen by their likelihood under Laplace's law.
    Interval best;
    Vector scores;
    double least = std::numeric_limits<double>::infinity();
    for (const double growth : {0.0, 0.5, 1.0}) {
        Vector scales;
        scales(n) = pow(floor + abs(predictions(n)), growth) * field_of(checks, &Check::remoteness)(n);
        Vector scaled;
        scaled(n) = abs(field_of(checks, &Check::value)(n) - predictions(n)) / scales(n);
        const double cost = std::log(double(weights(n) * scaled(n))) + double(weights(n) * log(scales(n))) + 4 * growth / real(checks.size());
        if (growth == 0 || cost < least) {
            least = cost;
            best = {0, growth, floor};
            scores = std::move(scaled);
        }
    }
    std::vector<std::size_t> ranking(checks.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::sort(ranking, {}, [&](std::size_t place) { return scores.data()[place]; });
    for (double share = 0; const std::size_t place : ranking) {
        best.width = share < covered ? scores.data()[place] : best.width;
        share += weights.data()[place];
    }
    return best;
}

void fit_outputs(Model& model, const Prepared& table, const MatrixView& values, const FitRecord& blank, const ModelOptions& options) {
    const std::size_t outputs = values.extent(1);
    if (outputs > most_separate_outputs) {
        return fit_basis(model, table, values, blank, options, options.fit);
    }
    const Monitor clock(options.fit.stop);
    for (std::size_t output = 0; output < outputs; ++output) {
        FitOptions limits = options.fit;
        limits.stop.seconds = std::max(0.0, limits.stop.seconds - clock.seconds()) / real(outputs - output);
        const VectorView own = column(values, output);
        fit_basis(model, table, MatrixView(own.data(), {own.extent(0), 1}, {own.stride(0), 1}), blank, options, limits);
    }
}

} // namespace eintrain::automatic
