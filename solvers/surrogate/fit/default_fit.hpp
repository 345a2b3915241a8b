// The default fit, as `fit` calls it.
#pragma once

#include "standard_table.hpp"

namespace eintrain::automatic {

/// Adds a basis to a model, and the table's next `count` outputs on it. `limits` replaces `options.fit`.
void add_outputs(Model& model, const StandardTable& table, std::size_t count, const ModelOptions& options,
                 const FitOptions& limits);

} // namespace eintrain::automatic
