#include "commands.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace eintrain::cli {
namespace {

using Json = nlohmann::ordered_json;

Json optional_json(const std::optional<double>& value) {
    return value ? Json(*value) : Json();
}

Json stats_of(const Model& model, std::size_t position) {
    const Output& output = model.outputs[position];
    return {{"target", output_name(model, position)},
            {"method", output.method},
            {"stopped", output.stopped},
            {"samples", output.samples},
            {"parameters", output.parameters()},
            {"ranks", output.ranks()},
            {"estimated_error", optional_json(output.estimated_error)},
            {"q2", optional_json(output.q2)}};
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
    const std::string text = value.is_null() ? "unknown" : value.dump();
    return value.is_string() ? text.substr(1, text.size() - 2) : text;
}

} // namespace

void StatsCommand::run() const {
    const Model fitted = Model::load(model);
    // With several targets, each key has a list with an entry for each.
    Json stats;
    for (std::size_t position = 0; position < fitted.outputs.size(); ++position) {
        const Json own = stats_of(fitted, position);
        for (const auto& [key, value] : own.items()) {
            fitted.outputs.size() == 1 ? void(stats[key] = value) : stats[key].push_back(value);
        }
    }
    for (const Input& input : fitted.inputs) {
        stats["inputs"].push_back(input.name.empty() ? fmt::format("column {}", input.column) : input.name);
    }
    for (const Input& input : fitted.inputs) {
        stats["laws"].push_back(
            fmt::format("{}:{}", name(input.law.kind()), fmt::join(input.law.parameters(), ":")));
    }
    std::string text;
    for (const auto& [key, value] : stats.items()) {
        text += fmt::format("{:16} {}\n", key, plain(value));
    }
    write_output(json ? stats.dump() + "\n" : text);
}

} // namespace eintrain::cli
