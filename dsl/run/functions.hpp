// The elementwise functions and the divisors of a call.
#pragma once

#include <eintrain/dsl/bind.hpp>

namespace eintrain::detail {

/// Thrown, before the target is written, by a divisor that cannot be applied as its reciprocal.
struct ExtremeDivisor {};

/// Applies a function node or a divisor to contiguous entries. `out` may be `in`.
void apply_node(const Call& call, const Node& node, const void* in, void* out, Size count);

} // namespace eintrain::detail
