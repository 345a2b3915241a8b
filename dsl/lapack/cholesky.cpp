#include "lapack.hpp"
#include "small.hpp"

#include <eintrain/dsl/cholesky.hpp>

#include <cmath>

namespace eintrain {

using detail::lapack_size;
using detail::SerialBlas;

Cholesky::Cholesky(Tensor<double, 2> matrix, const Tensor<double, 1>& shift) : factor_(std::move(matrix)) {
    using namespace indices;
    if (shift.size() > 0) {
        factor_(i, i) += shift(i);
    }
    Tensor<double, 1> diagonal;
    diagonal(i) = factor_(i, i);
    const int order = lapack_size(diagonal.size());
    if (order > 0 && order <= detail::max_small_order) {
        least_pivot_ = detail::small_cholesky(factor_.data(), order) ? 1 : 0;
    } else if (const SerialBlas serial;
               cxxlapack::potrf<int>('L', order, factor_.data(), std::max(order, 1)) != 0) {
        least_pivot_ = 0;
    }
    for (int pivot = 0; pivot < order && least_pivot_ > 0; ++pivot) {
        const double root = factor_.array()(pivot, pivot);
        const double ratio = root * root / diagonal.data()[pivot];
        least_pivot_ = std::isfinite(ratio) ? std::min(least_pivot_, ratio) : 0;
    }
}

int Cholesky::order_for(std::size_t extent) const {
    if (!definite()) {
        detail::fail("the matrix is not positive definite");
    }
    if (extent != factor_.extent(0)) {
        detail::fail("a right-hand side has {} entries, but the matrix has order {}", extent,
                     factor_.extent(0));
    }
    return lapack_size(extent);
}

Tensor<double, 1> Cholesky::solve(Tensor<double, 1> right_side) const {
    const int order = order_for(right_side.size());
    if (order <= detail::max_small_order) {
        detail::small_cholesky_solve(factor_.data(), order, right_side.data());
        return right_side;
    }
    const SerialBlas serial;
    for (const auto transpose : {cxxblas::NoTrans, cxxblas::Trans}) {
        cxxblas::trsv<int>(cxxblas::ColMajor, cxxblas::Lower, transpose, cxxblas::NonUnit, order,
                           factor_.data(), order, right_side.data(), 1);
    }
    return right_side;
}

Tensor<double, 2> Cholesky::solve_rows(Tensor<double, 2> right_sides) const {
    const int order = order_for(right_sides.extent(1));
    const SerialBlas serial;
    cxxlapack::potrs<int>('L', order, lapack_size(right_sides.extent(0)), factor_.data(), std::max(order, 1),
                          right_sides.data(), std::max(order, 1));
    return right_sides;
}

Tensor<double, 2> Cholesky::whiten_rows(Tensor<double, 2> rows) const {
    const int order = order_for(rows.extent(1));
    const SerialBlas serial;
    cxxblas::trsm<int>(cxxblas::ColMajor, cxxblas::Left, cxxblas::Lower, cxxblas::NoTrans, cxxblas::NonUnit,
                       order, lapack_size(rows.extent(0)), 1.0, factor_.data(), std::max(order, 1),
                       rows.data(), std::max(order, 1));
    return rows;
}

Tensor<double, 2> Cholesky::inverse() const {
    const int order = order_for(factor_.extent(0));
    Tensor<double, 2> inverse = factor_;
    const SerialBlas serial;
    cxxlapack::potri<int>('L', order, inverse.data(), std::max(order, 1));
    detail::mirror_lower(inverse.data(), order, order);
    return inverse;
}

Tensor<double, 1> Cholesky::inverse_diagonal() const {
    const int order = order_for(factor_.extent(0));
    Tensor<double, 2> inverse = factor_;
    const SerialBlas serial;
    cxxlapack::trtri<int>('L', 'N', order, inverse.data(), std::max(order, 1));
    Tensor<double, 1> diagonal({factor_.extent(0)});
    for (int k = 0; k < order; ++k) {
        const double* column = &inverse.array()(k, k);
        cxxblas::dot<int>(order - k, column, 1, column, 1, diagonal.data()[k]);
    }
    return diagonal;
}

double Cholesky::log_determinant() const {
    double total = 0;
    for (int k = 0, order = order_for(factor_.extent(0)); k < order; ++k) {
        total += 2 * std::log(factor_.array()(k, k));
    }
    return total;
}

} // namespace eintrain
