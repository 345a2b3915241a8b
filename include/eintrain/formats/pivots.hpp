// The rows on which a basis is well conditioned, as cross approximation and gauge conditions need them.
#pragma once

#include <eintrain/formats/borrowed.hpp>

namespace eintrain {

/// `count` different rows of a matrix, or all, by Gram-Schmidt with pivoting: each is the row furthest from
/// the span of those before it. After as many rows as there are columns, it starts again on the others.
std::vector<std::size_t> pivot_rows(const MatrixView& basis, std::size_t count);

} // namespace eintrain
