#include "commands.hpp"
#include "output.hpp"
#include "words.hpp"

namespace eintrain::cli {

void ReduceCommand::run() const {
    check_destination(result, model);
    const Model whole = Model::load(model);
    const Header inputs = inputs_of(whole);
    std::vector<Condition> conditions;
    for (const std::string& word : fixed) {
        const std::size_t equals = word.rfind('=');
        if (equals == std::string::npos) {
            detail::fail("--fix {}: write INPUT=VALUE", word);
        }
        const std::size_t input = inputs.column(word.substr(0, equals));
        if (std::ranges::count(conditions, input, &Condition::input) > 0) {
            detail::fail("--fix {}: that input has a value already", word);
        }
        conditions.push_back({input, parse_number(word.substr(equals + 1), "--fix")});
    }
    std::vector<std::size_t> left; // counted among those that are not fixed
    for (const std::string& word : kept) {
        for (const std::size_t input : inputs.columns_of(word)) {
            const std::size_t place =
                input - std::ranges::count_if(conditions,
                                              [input](const Condition& own) { return own.input < input; });
            if (std::ranges::count(conditions, input, &Condition::input) + std::ranges::count(left, place) >
                0) {
                detail::fail("{} is named twice among --fix and --keep", inputs.label(input));
            }
            left.push_back(place);
        }
    }
    std::ranges::sort(left);
    const Model held = conditioned(whole, conditions);
    (left.empty() ? held : marginal(held, left)).save(result);
    for (const auto [input, value] : conditions) {
        if (const Law& law = whole.inputs[input].law; !law.contains(value)) {
            write_note(fmt::format("{} is held outside the range of its law, and was extrapolated",
                                   input_name(whole, input)));
        }
    }
}

} // namespace eintrain::cli
