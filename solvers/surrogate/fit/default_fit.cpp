// The whole search runs without some rows, which then measure its error. They choose nothing.
#include "default_fit.hpp"
#include "estimate.hpp"

#include <numeric>

namespace eintrain::automatic {

namespace {

/// How many points a fold holds out, and how many folds it takes to have enough of them.
struct Folds {
    std::size_t size = 0;
    std::size_t count = 0;

    Folds(std::size_t points, bool field) {

        if (points >= thresholds.fewest_points) {
            size = std::clamp<std::size_t>(points / (field ? thresholds.field_folds : thresholds.folds), 1,
                                           thresholds.most_held_out);
            count = std::min({(thresholds.held_out_points + size - 1) / size, points / size,
                              field ? thresholds.most_field_folds : thresholds.folds});
        }
    }
};

} // namespace

void add_outputs(Model& model, const StandardTable& table, std::size_t count, const ModelOptions& options,
                 const FitOptions& limits) {
    const std::size_t first = model.outputs.size();
    const MatrixView values = detail::column_range(table.checked().values, first, count);
    const SearchOptions search_options{options.degree.value_or(thresholds.most_functions - 1) + 1,
                                       options.rank.value_or(thresholds.most_rank), limits.seed};
    const Folds folds(table.size(), count > 1);
    std::vector<std::size_t> points(table.size());
    std::iota(points.begin(), points.end(), 0);
    Progress progress(limits);
    Estimate estimate(table, first, count);
    const auto fold = [&](OutputSearch& search, std::size_t number) {
        std::vector<std::size_t> training = points;
        const auto end = training.end() - static_cast<std::ptrdiff_t>(number * folds.size);
        const std::vector held_out(end - static_cast<std::ptrdiff_t>(folds.size), end);
        training.erase(end - static_cast<std::ptrdiff_t>(folds.size), end);
        OutputsFit fitted = search.fit(training);
        if (number == 0 || !progress.interruption()) { // a fold that was cut short is not the same search
            estimate.add(fitted, held_out);
        }
        return fitted;
    };
    // The fit to all points goes on from the first fold, unless starting again is cheap.
    std::optional<OutputSearch> search(std::in_place, table, values, search_options, progress);
    std::optional<OutputsFit> fitted = folds.count > 0 ? std::optional(fold(*search, 0)) : std::nullopt;
    if (!fitted || !progress.interruption()) {
        if (folds.count > 2) {
            progress.history.clear();
            search.emplace(table, values, search_options, progress);
        }
        OutputsFit on_all = search->fit(points, options.start, first);
        if (!fitted || !progress.interruption() || on_all.error < fitted->error) {
            fitted = std::move(on_all);
        }
    }
    FitRecord record;
    record.route = fitted->route;
    const std::optional<StopReason> interruption = progress.interruption();
    const std::vector<double> history = thinned(progress.history, thresholds.most_history);
    for (std::size_t number = 1; number < folds.count && !progress.interruption(); ++number) {
        OutputSearch other(table, values, search_options, progress);
        fold(other, number);
    }
    for (std::size_t place = 0; place < count; ++place) {
        const auto row =
            fitted->mixing.values().subspan(place * fitted->mixing.extent(1), fitted->mixing.extent(1));
        record.history = place < thresholds.most_separate_outputs ? history : std::vector<double>{};
        model.outputs.push_back({"", model.bases.size(), {row.begin(), row.end()}, record});
    }
    estimate.conclude(*fitted, std::span(model.outputs).last(count));
    // Like the named methods, it has converged if it is exact, and else more steps have stopped helping.
    for (Output& output : std::span(model.outputs).last(count)) {
        const bool exact = output.fit.estimated_error.value_or(1) <= thresholds.exact;
        output.fit.stopped =
            name(interruption.value_or(exact ? StopReason::converged : StopReason::stagnated));
    }
    model.bases.push_back(std::move(fitted->basis));
}

} // namespace eintrain::automatic
