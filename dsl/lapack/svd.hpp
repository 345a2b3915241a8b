// Singular value and eigenvalue decompositions.
#pragma once

#include "lapack.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {

/// The SVD of a column-major m × n matrix, which it destroys.
template <class T>
void column_major_svd(int m, int n, T* a, RealOf<T>* values, T* u, T* vh) {
    const int k = std::min(m, n);
    std::vector<int> integers(8 * static_cast<std::size_t>(k));
    with_workspace<T>("svd", [&](T* work, int size) {
        if constexpr (Complex<T>) {
            std::vector<RealOf<T>> reals(
                size < 0 ? 1 : static_cast<std::size_t>(k) * (5 * k + 2 * std::max(m, n) + 7));
            return cxxlapack::gesdd<int>('S', m, n, a, m, values, u, m, vh, k, work, size, reals.data(),
                                         integers.data());
        } else {
            return cxxlapack::gesdd<int>('S', m, n, a, m, values, u, m, vh, k, work, size, integers.data());
        }
    });
}

template <class T>
T conjugate(T value) {
    if constexpr (Complex<T>) {
        return std::conj(value);
    } else {
        return value;
    }
}

template <class T>
auto Lapack<T>::svd(Matrix matrix, const Truncation& truncation) -> Svd<Matrix, Values, Matrix> {
    using namespace indices;
    checked_maximum("svd", matrix);
    const auto [rows, columns] = matrix.shape();
    const std::size_t inner = std::min(rows, columns);
    // A long side goes first, by QR, so that only the kept vectors are formed at full length.
    if (inner > 1 && rows >= 2 * columns && norm(matrix.values()) > 0) {
        auto [basis, triangle] = qr(matrix);
        auto result = svd(std::move(triangle), truncation);
        result.left(i, k) = basis(i, j) * result.left(j, k);
        return result;
    }
    if (inner > 1 && columns >= 2 * rows) {
        auto [left, values, right] = svd(transposed(matrix), truncation);
        return {transposed(right), std::move(values), transposed(left)};
    }
    Svd<Matrix, Values, Matrix> result{Matrix({rows, inner}), Values({inner}), Matrix({inner, columns})};
    if (inner > 0) {
        // LAPACK sees the transpose, so its two factors are ours in the other order.
        column_major_svd(lapack_size(columns), lapack_size(rows), matrix.data(), result.values.data(),
                         result.right.data(), result.left.data());
    }
    const std::vector<double> values(result.values.values().begin(), result.values.values().end());
    if (const std::size_t rank = kept_ranks({values}, truncation).front(); rank < inner) {
        result.left(i, k) = result.left(i, range(k, 0, rank));
        result.values(k) = result.values(range(k, 0, rank));
        result.right(k, j) = result.right(range(k, 0, rank), j);
    }
    return result;
}

template <class T>
auto Lapack<T>::leading_basis(Matrix matrix, const Truncation& truncation) -> Matrix {
    using namespace indices;
    // The Gram matrix gives singular values down to √ε of the largest, and a cut far above that exactly.
    const double finest = 1000 * std::sqrt(double{epsilon<T>});
    const auto [rows, columns] = matrix.shape();
    const RealOf<T> length = norm(matrix.values());
    if ((truncation.tolerance >= finest || truncation.max_rank < std::min(rows, columns)) &&
        truncation.spare == 0 && std::isnormal(length * length * epsilon<T>)) {
        const bool tall = rows > columns;
        Matrix gram;
        if (tall) {
            gram(j, k) = conj(matrix(i, j)) * matrix(i, k);
        } else {
            gram(j, k) = matrix(j, i) * conj(matrix(k, i));
        }
        const auto [squares, vectors] = eigh(gram);
        std::vector<double> values(squares.size());
        std::ranges::transform(squares.values(), values.rbegin(),
                               [](double square) { return std::sqrt(std::max(square, 0.0)); });
        Truncation careful = truncation;
        careful.tolerance *= 1 - 1e-4;
        const std::size_t rank = kept_ranks({values}, careful).front();
        const double dropped = Lapack<double>::norm(std::span(values).subspan(rank)) / length;
        if (std::max(dropped, truncation.tolerance) >= finest && values[rank - 1] > 0) {
            const auto leading = range(k, std::ssize(values) - 1, std::ssize(values) - 1 - Size(rank), -1);
            Matrix basis;
            basis(j, k) = vectors(j, leading);
            if (!tall) {
                return basis;
            }
            basis(i, k) = matrix(i, j) * basis(j, k);
            return qr(basis).q;
        }
    }
    return svd(std::move(matrix), truncation).left;
}

template <class T>
auto Lapack<T>::eigh(const Matrix& matrix) -> Eigh<Values, Matrix> {
    const auto [order, columns] = matrix.shape();
    if (order != columns) {
        fail("eigh needs a square matrix, not {} × {}", order, columns);
    }
    const RealOf<T> allowed = std::sqrt(epsilon<T>) * checked_maximum("eigh", matrix);
    Matrix vectors = transposed(matrix);
    for (std::size_t k = 0; k < matrix.size(); ++k) {
        if (std::abs(matrix.data()[k] - conjugate(vectors.data()[k])) > allowed) {
            fail("eigh needs a Hermitian matrix, but entries ({0}, {1}) and ({1}, {0}) do not match",
                 k / order, k % order);
        }
    }
    Values values({order});
    const int n = lapack_size(order);
    std::vector<int> integers(3 + 5 * order);
    with_workspace<T>("eigh", [&](T* work, int size) {
        if constexpr (Complex<T>) {
            std::vector<RealOf<T>> reals(1 + 5 * matrix.extent(0) + 2 * matrix.size());
            return cxxlapack::heevd<int>('V', 'L', n, vectors.data(), std::max(n, 1), values.data(), work,
                                         size, reals.data(), lapack_size(reals.size()), integers.data(),
                                         lapack_size(integers.size()));
        } else {
            return cxxlapack::syevd<int>('V', 'L', n, vectors.data(), std::max(n, 1), values.data(), work,
                                         size, integers.data(), lapack_size(integers.size()));
        }
    });
    return {std::move(values), transposed(vectors)};
}

} // namespace eintrain::detail
