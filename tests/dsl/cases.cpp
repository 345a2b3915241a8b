// The kinds of fault that users of similar libraries have hit, each with its right value.
#include "loops.hpp"

#include EINTRAIN_XMANIPULATION
#include EINTRAIN_XVIEW

#include <thread>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("a target that is also an operand acts as a copy") {
    const Matrix start = matrix_of({{1, 2}, {3, 4}});
    const Matrix B = matrix_of({{5, 6}, {7, 8}});
    Matrix A = start;
    A(i, j) = A(i, k) * B(k, j);
    CHECK(distance(A, matrix_of({{19, 22}, {43, 50}})) == 0);
    A = start;
    A(i, j) = A(j, i) + A(i, j);
    CHECK(distance(A, matrix_of({{2, 5}, {5, 8}})) == 0);
    A = start;
    A(i, j) = A(i, j) + A(j, i);
    CHECK(distance(A, matrix_of({{2, 5}, {5, 8}})) == 0);
}

TEST_CASE("an assignment between equal types copies the data") {
    Matrix A;
    Matrix B = matrix_of({{1, 2}, {3, 4}});
    static_assert(std::is_same_v<decltype(A(i, j)), decltype(B(i, j))>);
    A(i, j) = B(i, j);
    entry(B, 0, 0) = 9;
    CHECK(distance(A, matrix_of({{1, 2}, {3, 4}})) == 0);

    xt::xtensor<double, 1> to{0, 0};
    xt::xtensor<double, 1> from{1, 2};
    view(to)(i) = view(from)(i);
    CHECK((to(0) == 1 && to(1) == 2));
}

TEST_CASE("an expression outlives the temporaries it was made from") {
    const Matrix A = matrix_of({{1, 2}, {3, 4}});
    const Matrix B = matrix_of({{1, 1}, {1, 1}});
    const auto kept = matrix_of({{0, 1}, {1, 0}})(i, k) * A(k, j);
    const auto returned = [&] { return 2 * (A(i, j) - B(i, j)); }();
    Matrix C({2, 2}, 7); // would take over a block that had been freed
    C(i, j) = kept;
    CHECK(distance(C, matrix_of({{3, 4}, {1, 2}})) == 0);
    C(i, j) = returned;
    CHECK(distance(C, matrix_of({{0, 2}, {4, 6}})) == 0);
}

TEST_CASE("an index is summed within its term, and only sum opens a scope") {
    const Vector a = vector_of({1, 2});
    const Vector b = vector_of({1, 1});
    CHECK(double(a(i) * a(i) + 1) == 6);
    CHECK(double((a(i) * a(i)) * (b(i) * b(i))) == 5);
    CHECK(double(sum(i, a(i) * a(i)) * sum(i, b(i) * b(i))) == 10);
    const auto squares = a(i) * a(i);
    CHECK(double(squares * squares) == 17);
}

TEST_CASE("a squared residual does not cancel") {
    const int count = GENERATE(3, 1000);
    std::mt19937_64 engine(1);
    const Vector u = random_tensor(engine, count);
    const Vector v = tabulate([&](int n) { return entry(u, n) * (1 + 1e-12); }, count);
    const double squared = total(count, [&](int n) { return entry(u, n) * entry(u, n); });
    const double residual = (u(n) - v(n)) * (u(n) - v(n));
    CHECK(std::abs(residual / squared - 1e-24) < 1e-26);
}

TEST_CASE("a repeated index is a diagonal or a trace") {
    Matrix A = matrix_of({{1, 2}, {3, 4}});
    Vector d;
    d(i) = A(i, i);
    CHECK(distance(d, vector_of({1, 4})) == 0);
    CHECK(double(A(i, i)) == 5);
    A(i, i) = 10 * d(i);
    CHECK(distance(A, matrix_of({{10, 2}, {3, 40}})) == 0);
}

TEST_CASE("an outer product takes every order of the result") {
    const int scale = GENERATE(1, 9);
    const int na = 2 * scale, nb = 3 * scale, nc = 4 * scale;
    std::mt19937_64 engine(2);
    const Matrix A = random_tensor(engine, na, nc);
    const Vector v = random_tensor(engine, nb);
    const auto value = [&](int a, int b, int c) { return entry(A, a, c) * entry(v, b); };
    Tensor<double, 3> T;
    T(a, b, c) = A(a, c) * v(b);
    CHECK(error_of(T, value, na, nb, nc) == 0);
    T(a, c, b) = A(a, c) * v(b);
    CHECK(error_of(
              T, [&](int a, int c, int b) { return value(a, b, c); }, na, nc, nb) == 0);
    T(b, a, c) = A(a, c) * v(b);
    CHECK(error_of(
              T, [&](int b, int a, int c) { return value(a, b, c); }, nb, na, nc) == 0);
    T(b, c, a) = A(a, c) * v(b);
    CHECK(error_of(
              T, [&](int b, int c, int a) { return value(a, b, c); }, nb, nc, na) == 0);
    T(c, a, b) = A(a, c) * v(b);
    CHECK(error_of(
              T, [&](int c, int a, int b) { return value(a, b, c); }, nc, na, nb) == 0);
    T(c, b, a) = A(a, c) * v(b);
    CHECK(error_of(
              T, [&](int c, int b, int a) { return value(a, b, c); }, nc, nb, na) == 0);
}

TEST_CASE("four operands take every order") {
    const int scale = GENERATE(1, 11);
    std::mt19937_64 engine(3);
    const Matrix A = random_tensor(engine, 2 * scale, 3 * scale);
    const Matrix B = random_tensor(engine, 3 * scale, scale + 1);
    const Matrix C = random_tensor(engine, scale + 1, 2 * scale);
    const Matrix D = random_tensor(engine, 2 * scale, 3 * scale);
    const Matrix expected = matrix_product(matrix_product(A, B), matrix_product(C, D));
    const auto check = [&](auto first, auto second, auto third, auto fourth) {
        Matrix R;
        R(a, e) = first * second * third * fourth;
        CHECK(distance(R, expected) < 1e-11);
    };
    const auto permute_the_rest = [&](auto first, auto x, auto y, auto z) {
        check(first, x, y, z);
        check(first, x, z, y);
        check(first, y, x, z);
        check(first, y, z, x);
        check(first, z, x, y);
        check(first, z, y, x);
    };
    permute_the_rest(A(a, b), B(b, c), C(c, d), D(d, e));
    permute_the_rest(B(b, c), A(a, b), C(c, d), D(d, e));
    permute_the_rest(C(c, d), A(a, b), B(b, c), D(d, e));
    permute_the_rest(D(d, e), A(a, b), B(b, c), C(c, d));
}

TEST_CASE("extent 1 does not broadcast") {
    const Matrix A({2, 1});
    const Matrix B({3, 2});
    Matrix C;
    CHECK_THROWS_AS(C(i, j) = A(i, k) * B(k, j), Error);
    CHECK_THROWS_WITH(C(i, j) = A(i, k) * B(k, j),
                      says("index k") && says("1 in A(i,k)") && says("3 in B(k,j)"));
}

TEST_CASE("an empty sum overwrites NaN with zeros") {
    const std::size_t rows = GENERATE(2, 200);
    const Matrix A({rows, 0});
    const Matrix B({0, 3});
    Matrix C({rows, 3}, not_a_number);
    C(i, j) = A(i, k) * B(k, j);
    CHECK(distance(C, Matrix({rows, 3})) == 0);
}

TEST_CASE("views may be reversed, a column, or const") {
    const Vector u = vector_of({1, 2, 3});
    const xt::xtensor<double, 1> v{4, 5, 6};
    CHECK(double(u(i) * view(v)(i)) == 32);
    CHECK(double(u(i) * view(xt::flip(v, 0))(i)) == 28);
    CHECK(double(u(i) * view(xt::view(v, xt::range(xt::placeholders::_, xt::placeholders::_, -1)))(i)) == 28);
    Matrix A({3, 3}, 7);
    view(xt::view(A.array(), xt::all(), 1))(i) = u(i);
    CHECK(distance(A, matrix_of({{7, 1, 7}, {7, 2, 7}, {7, 3, 7}})) == 0);
}

TEST_CASE("conj works on either factor, and neither it nor a real operand is copied") {
    const Tensor<Wide, 1> x({1}, Wide(0, 1));
    CHECK(Wide(x(i) * conj(x(i))) == Wide(1));
    CHECK(Wide(conj(x(i)) * x(i)) == Wide(1));

    const Tensor<Wide, 1> z({50000}, Wide(0, 1));
    const Vector u({50000}, 2);
    CHECK(Wide(conj(z(i)) * z(i)) == Wide(50000));
    CHECK(Wide(u(i) * z(i)) == Wide(0, 100000));
    CHECK(explain(conj(z(i)) * z(i)).temporary_bytes < 1000);
    CHECK(explain(u(i) * z(i)).temporary_bytes < 1000);
}

TEST_CASE("a large static outer product is not unrolled") {
    const FixedTensor<double, 100> u = tabulate([](int i) { return i + 1.0; }, 100).array();
    const FixedTensor<double, 50> v = tabulate([](int j) { return j - 7.0; }, 50).array();
    FixedTensor<double, 100, 50> T;
    T(i, j) = u(i) * v(j);
    CHECK(error_of(
              T, [](int i, int j) { return (i + 1.0) * (j - 7.0); }, 100, 50) == 0);
}

TEST_CASE("two threads get the same values") {
    const int size = GENERATE(2, 40);
    std::mt19937_64 engine(4);
    const Matrix start = random_tensor(engine, size, size);
    const Matrix B = random_tensor(engine, size, size);
    const auto work = [&](Matrix& A) {
        for (int round = 0; round < 50; ++round) {
            A = start;
            A(i, j) = A(i, k) * B(k, j);
            A(i, j) = A(j, i) + A(i, j);
        }
    };
    Matrix alone, first, second;
    work(alone);
    std::thread other([&] { work(first); });
    work(second);
    other.join();
    CHECK(distance(first, alone) == 0);
    CHECK(distance(second, alone) == 0);
}
