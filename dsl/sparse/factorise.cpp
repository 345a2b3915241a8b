// Factorisations that keep sparsity: component by component, and the two QC decompositions of paper W.
#include "components.hpp"

#include <eintrain/dsl/functions.hpp>
#include <eintrain/dsl/letters.hpp>

namespace eintrain::detail {
namespace {

using namespace indices;

template <class T>
using Matrix = Tensor<T, 2>;

template <class Real>
Tensor<Real, 1> joined_values(const std::vector<Tensor<Real, 1>>& parts) {
    std::vector<Real> all;
    for (const auto& part : parts) {
        all.insert(all.end(), part.values().begin(), part.values().end());
    }
    Tensor<Real, 1> result({all.size()});
    std::ranges::copy(all, result.data());
    return result;
}

template <class Real>
void check_weights(std::span<const Real> weights) {
    const auto bad =
        std::ranges::find_if(weights, [](Real weight) { return !(weight > 0 && std::isfinite(weight)); });
    if (bad != weights.end()) {
        fail("weighted_qc: the weight of row {} is {}, but must be positive and finite",
             bad - weights.begin(), *bad);
    }
}

/// Lemma 5.3, with β from an SVD of diag(ω) Q, which does not square the span of ω.
/// Singular values up to `noise` do not count towards the rank.
template <class T>
auto weighted_factors(const Matrix<T>& matrix, std::span<const RealOf<T>> weights, RealOf<T> noise) {
    const auto [basis, values, right] = Lapack<T>::svd(matrix, {});
    const auto rank =
        std::ranges::count_if(values.values(), [noise](RealOf<T> value) { return value > noise; });
    const Strided<const RealOf<T>, 1> omega(weights.data(), {weights.size()});
    Matrix<T> weighted;
    weighted(i, j) = omega(i) * basis(i, range(j, 0, rank));
    const auto turn = Lapack<T>::svd(weighted, {.spare = unlimited});
    const auto ascending = range(k, rank - 1, -1, -1);
    WeightedQc<Matrix<T>, Matrix<T>, Tensor<RealOf<T>, 1>> result;
    result.beta(k) = turn.values(ascending);
    result.q(i, k) = basis(i, range(j, 0, rank)) * conj(turn.right(ascending, j));
    result.c(k, j) = conj(result.q(i, k)) * matrix(i, j);
    return result;
}

template <class T>
RealOf<T> noise_level(std::span<const T> entries, std::size_t longer_side) {
    return Lapack<T>::norm(entries) * std::numeric_limits<RealOf<T>>::epsilon() *
           std::sqrt(static_cast<RealOf<T>>(16 * longer_side));
}

} // namespace

template <class T>
auto SparseLapack<T>::qr(const SparseMatrix<T>& matrix) -> Qr<Factor, Factor> {
    const Components<T> components(matrix);
    std::vector<Matrix<T>> left;
    std::vector<Matrix<T>> right;
    for (const Matrix<T>& part : components.matrices) {
        auto [orthonormal, triangular] = Lapack<T>::qr(part);
        left.push_back(std::move(orthonormal));
        right.push_back(std::move(triangular));
    }
    return {components.left(left), components.right(right)};
}

template <class T>
auto SparseLapack<T>::svd(const SparseMatrix<T>& matrix, const Truncation& truncation)
    -> Svd<Factor, Values, Factor> {
    const Components<T> components(matrix);
    std::vector<Matrix<T>> left;
    std::vector<Values> values;
    std::vector<std::vector<double>> groups;
    std::vector<Matrix<T>> right;
    for (const Matrix<T>& part : components.matrices) {
        auto factors = Lapack<T>::svd(part, {.spare = unlimited});
        left.push_back(std::move(factors.left));
        groups.emplace_back(factors.values.values().begin(), factors.values.values().end());
        values.push_back(std::move(factors.values));
        right.push_back(std::move(factors.right));
    }
    const std::vector<std::size_t> ranks = kept_ranks(groups, truncation);
    for (std::size_t part = 0; part < ranks.size(); ++part) {
        const auto kept = range(k, 0, ranks[part]);
        left[part](i, k) = left[part](i, kept);
        values[part](k) = values[part](kept);
        right[part](k, j) = right[part](kept, j);
    }
    return {components.left(left), joined_values(values), components.right(right)};
}

template <class T>
auto SparseLapack<T>::sparse_qc(const SparseMatrix<T>& matrix) -> Qc<SparseFactor<RealOf<T>>, Factor> {
    const Pattern& pattern = *matrix.pattern;
    if (!std::isfinite(Lapack<T>::norm(matrix.values))) {
        fail("the input of sparse_qc has an entry that is NaN or infinite");
    }
    const BoxList rows(pattern, 0, matrix.row_modes);
    const auto split = pattern.shape().begin() + static_cast<Size>(matrix.row_modes);
    std::vector<std::size_t> left_shape(pattern.shape().begin(), split);
    std::vector<std::size_t> right_shape(split - 1, pattern.shape().end());
    left_shape.push_back(right_shape.front() = rows.size());
    std::vector<std::size_t> selected;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t mode = 0; mode <= matrix.row_modes; ++mode) {
            selected.push_back(mode < matrix.row_modes ? pattern.begin(rows.sample[row], mode) : row);
        }
    }
    std::vector<std::size_t> positions;
    for (std::size_t piece = 0; piece < pattern.pieces(); ++piece) {
        positions.push_back(rows.of_piece[piece]);
        for (std::size_t mode = matrix.row_modes; mode < pattern.order(); ++mode) {
            positions.push_back(pattern.begin(piece, mode));
        }
    }
    const std::vector<std::size_t> points;
    Tensor<T, 1> values({matrix.values.size()});
    std::ranges::copy(matrix.values, values.data());
    return {{std::make_shared<const Pattern>(std::move(left_shape), std::move(selected), points),
             Values({rows.size()}, 1)},
            {std::make_shared<const Pattern>(std::move(right_shape), std::move(positions), points),
             std::move(values)}};
}

template <class T>
auto SparseLapack<T>::weighted_qc(const SparseMatrix<T>& matrix, std::span<const RealOf<T>> weights)
    -> WeightedQc<Factor, Factor, Values> {
    check_weights(weights);
    const Components<T> components(matrix);
    const auto row_weights = components.row_entries(weights);
    std::vector<Matrix<T>> left;
    std::vector<Matrix<T>> right;
    std::vector<Values> beta;
    for (std::size_t part = 0; part < row_weights.size(); ++part) {
        const Matrix<T>& input = components.matrices[part];
        auto factors = weighted_factors<T>(input, row_weights[part],
                                           noise_level(input.values(), std::ranges::max(input.shape())));
        left.push_back(std::move(factors.q));
        right.push_back(std::move(factors.c));
        beta.push_back(std::move(factors.beta));
    }
    return {components.left(left), components.right(right), joined_values(beta)};
}

template <class T>
auto SparseLapack<T>::weighted_qc(const Tensor<T, 2>& matrix, std::span<const RealOf<T>> weights)
    -> WeightedQc<Tensor<T, 2>, Tensor<T, 2>, Values> {
    check_weights(weights);
    return weighted_factors<T>(matrix, weights,
                               noise_level(matrix.values(), std::ranges::max(matrix.shape())));
}

template struct SparseLapack<float>;
template struct SparseLapack<double>;
template struct SparseLapack<std::complex<float>>;
template struct SparseLapack<std::complex<double>>;

} // namespace eintrain::detail
