// What stands between the brackets, on either side: products of indices, slices, diagonals and multi-indices.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE_METHOD(Shapes, "a product of indices is row-major, on either side") {
    CAPTURE(extents);
    const Matrix left = random(ni, nk), right = random(nj, nk);
    Matrix design;
    design(n, l * r) = left(l, n) * right(r, n);
    CHECK(error_of(
              design, [&](int n, int lr) { return entry(left, lr / nj, n) * entry(right, lr % nj, n); }, nk,
              ni * nj) == 0);
    Matrix swapped;
    const Vector u = random(ni), v = random(nj);
    swapped(r * l, n) = design(n, l * r) * u(l) * v(r);
    CHECK(error_of(
              swapped,
              [&](int rl, int n) {
                  return entry(design, n, rl % ni * nj + rl / ni) * entry(u, rl % ni) * entry(v, rl / ni);
              },
              ni * nj, nk) < 1e-15);
}

TEST_CASE_METHOD(Shapes, "a product of indices determines one unknown factor") {
    CAPTURE(extents);
    const int known = nj + 1;
    const Vector flat = random(ni * known), v = random(known);
    Vector y;
    y(i) = flat(i * j) * v(j);
    CHECK(error_of(
              y,
              [&](int i) {
                  return total(known, [&](int j) { return entry(flat, i * known + j) * entry(v, j); });
              },
              ni) < 1e-12);
    Matrix folded = random(ni, known);
    view(folded.array())(i, j) = flat(i * j);
    CHECK(std::ranges::equal(folded.values(), flat.values()));
}

TEST_CASE_METHOD(Shapes, "at fixes a position, and such a target changes nothing else") {
    CAPTURE(extents);
    const Tensor<double, 3> start = random(ni, 4, nj);
    const Matrix A = random(ni, nk), B = random(nk, nj);
    const Matrix AB = matrix_product(A, B);
    Matrix slab;
    slab(l, r) = start(l, at(2), r);
    CHECK(error_of(
              slab, [&](int l, int r) { return entry(start, l, 2, r); }, ni, nj) == 0);
    Tensor<double, 3> core = start;
    core(l, at(3), r) = A(l, k) * B(k, r);
    CHECK(error_of(
              core, [&](int l, int e, int r) { return e == 3 ? entry(AB, l, r) : entry(start, l, e, r); }, ni,
              4, nj) < 1e-12);
    if (ni > 0 && nj > 0) {
        core(at(0), at(1), at(nj - 1)) = 5;
        CHECK(entry(core, 0, 1, nj - 1) == 5);
        CHECK(double(start(at(ni - 1), at(1), at(0))) == entry(start, ni - 1, 1, 0));
    }
}

TEST_CASE_METHOD(Shapes, "a range takes steps, forwards and backwards") {
    const int step = GENERATE(1, 3, -1, -2);
    CAPTURE(extents, step);
    const int extent = ni * std::abs(step) + 2;
    const int begin = step > 0 ? 1 : extent - 2;
    const int end = begin + (ni > 0 ? (ni - 1) * step + (step > 0 ? 1 : -1) : 0);
    const Matrix A = random(extent, nk), B = random(nk, nj), start = random(extent, nj);
    const Matrix AB = matrix_product(A, B);
    Matrix C;
    C(i, j) = A(range(i, begin, end, step), k) * B(k, j);
    CHECK(error_of(
              C, [&](int i, int j) { return entry(AB, begin + i * step, j); }, ni, nj) < 1e-12);

    Matrix target = start, expected = start;
    target(range(i, begin, end, step), range(j, nj - 1, -1, -1)) = C(i, j);
    for (int row = 0; row < ni; ++row) {
        for (int column = 0; column < nj; ++column) {
            entry(expected, begin + row * step, nj - 1 - column) = entry(C, row, column);
        }
    }
    CHECK(distance(target, expected) == 0);
}

TEST_CASE_METHOD(Shapes, "diagonals and traces stand on either side") {
    CAPTURE(extents);
    const Tensor<double, 3> start = random(nk, nj, nk);
    const Matrix A = random(nk, ni), B = random(ni, nj);
    const Matrix AB = matrix_product(A, B);
    Matrix D;
    D(j, k) = start(k, j, k);
    CHECK(error_of(
              D, [&](int j, int k) { return entry(start, k, j, k); }, nj, nk) == 0);
    Vector y;
    y(i) = start(k, j, k) * B(i, j);
    CHECK(error_of(
              y,
              [&](int i) {
                  return total(nj, [&](int j) {
                      return total(nk, [&](int k) { return entry(start, k, j, k) * entry(B, i, j); });
                  });
              },
              ni) < 1e-11);
    Tensor<double, 3> T = start;
    T(k, j, k) = A(k, i) * B(i, j);
    CHECK(error_of(
              T, [&](int k, int j, int l) { return k == l ? entry(AB, k, j) : entry(start, k, j, l); }, nk,
              nj, nk) < 1e-12);
    T = start;
    T(k, j, k) += 2;
    CHECK(error_of(
              T, [&](int k, int j, int l) { return entry(start, k, j, l) + (k == l ? 2 : 0); }, nk, nj, nk) ==
          0);
}

TEST_CASE_METHOD(Shapes, "one formula with many serves every order") {
    CAPTURE(extents);
    const Vector v = random(nk);
    const auto contract_last = [&](auto result, const auto& tensor) {
        result(many(i)) = tensor(many(i), k) * v(k);
        return result;
    };
    const Tensor<double, 3> T = random(ni, nj, nk);
    const Matrix A = random(ni, nk);
    const Matrix Tv = tabulate(
        [&](int i, int j) { return total(nk, [&](int k) { return entry(T, i, j, k) * entry(v, k); }); }, ni,
        nj);
    CHECK(distance(contract_last(Matrix{}, T), Tv) < 1e-12);
    CHECK(error_of(
              contract_last(Vector{}, A),
              [&](int i) { return total(nk, [&](int k) { return entry(A, i, k) * entry(v, k); }); },
              ni) < 1e-12);
    CHECK(std::abs(*contract_last(Tensor<double, 0>{}, v).data() -
                   total(nk, [&](int k) { return entry(v, k) * entry(v, k); })) < 1e-12);
    CHECK(std::abs(double(sum(many(i), T(many(i)))) - total(T.size(), [&](int k) { return T.data()[k]; })) <
          1e-10);
    Vector unfolded;
    unfolded(k * many<2>(i)) = T(many<2>(i), k);
    CHECK(error_of(
              unfolded, [&](int kij) { return entry(T, kij / nj % ni, kij % nj, kij / nj / ni); },
              ni * nj * nk) == 0);
}

TEST_CASE_METHOD(Shapes, "named indices work like letters, and messages use their names") {
    CAPTURE(extents);
    constexpr Index<struct Sample> sample;
    constexpr Index<struct Feature> feature;
    const Matrix X = random(ni, nk), W = random(nk, nj), wrong = random(nk + 1, nj);
    Matrix Y;
    Y(sample, j) = X(sample, feature) * W(feature, j);
    CHECK(distance(Y, matrix_product(X, W)) < 1e-12);
    CHECK_THROWS_WITH(Y(sample, j) = X(sample, feature) * wrong(feature, j), says("index Feature"));
}

TEST_CASE("a subscript that does not fit its mode throws") {
    const Vector u({6}), v({4});
    Vector y;
    for (const int position : {-1, 6}) {
        CHECK_THROWS_WITH(double(u(at(position))), says(fmt::format("at({})", position)) && says("extent 6"));
    }
    for (const auto [begin, end, step] :
         {std::array{0, 7, 1}, {-1, 3, 1}, {4, 2, 1}, {0, 3, 0}, {6, 0, -1}, {2, -2, -1}, {1, 3, -1}}) {
        CHECK_THROWS_WITH(y(i) = u(range(i, begin, end, step)), says("range") && says("extent 6"));
    }
    CHECK_THROWS_WITH(y(i) = u(i * j) * v(j), says("index j") && says("extent 6") && says("extent 4"));
    CHECK_THROWS_WITH(double(u(i) * delta(i, j) * v(j)), says("extent 6") && says("extent 4"));
    const Matrix A({2, 3});
    CHECK_THROWS_WITH(double(A(i, i)), says("index i") && says("2") && says("3"));
}

TEST_CASE("an empty product of indices says nothing of its other factor") {
    const Vector empty({0}), flat({6}, 1), v({2}, 1);
    Vector y;
    y(i) = flat(i * j) * v(j) + empty(i * k) * empty(k);
    CHECK(distance(y, Vector({3}, 2)) == 0);
    y(i) = empty(i * k) * empty(k) + flat(i * j) * v(j);
    CHECK(distance(y, Vector({3}, 2)) == 0);
}
