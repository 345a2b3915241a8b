// A table of numbers, from delimited text or from a .npy file.
#pragma once

#include <eintrain/dsl/tensor.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace eintrain::cli {

struct Table {
    std::string source;
    std::vector<std::string> names; ///< empty without a header
    Tensor<double, 2> numbers;      ///< (row, column)

    /// For each column that has one, the message about its first cell that is no finite number.
    /// It matters only if the column is used.
    std::map<std::size_t, std::string> faults;

    std::size_t columns() const { return numbers.extent(1); }

    /// `column 3 ("depth")`
    std::string label(std::size_t column) const;

    /// The column of that name, in any letter case if that is unambiguous.
    std::optional<std::size_t> named(const std::string& name) const;

    /// The column that a user means by a name, or by a number from 1.
    std::size_t column(const std::string& word) const;

    /// These columns as a matrix. Throws the first fault in them.
    Tensor<double, 2> take(const std::vector<std::size_t>& chosen) const;
};

/// "-" is standard input.
Table read_table(const std::filesystem::path& path);

/// Fills a table, whose source is set, from delimited text.
void parse_delimited(std::string_view text, Table& table);

} // namespace eintrain::cli
