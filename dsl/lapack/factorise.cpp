#include "lapack.hpp"

#include <eintrain/dsl/functions.hpp>
#include <eintrain/dsl/view.hpp>

#include <algorithm>
#include <cmath>

namespace eintrain {

std::vector<std::size_t> detail::kept_ranks(const std::vector<std::vector<double>>& groups,
                                            const Truncation& truncation) {
    if (!(truncation.tolerance >= 0) || truncation.max_rank == 0 || truncation.max_group == 0) {
        fail("a truncation needs a tolerance of 0 or more, not {}, and ranks of 1 or more",
             truncation.tolerance);
    }
    std::vector<std::pair<double, std::size_t>> sorted;
    double length = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        length = std::hypot(length, Lapack<double>::norm(groups[group]));
        for (const double value : groups[group]) {
            sorted.emplace_back(value, group);
        }
    }
    std::ranges::stable_sort(sorted, std::greater{}, &std::pair<double, std::size_t>::first);
    std::size_t needed = sorted.size();
    for (double dropped = 0; needed > 1; --needed) {
        dropped = std::hypot(dropped, sorted[needed - 1].first);
        if (dropped > truncation.tolerance * length) {
            break;
        }
    }
    std::vector<std::size_t> ranks(groups.size());
    std::vector<std::size_t> spares(groups.size());
    for (std::size_t place = 0, total = 0; place < sorted.size() && total < truncation.max_rank; ++place) {
        const std::size_t group = sorted[place].second;
        if (ranks[group] < truncation.max_group && (place < needed || spares[group]++ < truncation.spare)) {
            ++ranks[group];
            ++total;
        }
    }
    return ranks;
}

namespace detail {
namespace {

template <class T>
constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();

template <class T>
std::span<const RealOf<T>> real_parts(std::span<const T> entries) {
    return {reinterpret_cast<const RealOf<T>*>(entries.data()), entries.size() * (Complex<T> ? 2 : 1)};
}

/// The largest real or imaginary part. Throws if one is not finite.
template <class T>
RealOf<T> checked_maximum(std::string_view name, const Tensor<T, 2>& matrix) {
    RealOf<T> largest = 0;
    bool finite = true;
    for (const auto part : real_parts(matrix.values())) {
        largest = std::max(largest, std::abs(part));
        finite = finite && std::abs(part) <= std::numeric_limits<RealOf<T>>::max();
    }
    if (!finite) {
        fail("the input of {} has an entry that is NaN or infinite", name);
    }
    return largest;
}

template <class T>
T conjugate(T value) {
    if constexpr (Complex<T>) {
        return std::conj(value);
    } else {
        return value;
    }
}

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

/// QR by two Cholesky factorisations, at the speed of matrix products. It is as accurate as Householder's
/// for a matrix that is not close to rank deficiency, and gives nothing for any other.
std::optional<Qr<Tensor<double, 2>, Tensor<double, 2>>> cholesky_qr(const Tensor<double, 2>& matrix) {
    using namespace indices;
    const int rows = lapack_size(matrix.extent(0));
    const int columns = lapack_size(matrix.extent(1));
    const SerialBlas serial;
    Qr<Tensor<double, 2>, Tensor<double, 2>> result;
    for (const bool first : {true, false}) {
        const Tensor<double, 2>& input = first ? matrix : result.q;
        Tensor<double, 2> factor;
        Tensor<double, 1> squares;
        factor(j, k) = input(i, j) * input(i, k);
        squares(j) = factor(j, j);
        // The first pass must leave the columns nearly orthonormal.
        if ((!first && !(norm(factor(j, k) - delta(j, k)) < 1e-3)) ||
            cxxlapack::potrf<int>('L', columns, factor.data(), columns) != 0) {
            return std::nullopt;
        }
        for (int row = 0; row < columns; ++row) {
            std::fill_n(&factor.array()(row, 0), row, 0.0);
            if (!(std::pow(factor.array()(row, row), 2) > std::max(1e-10 * squares.data()[row], 1e-200))) {
                return std::nullopt;
            }
        }
        if (first) {
            result = {matrix, factor};
        } else {
            result.r(j, k) = factor(j, m) * result.r(m, k);
        }
        cxxblas::trsm<int>(cxxblas::ColMajor, cxxblas::Left, cxxblas::Lower, cxxblas::NoTrans,
                           cxxblas::NonUnit, columns, rows, 1.0, factor.data(), columns, result.q.data(),
                           columns);
    }
    return result;
}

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

} // namespace

template <class T>
auto Lapack<T>::qr(const Matrix& matrix) -> Qr<Matrix, Matrix> {
    using namespace indices;
    const auto [rows, columns] = matrix.shape();
    if constexpr (std::is_same_v<T, double>) {
        if (auto factors = columns >= 8 && rows >= 2 * columns ? cholesky_qr(matrix) : std::nullopt) {
            return std::move(*factors);
        }
    }
    const bool zero = checked_maximum("qr", matrix) == 0;
    const std::size_t inner = std::min({rows, columns, zero ? 1 : rows});
    Qr<Matrix, Matrix> result{Matrix({rows, 0}), Matrix({inner, columns})};
    if (inner == 0) {
        return result;
    }
    Matrix factors = transposed(matrix);
    std::vector<T> reflectors(std::min(rows, columns));
    const int height = lapack_size(rows);
    const int width = lapack_size(inner);
    with_workspace<T>("qr", [&, all = lapack_size(columns)](T* work, int size) {
        return cxxlapack::geqrf<int>(height, all, factors.data(), height, reflectors.data(), work, size);
    });
    Tensor<RealOf<T>, 1> signs({inner});
    for (std::size_t row = 0; row < inner; ++row) {
        const RealOf<T> sign = signs.array()(row) = std::real(factors.array()(row, row)) < 0 ? -1 : 1;
        for (std::size_t column = row; column < columns; ++column) {
            result.r.array()(row, column) = sign * factors.array()(column, row);
        }
    }
    with_workspace<T>("qr", [&](T* work, int size) {
        if constexpr (Complex<T>) {
            return cxxlapack::ungqr<int>(height, width, width, factors.data(), height, reflectors.data(),
                                         work, size);
        } else {
            return cxxlapack::orgqr<int>(height, width, width, factors.data(), height, reflectors.data(),
                                         work, size);
        }
    });
    result.q(i, k) = factors(range(k, 0, inner), i) * signs(k);
    return result;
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

template <class T>
RealOf<T> Lapack<T>::norm(std::span<const T> entries) {
    using namespace indices;
    using Real = RealOf<T>;
    const std::span<const Real> parts = real_parts(entries);
    const Strided<const Real, 1> x(parts.data(), {parts.size()});
    constexpr Real least = std::numeric_limits<Real>::min() / (epsilon<T> * epsilon<T>);
    if (const Real squares = x(i) * x(i); squares > least && std::isfinite(squares)) {
        return std::sqrt(squares);
    }
    Real length = 0;
    for (const Real part : parts) {
        length = part == 0 ? length : std::hypot(length, part);
    }
    return length;
}

template struct Lapack<float>;
template struct Lapack<double>;
template struct Lapack<std::complex<float>>;
template struct Lapack<std::complex<double>>;

} // namespace detail
} // namespace eintrain
