#include "roles.hpp"

#include <boost/algorithm/string.hpp>

#include <set>

namespace eintrain::cli {
namespace {

using detail::fail;

enum class Look : unsigned char { data, empty, id, perhaps_id };

/// "id", "Run No.", "sample_id", pandas' "Unnamed: 0", or nothing.
bool is_named_like_id(const std::string& name) {
    static const std::set<std::string> usual{"",     "0",     "id",  "idx",        "index",      "row",
                                             "run",  "no",    "nr",  "num",        "number",     "sample",
                                             "case", "trial", "sim", "simulation", "experiment", "unnamed"};
    std::vector<std::string> words;
    boost::split(words, boost::to_lower_copy(name), boost::is_any_of(" _-.:#"));
    const bool ends_in_id = words.back() == "id" || name.ends_with("ID") || name.ends_with("Id");
    return name != "0" && (ends_in_id || std::ranges::all_of(words, [&](const std::string& word) {
                               return usual.contains(word);
                           }));
}

Look look_of(Table& table, std::size_t column) {
    constexpr std::size_t rows_to_tell = 8;
    const std::vector<std::optional<double>> cells = table.preview(column);
    const bool has_header = !table.names.empty();
    std::vector<double> whole;
    std::size_t texts = 0;
    for (const std::optional<double>& cell : cells) {
        if (cell && *cell == std::round(*cell)) {
            whole.push_back(*cell);
        }
        texts += cell && std::isnan(*cell) ? 1 : 0;
    }
    if (std::ranges::count(cells, std::optional<double>()) == std::ssize(cells) &&
        (!has_header || table.names[column].empty())) {
        return Look::empty;
    }
    const bool named_so = has_header && is_named_like_id(table.names[column]);
    if (whole.size() != cells.size()) {
        return named_so && texts == cells.size() ? Look::id : Look::data;
    }
    const bool rising = std::ranges::is_sorted(whole);
    std::ranges::sort(whole);
    const bool distinct = std::ranges::adjacent_find(whole) == whole.end();
    if (named_so) {
        return distinct ? Look::id : Look::perhaps_id;
    }
    const double span = whole.back() - whole.front() + 1;
    return distinct && whole.size() >= rows_to_tell &&
                   span <= (rising ? 2 : 1) * static_cast<double>(whole.size())
               ? Look::perhaps_id
               : Look::data;
}

} // namespace

Roles::Roles(Table& table, const FitCommand& command) {
    if (table.preview(0).empty()) {
        fail("{} has no row of numbers", table.source);
    }
    std::vector<bool> taken(table.columns);
    const auto take = [&](const Words& words) {
        std::vector<std::size_t> columns;
        for (const std::string& word : words) {
            for (const std::size_t column : table.columns_of(word)) {
                if (taken[column]) {
                    fail("{} is named twice among --input, --target, --weight and --ignore",
                         table.label(column));
                }
                taken[column] = true;
                columns.push_back(column);
            }
        }
        return columns;
    };
    inputs = take(command.inputs);
    targets = take(command.targets);
    weight = take(command.weight ? Words{*command.weight} : Words{});
    take(command.ignored);
    if (weight.size() > 1) {
        fail("--weight takes one column");
    }
    std::vector<std::size_t> rest;
    std::vector<Look> looks(table.columns, Look::empty);
    for (std::size_t column = 0; column < table.columns && (inputs.empty() || targets.empty()); ++column) {
        const Look look = looks[column] = taken[column] ? Look::empty : look_of(table, column);
        if (look == Look::id) {
            table.notes.push_back(fmt::format(
                "{} numbers the rows, and is left out; --input names the inputs", table.label(column)));
        } else if (look != Look::empty) {
            rest.push_back(column);
        }
    }
    if (targets.empty() && !rest.empty()) {
        targets = {rest.back()};
        rest.pop_back();
    }
    if (inputs.empty()) {
        inputs = rest;
        for (const std::size_t column : rest) {
            if (rest.size() > 1 && looks[column] == Look::perhaps_id) {
                fail("{} may be a row number; leave it out with --ignore {}, or name the inputs with --input",
                     table.label(column), column + 1);
            }
        }
    }
    if (inputs.empty() || targets.empty()) {
        fail("{} has {} columns, which leaves no input or no target", table.source, table.columns);
    }
    std::ranges::sort(inputs);
}

std::vector<std::size_t> Roles::all() const {
    std::vector<std::size_t> columns = inputs;
    columns.insert(columns.end(), targets.begin(), targets.end());
    columns.insert(columns.end(), weight.begin(), weight.end());
    return columns;
}

} // namespace eintrain::cli
