// Stage 5, schedule: from a bound formula to a program.
#pragma once

#include "builder.hpp"

namespace eintrain::detail {

/// Depends on the call's extents, strides and aliases, and on no other property of its addresses.
/// `records`, if not null, receives the operations.
Program schedule(const Call& call, bool target_overlaps, std::vector<Record>* records = nullptr);

} // namespace eintrain::detail
