#include "commands.hpp"
#include "output.hpp"
#include "words.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace eintrain::cli {
namespace {

using Json = nlohmann::ordered_json;

Json stats_of(const Model& model, std::size_t position, const Moments& moments,
              const Tensor<double, 2>& pairs, const std::optional<Distribution>& distribution,
              const StatsCommand& command) {
    const FitRecord& fit = model.outputs[position].fit;
    const Basis& basis = model.bases[model.outputs[position].basis];
    const auto or_null = [](bool known, const Json& value) { return known ? value : Json(); };
    Json stats{{"target", output_name(model, position)},
               {"method", fit.method},
               {"route", or_null(!fit.route.empty(), fit.route)},
               {"stopped", fit.stopped},
               {"samples", fit.samples},
               {"parameters", basis.parameters()},
               {"ranks", basis.ranks()},
               {"estimated_error", or_null(fit.estimated_error.has_value(), fit.estimated_error.value_or(0))},
               {"q2", or_null(fit.q2.has_value(), fit.q2.value_or(0))},
               {"mean", moments.mean},
               {"variance", moments.variance},
               {"sobol_first", or_null(!moments.sobol_first.empty(), moments.sobol_first)},
               {"sobol_total", or_null(!moments.sobol_total.empty(), moments.sobol_total)}};
    if (command.pairs) {
        Json& matrix = stats["sobol_pairs"];
        for (std::size_t row = 0; row < pairs.extent(0); ++row) {
            matrix.push_back(pairs.values().subspan(row * pairs.extent(1), pairs.extent(1)));
        }
    }
    for (const double probability : command.quantiles) {
        stats["quantiles"].push_back(distribution->quantile(probability, position));
    }
    for (const double level : command.levels) {
        stats["exceedance"].push_back(distribution->exceedance(level, position));
    }
    for (const std::size_t input : basis.inputs) {
        stats["order"].push_back(input_name(model, input));
    }
    std::ranges::transform(basis.dictionaries, std::back_inserter(stats["sizes"]), &Dictionary::size);
    return stats;
}

/// A value for people: few digits, and no brackets round the outermost list.
std::string plain(const Json& value, bool nested = false) {
    if (value.is_array()) {
        std::vector<std::string> items;
        std::ranges::transform(value, std::back_inserter(items),
                               [](const Json& item) { return plain(item, true); });
        return nested ? fmt::format("[{}]", fmt::join(items, ", "))
                      : fmt::format("{}", fmt::join(items, ", "));
    }
    if (value.is_number_float()) {
        return fmt::format("{:.6g}", value.get<double>());
    }
    const std::string text = value.is_null() ? "undefined" : value.dump();
    return value.is_string() ? text.substr(1, text.size() - 2) : text;
}

} // namespace

void StatsCommand::run() const {
    const Model fitted = Model::load(model);
    const std::vector<Moments> all = moments(fitted);
    const auto all_pairs = pairs ? all_sobol_pairs(fitted) : std::vector<Tensor<double, 2>>(all.size());
    const auto distribution =
        quantiles.empty() && levels.empty() ? std::nullopt : std::optional(Distribution(fitted, draws));
    // With several targets, each key has a list with an entry for each.
    Json stats;
    for (std::size_t position = 0; position < fitted.outputs.size(); ++position) {
        const Json own = stats_of(fitted, position, all[position], all_pairs[position], distribution, *this);
        for (const auto& [key, value] : own.items()) {
            fitted.outputs.size() == 1 ? void(stats[key] = value) : stats[key].push_back(value);
        }
    }
    stats["inputs"] = inputs_of(fitted).names;
    std::ranges::transform(fitted.inputs, std::back_inserter(stats["laws"]),
                           [](const Input& input) { return law_text(input.law); });
    if (json) {
        return write_output(stats.dump() + "\n");
    }
    std::string text;
    for (const auto& [key, value] : stats.items()) {
        text += fmt::format("{:16} {}\n", key, plain(value));
    }
    write_output(text);
}

} // namespace eintrain::cli
