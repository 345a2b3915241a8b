#include "words.hpp"

#include "../tables/fields.hpp"

#include <fmt/ranges.h>

namespace eintrain::cli {

using detail::fail;

double parse_number(std::string_view word, std::string_view option) {
    const std::optional<double> value = number_in(word);
    if (!value || !std::isfinite(*value) || word.find(',') != std::string_view::npos) {
        fail("{}: \"{}\" is not a finite number", option, word);
    }
    return *value;
}

Law parse_law(const std::string& text) {
    Fields words;
    split(text, ':', words);
    std::vector<double> parameters;
    std::ranges::transform(std::span(words).subspan(1), std::back_inserter(parameters),
                           [&](std::string_view word) { return parse_number(word, "--law " + text); });
    const auto letters = [](std::string_view word) {
        std::string kept(word);
        std::erase_if(kept, [](char c) { return c == '-' || c == '_'; });
        return kept;
    };
    for (int kind = 0; kind <= static_cast<int>(Law::Kind::log_normal); ++kind) {
        if (letters(words.front()) == letters(name(static_cast<Law::Kind>(kind)))) {
            return Law::of(static_cast<Law::Kind>(kind), parameters);
        }
    }
    fail("--law {}: a law is {}", text, law_forms);
}

std::string law_text(const Law& law) {
    return fmt::format("{}:{}", name(law.kind()), fmt::join(law.parameters(), ":"));
}

std::vector<std::optional<Law>> parse_laws(const std::vector<std::string>& words, const Header& table,
                                           const std::vector<std::size_t>& columns) {
    std::vector<std::optional<Law>> laws(columns.size());
    std::optional<Law> common;
    for (const std::string& word : words) {
        const std::size_t equals = word.rfind('=');
        const auto give = [&](std::optional<Law>& law) {
            if (std::exchange(law, parse_law(word.substr(equals + 1)))) {
                fail("--law {}: a law was given for these inputs already; write COL=LAW for one column",
                     word);
            }
        };
        if (equals == std::string::npos) {
            give(common);
            continue;
        }
        for (const std::size_t column : table.columns_of(word.substr(0, equals))) {
            const auto input = std::ranges::find(columns, column);
            if (input == columns.end()) {
                fail("--law {}: {} is not an input", word, table.label(column));
            }
            give(laws[input - columns.begin()]);
        }
    }
    std::ranges::replace(laws, std::optional<Law>(), common);
    return laws;
}

std::string output_name(const Model& model, std::size_t position) {
    const std::string& name = model.outputs[position].name;
    return !name.empty() ? name : (model.outputs.size() == 1 ? "y" : fmt::format("y{}", position + 1));
}

std::string input_name(const Model& model, std::size_t position) {
    const Input& input = model.inputs[position];
    return input.name.empty() ? fmt::format("x{}", input.column) : input.name;
}

Header inputs_of(const Model& model) {
    std::vector<std::string> names(model.inputs.size());
    std::ranges::generate(names,
                          [&, position = std::size_t{0}]() mutable { return input_name(model, position++); });
    return {"the model", model.inputs.size(), std::move(names)};
}

} // namespace eintrain::cli
