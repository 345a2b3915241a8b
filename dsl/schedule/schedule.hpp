// Stage 5, schedule: from a bound formula to a program.
#pragma once

#include "builder.hpp"

namespace eintrain::detail {

/// The first operand with the same address and number type. Schedules see a repeated operand by it.
int first_alias(const Call& call, const Node& operand);

/// Depends on the call's extents, strides and aliases, and on no other property of its addresses.
/// `records`, if not null, receives the operations.
Program schedule(const Call& call, bool target_overlaps, std::vector<Record>* records = nullptr);

} // namespace eintrain::detail
