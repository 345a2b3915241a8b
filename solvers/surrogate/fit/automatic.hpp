// The default fit, as `fit` calls it.
#pragma once

#include "prepared.hpp"

namespace eintrain::automatic {

/// More outputs than these are a field, and share a basis.
inline constexpr std::size_t most_separate_outputs = 16;

/// Adds a basis to a model, and the table's next `count` outputs on it. `limits` replaces `options.fit`.
void add_outputs(Model& model, const Prepared& table, std::size_t count, const ModelOptions& options,
                 const FitOptions& limits);

} // namespace eintrain::automatic
