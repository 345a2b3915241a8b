// Factorisations, linear systems and norms, checked by their defining equations.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

template <class T>
constexpr double tolerance = 500 * std::numeric_limits<RealOf<T>>::epsilon();

template <class T, std::size_t N>
Tensor<T, 2> as_matrix(const Tensor<T, N>& tensor, std::size_t rows, std::size_t columns) {
    return tabulate([&](int i, int j) { return tensor.data()[i * columns + j]; }, rows, columns);
}

template <class T>
Tensor<T, 2> adjoint(Tensor<T, 2> matrix) {
    if constexpr (Complex<T>) {
        std::ranges::transform(matrix.values(), matrix.data(), [](T value) { return std::conj(value); });
    }
    return transposed(matrix);
}

template <class Values>
auto diagonal(const Values& values) {
    return tabulate([&](int i, int j) { return i == j ? entry(values, i) : 0; }, values.size(),
                    values.size());
}

template <class T>
double from_orthonormal(const Tensor<T, 2>& columns) {
    return distance(matrix_product(adjoint(columns), columns), diagonal(Vector({columns.extent(1)}, 1)));
}

Matrix scaled(Matrix matrix, double factor) {
    std::ranges::for_each(matrix.values(), [factor](double& value) { value *= factor; });
    return matrix;
}

} // namespace

TEMPLATE_TEST_CASE("qr and svd restore their input from orthonormal factors", "", double, float, Wide,
                   std::complex<float>) {
    const auto [nl, ne, nr] = GENERATE(
        values<std::array<std::size_t, 3>>({{2, 3, 4}, {2, 1, 7}, {1, 1, 1}, {9, 7, 20}, {3, 2, 1}}));
    std::mt19937_64 engine(1);
    const auto core = random_tensor<TestType>(engine, nl, ne, nr);
    const auto [Q, R] = qr(core(l, e, r), (l * e) | r);
    const std::size_t inner = std::min(nl * ne, nr);
    REQUIRE(Q.shape() == std::array{nl, ne, inner});
    CHECK(from_orthonormal(as_matrix(Q, nl * ne, inner)) < tolerance<TestType>);
    CHECK(distance(matrix_product(as_matrix(Q, nl * ne, inner), R), as_matrix(core, nl * ne, nr)) <
          tolerance<TestType>);

    const auto [X, S, Y] = svd(core(l, e, r), l | (e * r));
    REQUIRE(Y.shape() == std::array{std::min(nl, ne * nr), ne, nr});
    const auto rows = as_matrix(Y, S.size(), ne * nr);
    CHECK(from_orthonormal(X) < tolerance<TestType>);
    CHECK(from_orthonormal(adjoint(rows)) < tolerance<TestType>);
    CHECK(std::ranges::is_sorted(S.values(), std::greater{}));
    CHECK(distance(matrix_product(matrix_product(X, diagonal(S)), rows), as_matrix(core, nl, ne * nr)) <
          tolerance<TestType>);
}

TEST_CASE("a factorisation takes an expression, and keeps the order of the indices given") {
    std::mt19937_64 engine(2);
    const Matrix A = random_tensor(engine, 2, 5), B = random_tensor(engine, 5, 3);
    const Vector v = random_tensor(engine, 4);
    const auto [Q, R] = qr(A(a, k) * B(k, b) * v(c) + 1, (c * a) | b);
    REQUIRE(Q.shape() == std::array<std::size_t, 3>{4, 2, 3});
    const Matrix AB = matrix_product(A, B);
    CHECK(error_of(
              matrix_product(as_matrix(Q, 8, 3), R),
              [&](int ca, int b) { return entry(AB, ca % 2, b) * entry(v, ca / 2) + 1; }, 8, 3) < 1e-14);
}

TEST_CASE("svd keeps the fewest values that meet the tolerance, at any scale") {
    const double scale = GENERATE(1.0, 1e-200, 1e200);
    CAPTURE(scale);
    // The norm is 13, and dropping values leaves errors of 3 and of 5.
    const Matrix A = scaled(matrix_of({{0, 4, 0}, {0, 0, -12}, {3, 0, 0}}), scale);
    const auto kept = [&](const Truncation& truncation) { return svd(A(i, j), i | j, truncation).values; };
    CHECK(distance(kept({}), vector_of({12 * scale, 4 * scale, 3 * scale})) < 1e-14 * scale);
    CHECK(kept({.tolerance = 2.99 / 13}).size() == 3);
    CHECK(kept({.tolerance = 3.01 / 13}).size() == 2);
    CHECK(kept({.tolerance = 4.99 / 13}).size() == 2);
    CHECK(kept({.tolerance = 5.01 / 13}).size() == 1);
    CHECK(kept({.max_rank = 2}).size() == 2);
    CHECK_THROWS_WITH(kept({.tolerance = -1}), says("tolerance"));
    CHECK_THROWS_WITH(kept({.tolerance = not_a_number}), says("tolerance"));
}

TEST_CASE("deficient, zero and empty matrices factorise") {
    const auto [rows, rank, columns] = GENERATE(values<std::array<std::size_t, 3>>(
        {{9, 2, 7}, {5, 3, 30}, {4, 0, 3}, {0, 0, 3}, {3, 0, 0}, {0, 0, 0}}));
    CAPTURE(rows, rank, columns);
    std::mt19937_64 engine(3);
    const Matrix A = matrix_product(random_tensor(engine, rows, rank), random_tensor(engine, rank, columns));
    const auto [Q, R] = qr(A(i, j), i | j);
    CHECK(from_orthonormal(Q) < 1e-14);
    CHECK(distance(matrix_product(Q, R), A) < 1e-14);
    CHECK((rank > 0 || Q.extent(1) <= 1));
    const auto [X, S, Y] = svd(A(i, j), i | j, {.tolerance = 1e-12});
    CHECK((rank > 0 ? S.size() == rank : S.size() <= 1));
    CHECK(from_orthonormal(X) < 1e-14);
    CHECK(from_orthonormal(transposed(Y)) < 1e-14);
    CHECK(distance(matrix_product(matrix_product(X, diagonal(S)), Y), A) < 1e-13);

    // A solution in the row space is the one of least norm.
    const Matrix least = matrix_product(transposed(A), random_tensor(engine, rows, 2));
    const Matrix b = matrix_product(A, least);
    CHECK(distance(lstsq(A(i, j), i | j, b(i, k)), least) < 1e-11);
}

TEMPLATE_TEST_CASE("eigh, solve and lstsq satisfy their equations", "", double, float, Wide) {
    const int size = GENERATE(0, 1, 3, 30);
    CAPTURE(size);
    std::mt19937_64 engine(4);
    const auto B = random_tensor<TestType>(engine, size + 5, size);
    const auto H = matrix_product(adjoint(B), B);
    const double allowed = 100 * tolerance<TestType>;
    const auto [values, vectors] = eigh(H(i, j), i | j);
    CHECK(std::ranges::is_sorted(values.values()));
    CHECK(from_orthonormal(vectors) < allowed);
    CHECK(distance(matrix_product(H, vectors), matrix_product(vectors, diagonal(values))) < allowed);

    const auto A = random_tensor<TestType>(engine, size, size);
    const auto b = random_tensor<TestType>(engine, size, 2);
    CHECK(distance(matrix_product(A, solve(A(i, j), i | j, b(i, k))), b) < allowed);
    const auto c = random_tensor<TestType>(engine, size + 5, 2);
    CHECK(distance(matrix_product(H, lstsq(B(i, j), i | j, c(i, k))), matrix_product(adjoint(B), c)) <
          allowed);
}

TEST_CASE("scale changes neither factors nor solutions") {
    const double scale = GENERATE(1e-300, 1e-160, 1e160, 1e300);
    CAPTURE(scale);
    const Matrix A = scaled(matrix_of({{2, 1}, {1, 2}}), scale);
    const Vector b = vector_of({4 * scale, 5 * scale});
    const auto [Q, R] = qr(A(i, j), i | j);
    CHECK(from_orthonormal(Q) < 1e-14);
    CHECK(distance(matrix_product(Q, R), A) < 1e-14 * scale);
    CHECK(distance(eigh(A(i, j), i | j).values, vector_of({scale, 3 * scale})) < 1e-14 * scale);
    CHECK(distance(solve(A(i, j), i | j, b(i)), vector_of({1, 2})) < 1e-14);
    CHECK(distance(lstsq(A(i, j), i | j, b(i)), vector_of({1, 2})) < 1e-14);
    CHECK(std::abs(norm(A) / scale - std::sqrt(10)) < 1e-14);
    CHECK(std::abs(norm(b(i)) / scale - std::sqrt(41)) < 1e-14);
    CHECK(distance(Cholesky(A).solve(b), vector_of({1, 2})) < 1e-14);
}

TEST_CASE("unsuitable input is refused with its cause") {
    const Matrix good = matrix_of({{2, 1}, {1, 2}});
    const Vector b = vector_of({1, 1});
    for (const double value : {not_a_number, std::numeric_limits<double>::infinity()}) {
        const Matrix A = matrix_of({{1, 0}, {0, value}});
        const Vector bad = vector_of({1, value});
        CHECK_THROWS_WITH(qr(A(i, j), i | j), says("NaN"));
        CHECK_THROWS_WITH(svd(A(i, j), i | j), says("NaN"));
        CHECK_THROWS_WITH(eigh(A(i, j), i | j), says("NaN"));
        CHECK_THROWS_WITH(solve(A(i, j), i | j, b(i)), says("NaN"));
        CHECK_THROWS_WITH(solve(good(i, j), i | j, bad(i)), says("NaN"));
        CHECK_THROWS_WITH(lstsq(A(i, j), i | j, b(i)), says("NaN"));
        CHECK_THROWS_WITH(lstsq(good(i, j), i | j, bad(i)), says("NaN"));
        CHECK_FALSE(Cholesky(A).definite());
    }
    const Matrix wide({2, 3}, 1), singular = matrix_of({{1, 2}, {3, 6}});
    const Vector three({3});
    CHECK_THROWS_WITH(eigh(wide(i, j), i | j), says("square"));
    CHECK_THROWS_WITH(eigh(singular(i, j), i | j), says("Hermitian"));
    CHECK_THROWS_WITH(solve(wide(i, j), i | j, b(i)), says("square"));
    CHECK_THROWS_WITH(solve(singular(i, j), i | j, b(i)), says("singular"));
    CHECK_THROWS_WITH(solve(good(i, j), i | j, three(i)), says("index i"));
}

TEST_CASE("norm runs over the open indices") {
    const Matrix A = matrix_of({{1, 2}, {3, 4}});
    const Vector x = vector_of({1, 1}), b = vector_of({0, 3});
    CHECK(std::abs(norm(A(i, j) * x(j) - b(i)) - 5) < 1e-14);
    CHECK(std::abs(norm(i, A(i, i)) - std::sqrt(17)) < 1e-14);
    CHECK(std::abs(norm(Tensor<Wide, 1>({4}, Wide(3, 4))) - 10) < 1e-14);
    CHECK(std::abs(norm(Tensor<float, 1>({4}, 1e30F)) / 2e30 - 1) < 1e-6);
    CHECK(norm(Vector({0})) == 0);
    CHECK(norm(Vector({3})) == 0);
    CHECK(std::isnan(norm(vector_of({0, not_a_number}))));
}

TEST_CASE("Cholesky solves, inverts and whitens") {
    const int size = GENERATE(0, 1, 3, 70);
    std::mt19937_64 engine(5);
    // L has a positive diagonal, so it is the factor.
    const Matrix noise = random_tensor(engine, size, size), X = random_tensor(engine, 4, size);
    const Matrix L = tabulate(
        [&](int i, int j) { return i == j ? 2.0 + i : (i > j ? entry(noise, i, j) : 0); }, size, size);
    const Matrix A = matrix_product(L, transposed(L));
    const Cholesky factor(
        tabulate([&](int i, int j) { return entry(A, i, j) - (i == j ? 9 : 0); }, size, size),
        Vector({A.extent(0)}, 9));
    REQUIRE(factor.definite());
    CHECK(distance(factor.solve_rows(matrix_product(X, A)), X) < 1e-12);
    CHECK(distance(factor.whiten_rows(matrix_product(X, transposed(L))), X) < 1e-12);
    const Matrix inverse = factor.inverse();
    CHECK(distance(matrix_product(inverse, A), diagonal(Vector({A.extent(0)}, 1))) < 1e-12);
    CHECK(error_of(
              factor.inverse_diagonal(), [&](int i) { return entry(inverse, i, i); }, size) < 1e-14);
    CHECK(std::abs(factor.log_determinant() - 2 * std::lgamma(size + 2)) < 1e-10);
    CHECK_THROWS_WITH(factor.solve(Vector({A.extent(0) + 1})), says("right-hand side"));
}

TEST_CASE("Cholesky reports a matrix that is not definite") {
    CHECK(std::abs(Cholesky(matrix_of({{4, 2}, {2, 4}})).least_pivot() - 0.75) < 1e-15);
    for (const Matrix& A : {matrix_of({{1, 2}, {2, 1}}), matrix_of({{1, 1}, {1, 1}}), Matrix({2, 2})}) {
        CHECK_FALSE(Cholesky(A).definite());
        CHECK_THROWS_WITH(Cholesky(A).inverse(), says("not positive definite"));
    }
    CHECK_THROWS_AS(Cholesky(Matrix({2, 3})), Error);
    CHECK_THROWS_AS(Cholesky(Matrix({2, 2}), Vector({3})), Error);
}

TEMPLATE_TEST_CASE("the triangular factor and the leading basis are those of qr and svd", "", double,
                   std::complex<double>) {
    std::mt19937_64 engine(3);
    const auto [rows, columns] =
        GENERATE(std::pair{60, 12}, std::pair{9, 30}, std::pair{12, 12}, std::pair{1, 1});
    const double decay = GENERATE(0.9, 0.3, 0.03);
    const auto [U, S, V] = svd(random_tensor<TestType>(engine, rows, columns)(i, j), i | j);
    const auto values = tabulate([&](int place) { return std::pow(decay, place); }, S.size());
    Tensor<TestType, 2> A;
    A(i, j) = U(i, k) * values(k) * V(k, j);

    CHECK(distance(triangular_factor(A(i, j), i | j), qr(A(i, j), i | j).r) < 1e-8);
    const auto lengths =
        svd(triangular_factor(A(i, j), i | j, {1e-7})(k, j), k | j, {.spare = unlimited}).values;
    CHECK(norm(k, (lengths(k) - values(k)) / (values(k) + 1e-8)) < 1e-6);

    for (const Truncation& truncation : {Truncation{1e-2}, {1e-10}, {.max_rank = 7}, {1e-3, 2}}) {
        const auto basis = leading_basis(A(i, j), i | j, truncation);
        const std::size_t rank = svd(A(i, j), i | j, truncation).values.size();
        REQUIRE(basis.extent(1) == rank);
        CHECK(norm(conj(basis(i, k)) * basis(i, m) - delta(k, m)) < 1e-14);
        const double best = norm(values(range(k, rank, values.size())));
        CHECK(norm(A(i, j) - basis(i, k) * conj(basis(m, k)) * A(m, j)) < 1.0001 * best + 1e-14);
    }
    CHECK_THROWS_WITH(triangular_factor(A(i, j), i | j, {-1}), says("distortion"));
}

TEST_CASE("sides that LAPACK cannot take are refused before the matrix is formed") {
    const Tensor<double, 1> side({27000}, 1.0), longer({40000}, 1.0);
    CHECK_THROWS_WITH(svd(side(i) * longer(j), i | j), says("at most 23000, not 27000 × 40000"));
    CHECK_THROWS_WITH(eigh(longer(i) * longer(j), i | j), says("at most 32000, not 40000"));
    CHECK_NOTHROW(detail::Lapack<double>::check_eigh(16384, 16384));
}
