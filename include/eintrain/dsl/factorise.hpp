// Factorisations, linear systems and norms of any expression.
// Results have the row indices first and the column indices last, in the order given. The factors of a
// sparse expression are stored as it is, and computed for each independent group of rows and columns.
#pragma once

#include <eintrain/dsl/unfold.hpp>

#include <limits>
#include <optional>

namespace eintrain {

/// For a limit that does not apply.
inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// How many singular values to keep. At least one stays, unless the input is empty.
/// The defaults are part of the type, so that naming one field of a nested option leaves the others as they
/// were.
template <class Defaults>
struct TruncationWith {
    double tolerance = Defaults::tolerance; ///< the largest relative error, in the Frobenius norm
    std::size_t max_rank = Defaults::max_rank;
    // These two hold for each independent group of a sparse input. A dense input is one group.
    std::size_t spare = Defaults::spare; ///< how many values to keep beyond those that the tolerance needs
    std::size_t max_group = unlimited;

    template <class Other>
    operator TruncationWith<Other>() const {
        return {tolerance, max_rank, spare, max_group};
    }
};

/// The defaults that lose nothing.
struct ExactTruncation {
    static constexpr double tolerance = 0;
    static constexpr std::size_t max_rank = unlimited;
    static constexpr std::size_t spare = 0;
};
using Truncation = TruncationWith<ExactTruncation>;

/// For `triangular_factor`.
struct TriangularOptions {
    /// How far ‖R x‖ / ‖A x‖ may be from 1. From about 1e-10 on, a well-conditioned A takes a faster way.
    double distortion = 0;
};

/// For `lstsq`.
struct LstsqOptions {
    /// Singular values below this part of the largest count as 0. By default, ε times the longer side.
    std::optional<double> tolerance;
};

/// input = q(rows…, k) r(k, columns…)
template <class Q, class R>
struct Qr {
    Q q;
    R r;
};

/// input = q(rows…, k) c(k, columns…)
template <class Q, class C>
struct Qc {
    Q q;
    C c;
};

/// The same, with qᵀ diag(ω²) q = diag(β²).
template <class Q, class C, class Beta>
struct WeightedQc {
    Q q;
    C c;
    Beta beta;
};

/// input ≈ left(rows…, k) values(k) right(k, columns…)
template <class Left, class Values, class Right>
struct Svd {
    Left left;
    Values values;
    Right right;
};

/// input = vectors(rows…, k) values(k) conj(vectors(columns…, k))
template <class Values, class Vectors>
struct Eigh {
    Values values;
    Vectors vectors;
};

namespace detail {

/// How many singular values a truncation keeps of each group. Those of a group come largest first.
std::vector<std::size_t> kept_ranks(const std::vector<std::vector<double>>& groups,
                                    const Truncation& truncation);

/// The bridge to LAPACK. Each function throws if its input is not finite.
template <class T>
struct Lapack {
    using Matrix = Tensor<T, 2>;
    using Values = Tensor<RealOf<T>, 1>;

    static Qr<Matrix, Matrix> qr(const Matrix& matrix);
    static Matrix triangular_factor(const Matrix& matrix, const TriangularOptions& options);
    static Svd<Matrix, Values, Matrix> svd(Matrix matrix, const Truncation& truncation);
    static Matrix leading_basis(Matrix matrix, const Truncation& truncation);
    static Eigh<Values, Matrix> eigh(const Matrix& matrix);
    static Matrix solve(const Matrix& matrix, const Matrix& right_sides);
    static Matrix lstsq(const Matrix& matrix, const Matrix& right_sides, const LstsqOptions& options);
    static RealOf<T> norm(std::span<const T> entries);

    /// These throw for sides that LAPACK cannot take.
    static void check_svd(std::size_t rows, std::size_t columns);
    static void check_eigh(std::size_t rows, std::size_t columns);
};

template <class T>
struct SparseLapack {
    using Factor = SparseFactor<T>;
    using Values = Tensor<RealOf<T>, 1>;
    using Weights = std::span<const RealOf<T>>;

    static Qr<Factor, Factor> qr(const SparseMatrix<T>& matrix);
    static Svd<Factor, Values, Factor> svd(const SparseMatrix<T>& matrix, const Truncation& truncation);
    static Qc<SparseFactor<RealOf<T>>, Factor> sparse_qc(const SparseMatrix<T>& matrix);
    static WeightedQc<Factor, Factor, Values> weighted_qc(const SparseMatrix<T>& matrix, Weights weights);
    static WeightedQc<Tensor<T, 2>, Tensor<T, 2>, Values> weighted_qc(const Tensor<T, 2>& matrix,
                                                                      Weights weights);
};

template <class X>
using LapackFor = std::conditional_t<X::storage == Storage::dense, Lapack<typename X::value_type>,
                                     SparseLapack<typename X::value_type>>;

extern template struct Lapack<float>;
extern template struct Lapack<double>;
extern template struct Lapack<std::complex<float>>;
extern template struct Lapack<std::complex<double>>;

/// The indices of b that are neither rows nor summed count its right-hand sides.
template <class Rows, class Columns, class A, class B>
auto solve_with(const A& matrix, const B& right_side, const auto& solver) {
    constexpr ScalarKind kind = A::scalar | B::scalar;
    using T = ScalarType<kind.precision, kind.complex>;
    using RowTags = TagsFor<Rows, A>;
    const auto a = unfold<T>(RowTags{}, TagsFor<Columns, A>{}, matrix);
    const auto b = unfold<T>(RowTags{}, OpenTags<B, RowTags>{}, right_side);
    for (std::size_t mode = 0; mode < RowTags::size; ++mode) {
        if (a.rows[mode] != b.rows[mode]) {
            fail("index {} has extent {} in the matrix but {} in the right-hand side",
                 name_at(RowTags{}, mode), a.rows[mode], b.rows[mode]);
        }
    }
    return reshaped(solver(Lapack<T>{}, a.matrix, b.matrix), a.joined_shape(a.columns, b.columns));
}

} // namespace detail

/// `auto [Q, R] = qr(core(l, e, r), (l * e) | r)`. Q has orthonormal columns, as many as the shorter side
/// has entries, and R a diagonal that is not negative. For a zero input the inner size is 1.
template <Expression X, class Rows, class Columns>
auto qr(const X& expression, Split<Rows, Columns> split) {
    const auto input = detail::unfold_as<X::storage>(expression, split);
    auto [q, r] = detail::LapackFor<X>::qr(input.matrix);
    return Qr<decltype(input.fold_rows(q)), decltype(input.fold_columns(r))>{
        input.fold_rows(std::move(q)), input.fold_columns(std::move(r))};
}

/// The R of `qr` alone, dense, at half the cost or less.
template <Expression X, class Rows, class Columns>
auto triangular_factor(const X& expression, Split<Rows, Columns> split,
                       const TriangularOptions& options = {}) {
    const auto input = detail::unfold_as<Storage::dense>(expression, split);
    return input.fold_columns(
        detail::Lapack<typename X::value_type>::triangular_factor(input.matrix, options));
}

/// `auto [X, S, Y] = svd(core(l, e, r), l | (e * r), {.tolerance = 1e-8})` keeps the fewest singular
/// values, largest first, that the truncation allows.
template <Expression X, class Rows, class Columns>
auto svd(const X& expression, Split<Rows, Columns> split, const Truncation& truncation = {}) {
    auto input =
        detail::unfold_as<X::storage>(expression, split, detail::Lapack<typename X::value_type>::check_svd);
    auto [left, values, right] = detail::LapackFor<X>::svd(std::move(input.matrix), truncation);
    return Svd<decltype(input.fold_rows(left)), decltype(values), decltype(input.fold_columns(right))>{
        input.fold_rows(std::move(left)), std::move(values), input.fold_columns(std::move(right))};
}

/// An orthonormal basis (rows…, k), dense, of the span of the X that `svd` would give. It is faster where
/// the truncation is coarse.
template <Expression X, class Rows, class Columns>
auto leading_basis(const X& expression, Split<Rows, Columns> split, const Truncation& truncation) {
    auto input = detail::unfold_as<Storage::dense>(expression, split);
    return input.fold_rows(
        detail::Lapack<typename X::value_type>::leading_basis(std::move(input.matrix), truncation));
}

/// `auto [P, C] = sparse_qc(core(l, e, r), (l * e) | r)` (paper W, Def. 4.6). The `Selection` P picks
/// exactly the rows that are not zero, and the `CooTensor` C holds them.
template <Expression X, class Rows, class Columns>
auto sparse_qc(const X& expression, Split<Rows, Columns> split) {
    const auto input = detail::unfold_as<Storage::points>(expression, split);
    auto [q, c] = detail::SparseLapack<typename X::value_type>::sparse_qc(input.matrix);
    auto selection = input.template fold_rows<Storage::selection>(std::move(q));
    return Qc<decltype(selection), decltype(input.fold_columns(c))>{std::move(selection),
                                                                    input.fold_columns(std::move(c))};
}

/// `auto [W, D, beta] = weighted_qc(core(l, e, r), (l * e) | r, before(l) * omega(e))` (paper W, Lemma 5.3).
/// W has orthonormal columns, as many as the numerical rank, and Wᵀ diag(ω²) W = diag(β²).
template <Expression X, class Rows, class Columns, Expression Weight>
auto weighted_qc(const X& expression, Split<Rows, Columns> split, const Weight& weight) {
    using T = typename X::value_type;
    const auto input = detail::unfold_as<X::storage>(expression, split);
    // `+=` takes the extents from the target, so the weight may be constant along a row index.
    Tensor<RealOf<T>, detail::TagsFor<Rows, X>::size> omega(input.rows);
    [&]<class... Tags>(detail::TypeList<Tags...>) {
        omega(Index<Tags>{}...) += weight;
    }(detail::TagsFor<Rows, X>{});
    auto [q, c, beta] = detail::SparseLapack<T>::weighted_qc(input.matrix, omega.values());
    return WeightedQc<decltype(input.fold_rows(q)), decltype(input.fold_columns(c)), decltype(beta)>{
        input.fold_rows(std::move(q)), input.fold_columns(std::move(c)), std::move(beta)};
}

/// `auto [values, vectors] = eigh(H(i, j), i | j)`, ascending. Throws unless the input is Hermitian.
template <Expression X, class Rows, class Columns>
auto eigh(const X& expression, Split<Rows, Columns> split) {
    const auto input = detail::unfold_as<Storage::dense>(expression, split,
                                                         detail::Lapack<typename X::value_type>::check_eigh);
    auto [values, vectors] = detail::Lapack<typename X::value_type>::eigh(input.matrix);
    return Eigh<decltype(values), decltype(input.fold_rows(vectors))>{std::move(values),
                                                                      input.fold_rows(std::move(vectors))};
}

/// `auto x = solve(A(i, j), i | j, b(i))` gives x(j); with `b(i, k)` it gives x(j, k).
/// Throws if the matrix is not square, or singular to working precision.
template <Expression A, class Rows, class Columns, Expression B>
auto solve(const A& matrix, Split<Rows, Columns> /*split*/, const B& right_side) {
    return detail::solve_with<Rows, Columns>(
        matrix, right_side, [](auto lapack, const auto& a, const auto& b) { return lapack.solve(a, b); });
}

/// As `solve`, for any matrix: the least-squares solution of least norm.
template <Expression A, class Rows, class Columns, Expression B>
auto lstsq(const A& matrix, Split<Rows, Columns> /*split*/, const B& right_side,
           const LstsqOptions& options = {}) {
    return detail::solve_with<Rows, Columns>(
        matrix, right_side,
        [&](auto lapack, const auto& a, const auto& b) { return lapack.lstsq(a, b, options); });
}

/// The Frobenius norm over the given indices, without overflow or underflow.
template <IndexGroup Group, Expression X>
auto norm(Group /*indices*/, const X& expression) {
    using T = typename X::value_type;
    return detail::Lapack<T>::norm(
        detail::evaluate_as<T, X::storage>(detail::TagsFor<Group, X>{}, expression).values());
}

/// The Frobenius norm over the indices that occur once in a term: `norm(A(i, j) * x(j) - b(i))`.
template <Expression X>
auto norm(const X& expression) {
    return norm(decltype(detail::product_of(detail::OpenTags<X>{})){}, expression);
}

/// The Frobenius norm of a whole tensor.
template <Operand X>
    requires requires(const X& tensor) { tensor.values(); }
auto norm(const X& tensor) {
    return detail::Lapack<typename X::value_type>::norm(tensor.values());
}

} // namespace eintrain
