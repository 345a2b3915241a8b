// Singular value and eigenvalue decompositions.
#pragma once

#include "lapack.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {

/// The routines for complex entries take a second workspace.
template <class T>
bool with_real_work(const auto& routine, auto... real_work) {
    if constexpr (Complex<T>) {
        return routine(real_work...);
    } else {
        return routine();
    }
}

/// The SVD of a column-major m × n matrix. Divide and conquer is the faster, but can fail where QR steps
/// converge.
template <class T>
void column_major_svd(int m, int n, Tensor<T, 2> matrix, RealOf<T>* values, T* u, T* vh) {
    const int k = std::min(m, n);
    Tensor<T, 2> spare = matrix;
    std::vector<int> integers(8 * static_cast<std::size_t>(k));
    std::vector<RealOf<T>> reals(Complex<T> ? static_cast<std::size_t>(k) * (5 * k + 2 * std::max(m, n) + 7)
                                            : 0);
    const auto converges = [&](auto... real_work) {
        return with_workspace<T>([&](T* work, int size) {
                   return cxxlapack::gesdd<int>('S', m, n, matrix.data(), m, values, u, m, vh, k, work, size,
                                                real_work..., integers.data());
               }) ||
               with_workspace<T>([&](T* work, int size) {
                   return cxxlapack::gesvd<int>('S', 'S', m, n, spare.data(), m, values, u, m, vh, k, work,
                                                size, real_work...);
               });
    };
    if (!with_real_work<T>(converges, reals.data())) {
        fail("svd did not converge");
    }
}

template <class T>
T conjugate(T value) {
    if constexpr (Complex<T>) {
        return std::conj(value);
    } else {
        return value;
    }
}

// LAPACK counts its workspace in an int. That of an SVD has up to 4 k² real or 6 k² complex entries for a
// shorter side k, and that of eigenvectors 2 n².

template <class T>
void Lapack<T>::check_svd(std::size_t rows, std::size_t columns) {
    if (constexpr std::size_t longest = Complex<T> ? 18000 : 23000; std::min(rows, columns) > longest) {
        fail("svd takes a matrix whose shorter side is at most {}, not {} × {}", longest, rows, columns);
    }
}

template <class T>
void Lapack<T>::check_eigh(std::size_t rows, std::size_t columns) {
    if (rows != columns) {
        fail("eigh needs a square matrix, not {} × {}", rows, columns);
    }
    if (constexpr std::size_t largest = 32000; rows > largest) {
        fail("eigh takes a matrix of order at most {}, not {}", largest, rows);
    }
}

template <class T>
auto Lapack<T>::svd(Matrix matrix, const Truncation& truncation) -> Svd<Matrix, Values, Matrix> {
    using namespace indices;
    const auto [rows, columns] = matrix.shape();
    check_svd(rows, columns);
    checked_maximum("svd", matrix);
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
        column_major_svd(lapack_size(columns), lapack_size(rows), std::move(matrix), result.values.data(),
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

/// The `count` largest eigenpairs of a symmetric matrix, ascending.
template <std::floating_point T>
Eigh<Tensor<T, 1>, Tensor<T, 2>> largest_eigenpairs(Tensor<T, 2> matrix, std::size_t count) {
    const int order = lapack_size(matrix.extent(0));
    Tensor<T, 1> values({matrix.extent(0)});
    Tensor<T, 2> rows({count, matrix.extent(0)});
    std::vector<int> supports(2 * count);
    std::vector<int> integers(10 * matrix.extent(0));
    int found = 0;
    if (!with_workspace<T>([&](T* work, int size) {
            return cxxlapack::syevr<int>('V', 'I', 'L', order, matrix.data(), order, T{0}, T{0},
                                         order + 1 - lapack_size(count), order, T{0}, found, values.data(),
                                         rows.data(), order, supports.data(), work, size, integers.data(),
                                         lapack_size(integers.size()));
        })) {
        fail("eigh did not converge");
    }
    values(indices::k) = values(range(indices::k, 0, count));
    return {std::move(values), transposed(rows)};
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
        const auto [squares, vectors] = [&] {
            // A few eigenvectors cost a third of all.
            if constexpr (!Complex<T>) {
                if (truncation.tolerance == 0 && truncation.max_rank > 0 &&
                    truncation.max_rank < gram.extent(0) / 4) {
                    return largest_eigenpairs(std::move(gram), truncation.max_rank);
                }
            }
            return eigh(gram);
        }();
        std::vector<double> values(squares.size());
        std::ranges::transform(squares.values(), values.rbegin(),
                               [](double square) { return std::sqrt(std::max(square, 0.0)); });
        Truncation careful = truncation;
        careful.tolerance *= 1 - 1e-4;
        const std::size_t rank = kept_ranks({values}, careful).front();
        const double kept = Lapack<double>::norm(std::span(values).first(rank)) / length;
        const double dropped = std::sqrt(std::max(0.0, 1 - kept * kept));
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
    check_eigh(order, columns);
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
    const bool converged = with_workspace<T>([&](T* work, int size) {
        if constexpr (Complex<T>) {
            std::vector<RealOf<T>> reals(1 + 5 * matrix.extent(0) + 2 * matrix.size());
            return cxxlapack::heevd<int>('V', 'L', n, vectors.data(), std::max(n, 1), values.data(), work,
                                         size, reals.data(), static_cast<int>(reals.size()), integers.data(),
                                         lapack_size(integers.size()));
        } else {
            return cxxlapack::syevd<int>('V', 'L', n, vectors.data(), std::max(n, 1), values.data(), work,
                                         size, integers.data(), lapack_size(integers.size()));
        }
    });
    if (!converged) {
        fail("eigh did not converge");
    }
    return {std::move(values), transposed(vectors)};
}

} // namespace eintrain::detail
