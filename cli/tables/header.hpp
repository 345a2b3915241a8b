// The columns of a table, as users name them. A model's inputs are named in the same way.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace eintrain::cli {

struct Header {
    std::string source; ///< for messages
    std::size_t columns = 0;
    std::vector<std::string> names; ///< empty if there are only numbers

    /// `column 3 ("depth")`
    std::string label(std::size_t column) const;

    /// The column of that name, in any letter case if that is unambiguous.
    std::optional<std::size_t> named(const std::string& name) const;

    /// The columns that a user means by a name, a number from 1, or two of these round "..".
    std::vector<std::size_t> columns_of(const std::string& word) const;
    std::size_t column(const std::string& word) const;
};

} // namespace eintrain::cli
