// The independent rows of a matrix, by elimination. Unlike an SVD it keeps zeros, and rows of any size.
#pragma once

#include <eintrain/dsl/tensor.hpp>

namespace eintrain::detail {

/// matrix = mixing(row, k) · basis(k, column), with the fewest k, but at least one.
struct Echelon {
    Tensor<double, 2> mixing;
    Tensor<double, 2> basis;
};

Echelon echelon_of(const Tensor<double, 2>& matrix);

/// Throws if so many entries of an operator would pass the memory limit.
void check_operator_size(double entries);

} // namespace eintrain::detail
