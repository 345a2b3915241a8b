// Stage 4 at run time: a better order for a network that is too large for the exact planner.
#pragma once

#include <eintrain/dsl/order.hpp>

namespace eintrain::detail {

/// `best_order`, improved for about as long as the best order so far would run. It depends on the network
/// alone.
Order searched_order(const Network& network);

} // namespace eintrain::detail
