// The arithmetic of the notation against plain loops: assignments, scopes, deltas and functions.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE_METHOD(Shapes, "a product is assigned, added and subtracted") {
    CAPTURE(extents);
    const Matrix A = random(ni, nk), B = random(nk, nj), start = random(ni, nj);
    const Matrix AB = matrix_product(A, B);
    Matrix C(start.shape(), not_a_number);
    C(i, j) = A(i, k) * B(k, j);
    CHECK(distance(C, AB) < 1e-12);
    C = start;
    C(i, j) += A(i, k) * B(k, j);
    CHECK(error_of(
              C, [&](int i, int j) { return entry(start, i, j) + entry(AB, i, j); }, ni, nj) < 1e-12);
    C(i, j) -= -A(i, k) * 2 * -B(k, j) / 4;
    CHECK(error_of(
              C, [&](int i, int j) { return entry(start, i, j) + entry(AB, i, j) / 2; }, ni, nj) < 1e-12);
}

TEST_CASE_METHOD(Shapes, "terms add up, and one that lacks a kept index is constant along it") {
    CAPTURE(extents);
    const Matrix B = random(nj, ni);
    const Vector U = random(ni), V = random(nj), W = random(nk);
    Matrix A(transposed(B).shape(), not_a_number);
    view(A.array())(i, j) = 3;
    A(i, j) += 2.0 * B(j, i) - U(i) * V(j);
    CHECK(error_of(
              A, [&](int i, int j) { return 3 + 2 * entry(B, j, i) - entry(U, i) * entry(V, j); }, ni, nj) <
          1e-14);
    const double square = total(nk, [&](int k) { return entry(W, k) * entry(W, k); });
    A(i, j) = 1 - U(i) + V(j) - W(k) * W(k);
    CHECK(error_of(
              A, [&](int i, int j) { return 1 - entry(U, i) + entry(V, j) - square; }, ni, nj) < 1e-12);
}

TEST_CASE_METHOD(Shapes, "an index may occur many times, and be both shared and kept") {
    CAPTURE(extents);
    const Matrix left = random(ni, nj), phi = random(nk, nj);
    const Tensor<double, 3> core = random(ni, nk, 3);
    Matrix next;
    next(r, n) = left(l, n) * phi(e, n) * core(l, e, r);
    const auto expected = [&](int r, int n) {
        return total(ni, [&](int l) {
            return total(nk,
                         [&](int e) { return entry(left, l, n) * entry(phi, e, n) * entry(core, l, e, r); });
        });
    };
    CHECK(error_of(next, expected, 3, nj) < 1e-12);
    const Vector u = random(nj);
    CHECK(std::abs(double(u(n) * u(n) * u(n)) - total(nj, [&](int n) { return std::pow(entry(u, n), 3); })) <
          1e-12);
}

TEST_CASE_METHOD(Shapes, "terms sum one letter over different extents, and the index of sum is private") {
    CAPTURE(extents);
    const Vector u = random(ni), v = random(nj);
    const Matrix A = random(ni, nj);
    const double uu = total(ni, [&](int i) { return entry(u, i) * entry(u, i); });
    const double vv = total(nj, [&](int j) { return entry(v, j) * entry(v, j); });
    const double v1 = total(nj, [&](int j) { return entry(v, j); });
    CHECK(std::abs(double(u(i) * u(i) - v(i) * v(i)) - (uu - vv)) < 1e-11);
    CHECK(std::abs(double(sum(j, v(j) + 1)) - (v1 + nj)) < 1e-11);
    Vector y;
    y(i) = u(i) * sum(i, v(i));
    CHECK(error_of(
              y, [&](int i) { return entry(u, i) * v1; }, ni) < 1e-12);
    y(i) = sum(j, A(i, j) + u(i));
    CHECK(error_of(
              y, [&](int i) { return total(nj, [&](int j) { return entry(A, i, j) + entry(u, i); }); }, ni) <
          1e-11);
    const double all = total(A.size(), [&](int k) { return A.data()[k]; });
    CHECK(std::abs(double(sum(i * j, A(i, j))) - all) < 1e-11);
}

TEST_CASE_METHOD(Shapes, "a bracket is one factor, which sums the indices that occur only in it") {
    CAPTURE(extents);
    const Matrix A = random(ni, nj), B = random(ni, nk);
    const Vector x = random(nj), b = random(ni);
    const Vector residual = tabulate(
        [&](int i) { return total(nj, [&](int j) { return entry(A, i, j) * entry(x, j); }) - entry(b, i); },
        ni);
    Vector y;
    y(k) = B(i, k) * (A(i, j) * x(j) - b(i) + 2);
    CHECK(error_of(
              y,
              [&](int k) {
                  return total(ni, [&](int i) { return entry(B, i, k) * (entry(residual, i) + 2); });
              },
              nk) < 1e-11);
    y(i) = b(i) - (A(i, j) * x(j) - b(i)) * (1 - (b(i) - 3));
    CHECK(error_of(
              y, [&](int i) { return entry(b, i) - entry(residual, i) * (4 - entry(b, i)); }, ni) < 1e-11);
}

TEST_CASE_METHOD(Shapes, "a delta renames an index, and diag makes a vector a matrix") {
    CAPTURE(extents);
    const Matrix A = random(ni, nj), S = random(ni, ni);
    const Vector s = random(nj);
    Matrix C;
    C(i, k) = A(i, j) * delta(j, k);
    CHECK(distance(C, A) == 0);
    C(i, k) = A(i, j) * diag(s)(j, k);
    CHECK(error_of(
              C, [&](int i, int k) { return entry(A, i, k) * entry(s, k); }, ni, nj) == 0);
    C(i, j) = diag(Vector(s))(i, j);
    CHECK(error_of(
              C, [&](int i, int j) { return i == j ? entry(s, i) : 0.0; }, nj, nj) == 0);
    C(i, j) = delta(i, j, nk);
    CHECK(error_of(
              C, [](int i, int j) { return i == j ? 1.0 : 0.0; }, nk, nk) == 0);
    C(i, j) = S(i, j) - 2 * delta(i, j);
    CHECK(error_of(
              C, [&](int i, int j) { return entry(S, i, j) - (i == j ? 2 : 0); }, ni, ni) == 0);
    CHECK(std::abs(double(S(i, j) * delta(i, j)) - total(ni, [&](int i) { return entry(S, i, i); })) < 1e-12);
    CHECK(double(delta(i, j, nk) * delta(j, i)) == nk);
}

TEST_CASE_METHOD(Shapes, "functions and divisors apply to whole factors") {
    CAPTURE(extents);
    const Matrix A = random(ni, nj);
    const Vector x = random(nj), b = random(ni);
    const auto Ax = [&](int i) { return total(nj, [&](int j) { return entry(A, i, j) * entry(x, j); }); };
    Vector y;
    y(i) = tanh(A(i, j) * x(j) + b(i));
    CHECK(error_of(
              y, [&](int i) { return std::tanh(Ax(i) + entry(b, i)); }, ni) < 1e-12);
    y(i) = exp(A(i, j)) * x(j);
    CHECK(error_of(
              y,
              [&](int i) { return total(nj, [&](int j) { return std::exp(entry(A, i, j)) * entry(x, j); }); },
              ni) < 1e-12);
    y(i) = b(i) / (1 + A(i, j) * A(i, j));
    CHECK(error_of(
              y,
              [&](int i) {
                  return entry(b, i) / (1 + total(nj, [&](int j) { return std::pow(entry(A, i, j), 2); }));
              },
              ni) < 1e-14);
    y(i) = A(i, j) / exp(x(j));
    CHECK(error_of(
              y,
              [&](int i) { return total(nj, [&](int j) { return entry(A, i, j) / std::exp(entry(x, j)); }); },
              ni) < 1e-12);
    const double floor = 0.25;
    y(i) = map([floor](double value) { return std::max(value, floor); }, A(i, j) * x(j));
    CHECK(error_of(
              y, [&](int i) { return std::max(Ax(i), floor); }, ni) < 1e-12);
    y(i) = sin(b(i)) + 2 * cos(b(i)) - tan(b(i)) * log(1 + sqrt(abs(b(i)))) + pow(b(i), 3);
    const auto expected = [&](int i) {
        const double v = entry(b, i);
        return std::sin(v) + 2 * std::cos(v) - std::tan(v) * std::log(1 + std::sqrt(std::abs(v))) + v * v * v;
    };
    CHECK(error_of(y, expected, ni) < 1e-14);
}

TEST_CASE_METHOD(Shapes, "complex operands are conjugated, and mix with real ones") {
    CAPTURE(extents);
    const auto Z = random<Wide>(ni, nk), W = random<Wide>(nk, nj), Y = random<Wide>(ni, nj);
    const Matrix R = random(nk, nj);
    const auto ZW = matrix_product(Z, W);
    const Wide factor(0.5, -2);
    Tensor<Wide, 2> C;
    C(i, j) = Z(i, k) * R(k, j);
    CHECK(distance(C, matrix_product(Z, R)) < 1e-12);
    C(i, j) = conj(Z(i, k)) * W(k, j);
    CHECK(
        distance(C, matrix_product(tabulate([&](int i, int k) { return std::conj(entry(Z, i, k)); }, ni, nk),
                                   W)) < 1e-12);
    C(i, j) = conj(factor * Z(i, k) * W(k, j) - conj(Y(i, j)));
    CHECK(error_of(
              C, [&](int i, int j) { return std::conj(factor * entry(ZW, i, j)) - entry(Y, i, j); }, ni, nj) <
          1e-12);
    C(i, j) = Y(i, j) / conj(Y(i, j) + 3.0 * factor);
    CHECK(error_of(
              C, [&](int i, int j) { return entry(Y, i, j) / std::conj(entry(Y, i, j) + 3.0 * factor); }, ni,
              nj) < 1e-14);
    C(k, j) = R(k, j);
    CHECK(distance(C, R) == 0);
    Matrix D;
    D(i, j) = real(Y(i, j)) - imag(conj(Y(i, j))) * abs(Z(i, k) * W(k, j));
    CHECK(error_of(
              D,
              [&](int i, int j) {
                  return entry(Y, i, j).real() + entry(Y, i, j).imag() * std::abs(entry(ZW, i, j));
              },
              ni, nj) < 1e-12);
}

TEST_CASE_METHOD(Shapes, "float stays float, and mixed with double it is widened first") {
    CAPTURE(extents);
    const auto F = random<float>(ni, nk), G = random<float>(nk, nj);
    const auto H = random<std::complex<float>>(ni, nk);
    const Matrix D = random(nk, nj);
    static_assert(std::is_same_v<decltype(2.0 * F(i, k))::value_type, float>);
    static_assert(std::is_same_v<decltype(H(i, k) * D(k, j))::value_type, Wide>);
    Tensor<float, 2> narrow;
    Matrix wide;
    Tensor<Wide, 2> complex;
    narrow(i, j) = F(i, k) * G(k, j);
    CHECK(distance(narrow, matrix_product(F, G)) < 1e-4);
    wide(i, j) = F(i, k) * D(k, j);
    CHECK(distance(wide, matrix_product(F, D)) < 1e-12);
    narrow(i, j) -= F(i, k) * D(k, j);
    CHECK(error_of(
              narrow,
              [&, FG = matrix_product(F, G)](int i, int j) { return entry(FG, i, j) - entry(wide, i, j); },
              ni, nj) < 1e-4);
    complex(i, j) = H(i, k) * D(k, j);
    CHECK(distance(complex,
                   matrix_product(tabulate([&](int i, int k) { return Wide(entry(H, i, k)); }, ni, nk), D)) <
          1e-12);
    complex(i, j) = H(i, k) * G(k, j);
    CHECK(distance(complex, matrix_product(H, G)) < 1e-4);
}

TEST_CASE("an elementwise quotient is finite where the divisor's reciprocal is not") {
    const std::size_t size = GENERATE(2, 3000);
    CAPTURE(size);
    const Vector tiny({size}, 1e-310), twice({size}, 2e-310);
    Vector y;
    y(i) = twice(i) / tiny(i);
    CHECK(distance(y, Vector({size}, 2)) < 1e-12);
}

TEST_CASE("a delta keeps an infinite entry off the other positions") {
    const int size = GENERATE(2, 100);
    CAPTURE(size);
    Vector s({static_cast<std::size_t>(size)}, 1);
    entry(s, 0) = std::numeric_limits<double>::infinity();
    Matrix C;
    C(i, j) = diag(s)(i, j);
    CHECK((std::isinf(entry(C, 0, 0)) && entry(C, 0, 1) == 0 && entry(C, 1, 0) == 0));
}

TEST_CASE("a number keeps its precision in a double target") {
    const std::size_t size = GENERATE(2, 3000);
    const Tensor<float, 1> zero({size});
    const Vector one({size}, 1);
    Vector y;
    y(i) = zero(i) + 0.1 * one(i);
    CHECK(distance(y, Vector({size}, 0.1)) == 0);
    y(i) += 0.1;
    CHECK(distance(y, Vector({size}, 0.2)) == 0);
}
