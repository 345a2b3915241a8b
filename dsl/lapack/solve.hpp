// Linear systems and least squares.
#pragma once

#include "lapack.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {

/// Scales each row by a power of two, so that rows in other units do not make a matrix look singular.
template <class T>
void balance_rows(Tensor<T, 2>& matrix, const auto& also) {
    for (std::size_t row = 0; row < matrix.extent(0); ++row) {
        const std::span<T> entries = matrix.values().subspan(row * matrix.extent(1), matrix.extent(1));
        const RealOf<T> length = Lapack<T>::norm(entries);
        const auto factor = std::isnormal(length) ? std::ldexp(RealOf<T>{1}, -std::ilogb(length)) : 1;
        std::ranges::for_each(entries, [factor](T& entry) { entry *= factor; });
        also(row, factor);
    }
}

template <class T>
auto Lapack<T>::solve(const Matrix& matrix, const Matrix& right_sides) -> Matrix {
    using namespace indices;
    const auto [order, columns] = matrix.shape();
    if (order != columns) {
        fail("solve needs a square matrix, not {} × {}; use lstsq", order, columns);
    }
    checked_maximum("solve", matrix);
    checked_maximum("solve", right_sides);
    if (right_sides.size() == 0) {
        return right_sides;
    }
    Matrix factors = matrix;
    Values row_scales({order});
    Values column_scales({order});
    balance_rows(factors, [&](std::size_t row, auto factor) { row_scales.data()[row] = factor; });
    factors = transposed(factors);
    balance_rows(factors, [&](std::size_t column, auto factor) { column_scales.data()[column] = factor; });
    Matrix solution;
    solution(k, i) = row_scales(i) * right_sides(i, k);

    const SerialBlas serial;
    const int size = lapack_size(order);
    std::vector<int> pivots(order);
    cxxlapack::gesv<int>(size, lapack_size(solution.extent(0)), factors.data(), size, pivots.data(),
                         solution.data(), size);
    for (std::size_t pivot = 0; pivot < order; ++pivot) {
        if (std::abs(factors.array()(pivot, pivot)) <= 2 * epsilon<T>) {
            fail("solve: the matrix is singular to working precision; use lstsq");
        }
    }
    Matrix result;
    result(j, k) = column_scales(j) * solution(k, j);
    return result;
}

template <class T>
auto Lapack<T>::lstsq(const Matrix& matrix, const Matrix& right_sides, const LstsqOptions& options)
    -> Matrix {
    using namespace indices;
    checked_maximum("lstsq", matrix);
    checked_maximum("lstsq", right_sides);
    const auto longer = static_cast<double>(std::max(matrix.extent(0), matrix.extent(1)));
    const double tolerance = options.tolerance.value_or(epsilon<T> * longer);
    if (!(tolerance >= 0)) {
        fail("lstsq needs a tolerance of 0 or more, not {}", tolerance);
    }
    // xtensor-blas's gelsd does not compile for complex entries.
    const auto [left, values, right] = svd(matrix, {});
    const double least = values.size() > 0 ? tolerance * values.data()[0] : 0;
    const auto kept =
        range(k, 0, std::ranges::count_if(values.values(), [least](double value) { return value > least; }));
    Matrix scaled;
    scaled(k, c) = conj(left(i, kept)) * right_sides(i, c);
    scaled(k, c) = scaled(k, c) / values(kept);
    Matrix result;
    result(j, c) = conj(right(kept, j)) * scaled(k, c);
    return result;
}

} // namespace eintrain::detail
