#include "table.hpp"

#include <boost/algorithm/string.hpp>

#include <charconv>
#include <fstream>
#include <numeric>

namespace eintrain::cli {

using detail::fail;

std::string Table::label(std::size_t column) const {
    return names.empty() || names[column].empty()
               ? fmt::format("column {}", column + 1)
               : fmt::format("column {} (\"{}\")", column + 1, names[column]);
}

std::optional<std::size_t> Table::named(const std::string& name) const {
    for (const bool exact : {true, false}) {
        const auto matches = [&](const std::string& other) {
            return exact ? other == name : boost::iequals(other, name);
        };
        if (const auto count = std::ranges::count_if(names, matches); count > 1) {
            fail("{} has {} columns named \"{}\"", source, count, name);
        } else if (count == 1) {
            return std::ranges::find_if(names, matches) - names.begin();
        }
    }
    return std::nullopt;
}

std::size_t Table::column(const std::string& word) const {
    const bool as_number = word.starts_with("number:");
    const bool as_name = word.starts_with("name:");
    const std::string bare = boost::trim_copy(word.substr(as_number || as_name ? word.find(':') + 1 : 0));
    std::size_t number = 0;
    const bool is_number =
        !as_name &&
        std::from_chars(bare.data(), bare.data() + bare.size(), number).ptr == bare.data() + bare.size() &&
        number >= 1 && number <= columns;
    const std::optional<std::size_t> found = as_number ? std::nullopt : named(bare);
    if (found && is_number && *found != number - 1) {
        fail("{0} is the name of column {1} of {2}, and the number of another; write name:{0} or number:{0}",
             bare, *found + 1, source);
    }
    if (!found && !is_number) {
        fail("{} has no column \"{}\"; give a name from its header, or a number from 1 to {}", source, word,
             columns);
    }
    return is_number ? number - 1 : *found;
}

std::vector<std::size_t> Table::columns_of(const std::string& word) const {
    const std::size_t dots = word.find("..");
    if (dots == std::string::npos || named(boost::trim_copy(word))) {
        return {column(word)};
    }
    const std::size_t first = column(word.substr(0, dots));
    const std::size_t last = column(word.substr(dots + 2));
    if (last < first) {
        fail("the columns {} run backwards", word);
    }
    std::vector<std::size_t> all(last + 1 - first);
    std::iota(all.begin(), all.end(), first);
    return all;
}

Tensor<double, 2> Table::read_all(const std::vector<std::size_t>& chosen) {
    std::vector<Tensor<double, 2>> blocks;
    std::size_t rows = 0;
    do {
        if (std::max(bytes, 8 * static_cast<double>(rows * chosen.size())) > most_bytes_at_once) {
            fail("{} is past the limit of {} GiB for a fit", source, most_bytes_at_once / 0x1p30);
        }
        rows += blocks.emplace_back(read(chosen, 1 + 100'000 / chosen.size())).extent(0);
    } while (blocks.back().extent(0) > 0);
    Tensor<double, 2> all({rows, chosen.size()});
    for (double* next = all.data(); Tensor<double, 2> & block : blocks) {
        next = std::ranges::copy(std::exchange(block, {}).values(), next).out;
    }
    return all;
}

std::unique_ptr<Table> header_only(std::string source, std::vector<std::string> names) {
    struct Header : Table {
        explicit Header(std::string source) : Table(std::move(source)) {}
        Tensor<double, 2> read(const std::vector<std::size_t>& /*chosen*/, std::size_t /*rows*/) override {
            return {};
        }
        std::vector<std::optional<double>> preview(std::size_t /*column*/) override { return {}; }
    };
    auto table = std::make_unique<Header>(std::move(source));
    table->columns = names.size();
    table->names = std::move(names);
    return table;
}

std::unique_ptr<Table> open_table(std::unique_ptr<std::istream> stream, std::string source) {
    const bool npy = stream->peek() == 0x93; // which no UTF-8 text starts with
    return (npy ? open_npy : open_delimited)(std::move(stream), std::move(source));
}

std::unique_ptr<Table> open_table(const std::filesystem::path& path) {
    const std::string source = path == "-" ? "standard input" : path.string();
    auto file = std::make_unique<std::ifstream>(path == "-" ? "/dev/stdin" : path, std::ios::binary);
    std::error_code error;
    if (!*file || std::filesystem::is_directory(path, error)) {
        fail("cannot open {}: {}", source, std::generic_category().message(*file ? EISDIR : errno));
    }
    std::unique_ptr<Table> table = open_table(std::move(file), source);
    if (std::filesystem::is_regular_file(path, error)) {
        table->bytes = std::max(table->bytes, static_cast<double>(std::filesystem::file_size(path, error)));
    }
    return table;
}

} // namespace eintrain::cli
