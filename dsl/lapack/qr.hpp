// QR decompositions: by Cholesky factors where that is accurate, and else by reflectors.
#pragma once

#include "lapack.hpp"
#include "small.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {

/// The R with Rᵀ R = matrixᵀ matrix. Rounding errors in it grow with `growth`, LAPACK's estimate of the
/// inverse Gram matrix's norm for columns of length 1. That is infinite if there is no factor.
struct GramFactor {
    Tensor<double, 2> r;
    double growth = std::numeric_limits<double>::infinity();
};

inline GramFactor gram_factor(const Tensor<double, 2>& matrix) {
    using namespace indices;
    const int order = lapack_size(matrix.extent(1));
    const SerialBlas serial;
    Tensor<double, 2> factor;
    Tensor<double, 1> gains;
    factor(j, k) = matrix(i, j) * matrix(i, k);
    gains(j) = 1 / sqrt(factor(j, j));
    if (!std::ranges::all_of(gains.values(), [](double gain) { return gain > 0 && gain < 1e100; }) ||
        cxxlapack::potrf<int>('L', order, factor.data(), order) != 0) {
        return {};
    }
    for (int row = 0; row < order; ++row) {
        std::fill_n(&factor.array()(row, 0), row, 0.0);
    }
    Tensor<double, 2> scaled;
    scaled(j, k) = factor(j, k) * gains(k);
    std::vector<double> work(3 * gains.size());
    std::vector<int> integers(gains.size());
    double reciprocal = 0;
    cxxlapack::pocon<int>('L', order, scaled.data(), order, 1.0, reciprocal, work.data(), integers.data());
    return {std::move(factor), 1 / reciprocal};
}

/// One or two passes at the speed of matrix products. They are as accurate as reflectors for a matrix that is
/// not close to rank deficiency, and give nothing for any other.
inline std::optional<Qr<Tensor<double, 2>, Tensor<double, 2>>> cholesky_qr(const Tensor<double, 2>& matrix) {
    using namespace indices;
    constexpr double nearly_orthogonal = 4;
    const int rows = lapack_size(matrix.extent(0));
    const int columns = lapack_size(matrix.extent(1));
    const SerialBlas serial;
    Qr<Tensor<double, 2>, Tensor<double, 2>> result;
    for (const bool first : {true, false}) {
        auto [factor, growth] = gram_factor(first ? matrix : result.q);
        if (!(growth < (first ? 1e12 : nearly_orthogonal))) {
            return std::nullopt;
        }
        if (first) {
            result = {matrix, factor};
        } else {
            result.r(j, k) = factor(j, m) * result.r(m, k);
        }
        cxxblas::trsm<int>(cxxblas::ColMajor, cxxblas::Left, cxxblas::Lower, cxxblas::NoTrans,
                           cxxblas::NonUnit, columns, rows, 1.0, factor.data(), columns, result.q.data(),
                           columns);
        if (growth < nearly_orthogonal) {
            break;
        }
    }
    return result;
}

/// Householder's decomposition, with Q still in the form of its reflectors.
template <class T>
class Reflected {
public:
    explicit Reflected(const Tensor<T, 2>& matrix)
        : factors_(transposed(matrix)), height_(lapack_size(matrix.extent(0))),
          scales_(std::ranges::min(matrix.shape())) {
        const std::size_t columns = matrix.extent(1);
        const bool zero = checked_maximum("qr", matrix) == 0;
        signs_ = Tensor<RealOf<T>, 1>({zero ? std::min<std::size_t>(scales_.size(), 1) : scales_.size()});
        r = Tensor<T, 2>({signs_.size(), columns});
        if (scales_.empty()) {
            return;
        }
        with_workspace<T>([&](T* work, int size) {
            return cxxlapack::geqrf<int>(height_, lapack_size(columns), factors_.data(), height_,
                                         scales_.data(), work, size);
        });
        for (std::size_t row = 0; row < signs_.size(); ++row) {
            const RealOf<T> sign = signs_.array()(row) = std::real(factors_.array()(row, row)) < 0 ? -1 : 1;
            for (std::size_t column = row; column < columns; ++column) {
                r.array()(row, column) = sign * factors_.array()(column, row);
            }
        }
    }

    /// It overwrites the reflectors.
    Tensor<T, 2> form_q() {
        using namespace indices;
        if (const int width = lapack_size(signs_.size()); width > 0) {
            with_workspace<T>([&](T* work, int size) {
                if constexpr (Complex<T>) {
                    return cxxlapack::ungqr<int>(height_, width, width, factors_.data(), height_,
                                                 scales_.data(), work, size);
                } else {
                    return cxxlapack::orgqr<int>(height_, width, width, factors_.data(), height_,
                                                 scales_.data(), work, size);
                }
            });
        }
        Tensor<T, 2> q;
        q(i, k) = factors_(range(k, 0, signs_.size()), i) * signs_(k);
        return q;
    }

    Tensor<T, 2> r;

private:
    Tensor<T, 2> factors_;
    int height_;
    std::vector<T> scales_;
    Tensor<RealOf<T>, 1> signs_;
};

template <class T>
auto Lapack<T>::qr(const Matrix& matrix) -> Qr<Matrix, Matrix> {
    if constexpr (std::is_same_v<T, double>) {
        const auto [rows, columns] = matrix.shape();
        if (auto factors = columns >= 8 && rows >= 2 * columns ? cholesky_qr(matrix) : small_qr(matrix)) {
            return std::move(*factors);
        }
    }
    // Q is that of the first columns alone. It is complete unless they are zero.
    if (const auto [rows, columns] = matrix.shape(); rows > 1 && columns >= 2 * rows) {
        using namespace indices;
        checked_maximum("qr", matrix);
        Matrix square;
        square(i, j) = matrix(i, range(j, 0, rows));
        if (auto [q, first] = qr(square); q.extent(1) == rows) {
            Matrix r({rows, columns});
            r(k, range(j, 0, rows)) = first(k, j);
            r(k, range(j, rows, columns)) = conj(q(i, k)) * matrix(i, range(j, rows, columns));
            return {std::move(q), std::move(r)};
        }
    }
    Reflected<T> reflected(matrix);
    return {reflected.form_q(), std::move(reflected.r)};
}

template <class T>
auto Lapack<T>::triangular_factor(const Matrix& matrix, const TriangularOptions& options) -> Matrix {
    if (!(options.distortion >= 0 && options.distortion < 1)) {
        fail("a distortion must be from 0 to below 1, not {}", options.distortion);
    }
    if constexpr (std::is_same_v<T, double>) {
        if (const auto [rows, columns] = matrix.shape();
            options.distortion > 0 && columns > 0 && rows >= columns) {
            if (auto [factor, growth] = gram_factor(matrix); 16 * epsilon<T> * growth < options.distortion) {
                return std::move(factor);
            }
        }
    }
    return Reflected<T>(matrix).r;
}

} // namespace eintrain::detail
