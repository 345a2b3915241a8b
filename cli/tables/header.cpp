#include "header.hpp"

#include <eintrain/dsl/error.hpp>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace eintrain::cli {

using detail::fail;

std::string Header::label(std::size_t column) const {
    return names.empty() || names[column].empty()
               ? fmt::format("column {}", column + 1)
               : fmt::format("column {} (\"{}\")", column + 1, names[column]);
}

std::optional<std::size_t> Header::named(const std::string& name) const {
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

std::size_t Header::column(const std::string& word) const {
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

std::vector<std::size_t> Header::columns_of(const std::string& word) const {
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

} // namespace eintrain::cli
