#include "commands.hpp"
#include "table.hpp"

#include <boost/algorithm/string.hpp>

#include <atomic>
#include <charconv>
#include <csignal>

namespace eintrain::cli {
namespace {

using detail::fail;

std::atomic<bool> interrupted{false};

/// "uniform:0:1"
Law parse_law(const std::string& text) {
    std::vector<std::string> words;
    boost::split(words, text, [](char c) { return c == ':'; });
    std::vector<double> parameters;
    for (const std::string& word : std::span(words).subspan(1)) {
        const auto [stop, error] =
            std::from_chars(word.data(), word.data() + word.size(), parameters.emplace_back());
        if (error != std::errc{} || stop != word.data() + word.size()) {
            fail("--law {}: \"{}\" is not a number", text, word);
        }
    }
    for (const auto kind : {Law::Kind::uniform, Law::Kind::normal, Law::Kind::beta, Law::Kind::gamma}) {
        if (words.front() == name(kind)) {
            return Law::of(kind, parameters);
        }
    }
    fail("--law {}: the laws are uniform:LO:HI, normal:MEAN:SD, beta:A:B:LO:HI and gamma:SHAPE:SCALE", text);
}

/// What each column of the table is for.
struct Roles {
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> targets;
    std::vector<std::size_t> weight;

    Roles(const Table& table, const FitCommand& command) {
        std::vector<bool> taken(table.columns());
        const auto take = [&](const std::string& word) {
            const std::size_t column = table.column(word);
            if (taken[column]) {
                fail("{} is named twice among --target, --weight and --ignore", table.label(column));
            }
            taken[column] = true;
            return column;
        };
        std::ranges::transform(command.targets, std::back_inserter(targets), take);
        std::ranges::for_each(command.ignored, take);
        if (command.weight) {
            weight = {take(*command.weight)};
        }
        for (std::size_t column = 0; column < table.columns(); ++column) {
            if (!taken[column]) {
                inputs.push_back(column);
            }
        }
        if (targets.empty() && !inputs.empty()) {
            targets = {inputs.back()};
            inputs.pop_back();
        }
        if (inputs.empty()) {
            fail("{} has {} columns, which leaves no input", table.source, table.columns());
        }
    }
};

/// A column that is named like a row number, and counts the rows, would spoil the fit without a sign.
void refuse_row_numbers(const Table& table, std::size_t column) {
    constexpr std::string_view usual[] = {"",   "id", "index",  "row",  "run",
                                          "no", "nr", "sample", "case", "unnamed: 0"};
    if (table.names.empty() || std::ranges::count(usual, boost::to_lower_copy(table.names[column])) == 0) {
        return;
    }
    const Tensor<double, 2> values = table.take({column});
    if (std::ranges::all_of(values.values(), [](double value) { return value == std::round(value); })) {
        fail("{} looks like a row number; leave it out with --ignore {}, or rename it to use it",
             table.label(column), column + 1);
    }
}

/// A law for one column goes before a law for all.
std::vector<std::optional<Law>> laws_of(const Table& table, const Roles& roles,
                                        const std::vector<std::string>& texts) {
    std::vector<std::optional<Law>> laws(roles.inputs.size());
    std::optional<Law> common;
    for (const std::string& text : texts) {
        const std::size_t equals = text.rfind('=');
        std::optional<Law>* law = &common;
        if (equals != std::string::npos) {
            const std::size_t column = table.column(text.substr(0, equals));
            const auto input = std::ranges::find(roles.inputs, column);
            if (input == roles.inputs.end()) {
                fail("--law {}: {} is not an input", text, table.label(column));
            }
            law = &laws[input - roles.inputs.begin()];
        }
        if (std::exchange(*law, parse_law(text.substr(equals + 1)))) {
            fail("--law {}: a law was given for these inputs already; write COL=LAW for one column", text);
        }
    }
    std::ranges::replace(laws, std::optional<Law>(), common);
    return laws;
}

void check_destination(const std::filesystem::path& model, const std::filesystem::path& table) {
    std::error_code error;
    if (std::filesystem::equivalent(model, table, error)) {
        fail("the model would overwrite the table {}", table.string());
    }
    if (std::filesystem::is_directory(model, error) ||
        !std::filesystem::is_directory(std::filesystem::absolute(model).parent_path(), error)) {
        fail("cannot write {}: it is a folder, or its folder does not exist", model.string());
    }
}

} // namespace

void FitCommand::run() const {
    check_destination(model, table);
    const Table data = read_table(table);
    if (data.numbers.extent(0) == 0) {
        fail("{} has no row of numbers", data.source);
    }
    const Roles roles(data, *this);
    const auto name_of = [&](std::size_t column) { return data.names.empty() ? "" : data.names[column]; };
    ModelOptions all = options;
    all.laws = laws_of(data, roles, laws);
    for (const std::size_t column : roles.inputs) {
        refuse_row_numbers(data, column);
        if (!name_of(column).empty()) {
            data.named(name_of(column)); // throws if predict could not tell it from another
        }
        all.input_names.push_back(name_of(column));
    }
    const Tensor<double, 2> weights = data.take(roles.weight);
    all.weights = weight ? column(weights, 0) : VectorView();

    // The first Ctrl-C keeps the best model so far, and the second ends the program.
    all.fit.stop.cancelled = [] { return interrupted.load(); };
    std::signal(SIGINT, [](int /*signal*/) {
        interrupted = true;
        std::signal(SIGINT, SIG_DFL);
    });
    Model fitted = fit(data.take(roles.inputs), data.take(roles.targets), all);

    fitted.columns = data.columns();
    for (std::size_t position = 0; position < roles.inputs.size(); ++position) {
        fitted.inputs[position].column = roles.inputs[position] + 1;
    }
    for (std::size_t position = 0; position < roles.targets.size(); ++position) {
        fitted.outputs[position].name = name_of(roles.targets[position]);
    }
    fitted.save(model);
    for (std::size_t position = 0; position < fitted.outputs.size(); ++position) {
        const Output& output = fitted.outputs[position];
        write_note(fmt::format("{}: {} parameters by {} from {} rows ({}); {}", output_name(fitted, position),
                               output.parameters(), output.method, output.samples, output.stopped,
                               output.estimated_error
                                   ? fmt::format("estimated error {:.2g}", *output.estimated_error)
                                   : "the error is unknown, with so few rows"));
    }
}

} // namespace eintrain::cli
