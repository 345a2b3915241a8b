// What each column of a table is for.
#pragma once

#include "../tables/table.hpp"
#include "commands.hpp"

namespace eintrain::cli {

struct Roles {
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> targets;
    std::vector<std::size_t> weight;

    /// Leaves out, with a note, a column that is plainly an id. Throws if one may be.
    Roles(Table& table, const FitCommand& command);

    /// The inputs, then the targets, then the weight.
    std::vector<std::size_t> all() const;
};

} // namespace eintrain::cli
