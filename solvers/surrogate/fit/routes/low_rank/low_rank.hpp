// The low-rank route: a small train, refined and widened for as long as the rows allow.
#pragma once

#include "../../progress.hpp"
#include "../../surrogate.hpp"

namespace eintrain::automatic {

/// Starts from a rounding of another route's train. Nothing if no rounding is small enough for the rows.
/// With `rival`, the error to beat, it gives up once it is far behind.
std::optional<Judged> low_rank_fit(const Rows& rows, const Judged& start, bool coarsen, double rival,
                                   const Bounds& bounds, Progress& progress);

/// The same from starts of rank one: a rounding of that train, and the constant in the inputs of an order.
std::optional<Judged> product_fit(const Rows& rows, const Judged& fit, const std::vector<std::size_t>& order,
                                  const Bounds& bounds, Progress& progress);

} // namespace eintrain::automatic
