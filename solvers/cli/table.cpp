#include "table.hpp"

#include <eintrain/dsl/letters.hpp>

#include EINTRAIN_XNPY

#include <boost/algorithm/string.hpp>

#include <charconv>
#include <fstream>
#include <iostream>
#include <sstream>

namespace eintrain::cli {
namespace {

using detail::fail;

template <class T>
bool read_npy_as(std::istream& stream, Table& table) {
    stream.seekg(0);
    const auto array = xt::load_npy<T>(stream);
    if (!stream) {
        fail("{} is cut short", table.source);
    }
    if (array.dimension() != 2) {
        fail("{} holds an array of {} dimensions, and a table has 2", table.source, array.dimension());
    }
    table.numbers = Tensor<double, 2>(xt::cast<double>(array));
    return true;
}

void parse_npy(std::istream& stream, std::string_view header, Table& table) {
    const auto holds = [header](std::string_view type) {
        return header.find(type) != std::string_view::npos;
    };
    try {
        if (!(holds("'<f8'") && read_npy_as<double>(stream, table)) &&
            !(holds("'<f4'") && read_npy_as<float>(stream, table)) &&
            !(holds("'<i8'") && read_npy_as<std::int64_t>(stream, table)) &&
            !(holds("'<i4'") && read_npy_as<std::int32_t>(stream, table))) {
            fail("{} must hold little-endian floats or integers of 32 or 64 bits", table.source);
        }
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        fail("{} is not a valid .npy file: {}", table.source, error.what());
    }
    for (std::size_t place = 0; place < table.numbers.size(); ++place) {
        const std::size_t column = place % table.columns();
        if (const double value = table.numbers.data()[place];
            !std::isfinite(value) && !table.faults.contains(column)) {
            table.faults[column] = fmt::format("{}, row {}, {}: {} is not a finite number", table.source,
                                               place / table.columns() + 1, table.label(column), value);
        }
    }
}

} // namespace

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
        number >= 1 && number <= columns();
    const std::optional<std::size_t> found = as_number ? std::nullopt : named(bare);
    if (found && is_number && *found != number - 1) {
        fail("{0} is the name of column {1} of {2}, and the number of another; write name:{0} or number:{0}",
             bare, *found + 1, source);
    }
    if (!found && !is_number) {
        fail("{} has no column \"{}\"; give a name from its header, or a number from 1 to {}", source, word,
             columns());
    }
    return is_number ? number - 1 : *found;
}

Tensor<double, 2> Table::take(const std::vector<std::size_t>& chosen) const {
    using namespace indices;
    Tensor<double, 2> matrix({numbers.extent(0), chosen.size()});
    for (std::size_t place = 0; place < chosen.size(); ++place) {
        if (const auto fault = faults.find(chosen[place]); fault != faults.end()) {
            throw Error(fault->second);
        }
        matrix(n, at(place)) = numbers(n, at(chosen[place]));
    }
    return matrix;
}

Table read_table(const std::filesystem::path& path) {
    Table table{.source = path == "-" ? "standard input" : path.string()};
    std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
    if (!file || std::filesystem::is_directory(path)) {
        fail("cannot open {}: {}", table.source, std::generic_category().message(file ? EISDIR : errno));
    }
    std::stringstream bytes;
    bytes << file.rdbuf();
    if (const std::string_view text = bytes.view(); text.starts_with("\x93NUMPY")) {
        parse_npy(bytes, text.substr(0, 256), table);
    } else {
        parse_delimited(text, table);
    }
    return table;
}

} // namespace eintrain::cli
