// Factorisations of matrices so small that a call of LAPACK costs more than their arithmetic.
#pragma once

#include <eintrain/dsl/factorise.hpp>

#include <cmath>

namespace eintrain::detail {

/// Up to this order, plain loops beat LAPACK's Cholesky factor and BLAS's triangular solves.
inline constexpr int max_small_order = 40;

/// Overwrites the upper triangle of a row-major matrix with R, where Rᵀ R is the matrix. Returns whether that
/// was positive definite.
inline bool small_cholesky(double* matrix, int order) {
    for (int k = 0; k < order; ++k) {
        double* const row = matrix + k * order;
        // Four entries at a time, so that their sums overlap. Those left of the diagonal are never read.
        for (int end = order; end > k; end -= 4) {
            const int first = std::max(end - 4, 0);
            const int count = end - first;
            double sums[4]{};
            for (const double* above = matrix; above < row; above += order) {
#pragma GCC unroll 4
                for (int lane = 0; lane < 4; ++lane) {
                    sums[lane] += above[k] * above[first + lane];
                }
            }
            for (int lane = 0; lane < count; ++lane) {
                row[first + lane] -= sums[lane];
            }
        }
        if (!(row[k] > 0)) {
            return false;
        }
        const double gain = 1 / std::sqrt(row[k]);
        for (int column = k; column < order; ++column) {
            row[column] *= gain;
        }
    }
    return true;
}

/// Solves Rᵀ R x = b in place.
inline void small_cholesky_solve(const double* factor, int order, double* __restrict x) {
    for (int k = 0; k < order; ++k) {
        const double solved = x[k] *= 1 / factor[k * order + k];
        for (int later = k + 1; later < order; ++later) {
            x[later] -= solved * factor[k * order + later];
        }
    }
    for (int k = order - 1; k >= 0; --k) {
        const double solved = x[k] *= 1 / factor[k * order + k];
        for (int earlier = 0; earlier < k; ++earlier) {
            x[earlier] -= solved * factor[earlier * order + k];
        }
    }
}

/// Gram-Schmidt, each column twice, which is as accurate as reflectors unless a column all but vanishes.
/// Then, and for entries whose squares are out of range, it gives nothing.
inline std::optional<Qr<Tensor<double, 2>, Tensor<double, 2>>> small_qr(const Tensor<double, 2>& matrix) {
    constexpr std::size_t max_work = 600;
    constexpr double least_share = 1e-16; // of a column's square
    const auto [rows, columns] = matrix.shape();
    if (rows < columns || columns == 0 || rows * columns * columns > max_work) {
        return std::nullopt;
    }
    Qr<Tensor<double, 2>, Tensor<double, 2>> result{matrix, Tensor<double, 2>({columns, columns})};
    double* const q = result.q.data();
    const auto dot = [q, end = matrix.size(), step = columns](std::size_t first, std::size_t second) {
        double sum = 0;
        for (std::size_t row = 0; row < end; row += step) {
            sum += q[row + first] * q[row + second];
        }
        return sum;
    };
    for (std::size_t k = 0; k < columns; ++k) {
        const double before = dot(k, k);
        for (std::size_t step = 0; step < 2 * k; ++step) {
            const std::size_t earlier = step < k ? step : step - k;
            const double overlap = dot(earlier, k);
            result.r.data()[earlier * columns + k] += overlap;
            for (std::size_t row = 0; row < matrix.size(); row += columns) {
                q[row + k] -= overlap * q[row + earlier];
            }
        }
        const double squares = k == 0 ? before : dot(k, k);
        if (!(squares > least_share * before && before > 1e-200 && before < 1e200)) {
            return std::nullopt;
        }
        const double length = result.r.data()[k * columns + k] = std::sqrt(squares);
        for (std::size_t row = 0; row < matrix.size(); row += columns) {
            q[row + k] /= length;
        }
    }
    return result;
}

} // namespace eintrain::detail
