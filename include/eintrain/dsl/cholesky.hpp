#pragma once

#include <eintrain/dsl/tensor.hpp>

namespace eintrain {

/// The factor of a symmetric positive definite matrix, in the matrix's own storage.
class Cholesky {
public:
    /// Factorises `matrix + diag(shift)`; an empty shift is 0. Failure is an answer: see `definite`.
    explicit Cholesky(Tensor<double, 2> matrix, const Tensor<double, 1>& shift = {});

    /// Whether the matrix was positive definite. If not, the members below throw.
    bool definite() const { return least_pivot_ > 0; }

    /// The least ratio of a pivot to its diagonal entry: 1 for a diagonal matrix, 0 for a singular one.
    double least_pivot() const { return least_pivot_; }

    /// The x with matrix · x = right_side.
    Tensor<double, 1> solve(Tensor<double, 1> right_side) const;

    /// Each row of the argument is a right-hand side.
    Tensor<double, 2> solve_rows(Tensor<double, 2> right_sides) const;

    /// L⁻¹ times each row of the argument, where the matrix is L Lᵀ.
    Tensor<double, 2> whiten_rows(Tensor<double, 2> rows) const;

    /// The inverse matrix, its diagonal alone, and the logarithm of the determinant.
    Tensor<double, 2> inverse() const;
    Tensor<double, 1> inverse_diagonal() const;
    double log_determinant() const;

private:
    /// The order, once the factor and the extent have been checked.
    int order_for(std::size_t extent) const;

    Tensor<double, 2> factor_;
    double least_pivot_ = 1;
};

} // namespace eintrain
