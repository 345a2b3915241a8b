// Gradients, against central differences and closed forms.
#include "loops.hpp"
#include "sparse_support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// The largest miss of a gradient on the stored entries, relative to its size.
double miss_of(const auto& loss, std::span<double> entries, std::span<const double> slopes) {
    REQUIRE(slopes.size() == entries.size());
    constexpr double step = 1e-6;
    double miss = 0;
    double size = 1;
    for (std::size_t k = 0; k < entries.size(); k += 1 + entries.size() / 20) {
        const double middle = entries[k];
        entries[k] = middle + step;
        const double above = loss;
        entries[k] = middle - step;
        const double below = loss;
        entries[k] = middle;
        REQUIRE(std::isfinite(slopes[k]));
        miss = std::max(miss, std::abs((above - below) / (2 * step) - slopes[k]));
        size = std::max(size, std::abs(slopes[k]));
    }
    return miss / size;
}

/// All gradients together, and the first alone, which takes another way.
void check_gradients(const auto& loss, auto& first, auto&... others) {
    const auto found = value_and_gradient(loss, first, others...);
    CHECK(std::abs(std::get<0>(found) - double(loss)) < 1e-12 * (1 + std::abs(double(loss))));
    std::apply(
        [&](double /*value*/, const auto& slope, const auto&... slopes) {
            CHECK(std::max({miss_of(loss, first.values(), slope.values()),
                            miss_of(loss, others.values(), slopes.values())...}) < 1e-6);
        },
        found);
    CHECK(miss_of(loss, first.values(), gradient(loss, first).values()) < 1e-6);
}

} // namespace

TEST_CASE("gradients of networks") {
    const auto [rank, samples] = GENERATE(std::pair(1, 1), std::pair(2, 3), std::pair(4, 101));
    CAPTURE(rank, samples);
    std::mt19937_64 engine(1);
    Matrix L = random_tensor(engine, rank, samples), P = random_tensor(engine, 3, samples),
           R = random_tensor(engine, rank, samples);
    Tensor<double, 3> C = random_tensor(engine, rank, 3, rank), D = random_tensor(engine, rank, 3, rank);
    Vector Y = random_tensor(engine, samples);
    check_gradients(sum(n, pow(Y(n) - sum(l * e * r, L(l, n) * P(e, n) * C(l, e, r) * R(r, n)), 2)), C, L, P,
                    R, Y);
    check_gradients(-0.5 * Y(n) * L(l, n) * P(e, n) * C(l, e, m) * P(f, n) * D(m, f, k) * P(g, n) *
                        C(k, g, r) * R(r, n),
                    D, C, P);
    check_gradients(C(l, e, m) * D(m, f, r) * C(r, e, k) * D(k, f, l) + 3 * C(l, at(1), l), C, D);
    check_gradients(sum(l * n, Y(n) * Y(m) * Y(m) + L(l, n) + C(at(0), at(0), at(0))) *
                        sum(n, P(e, n) * P(e, n)),
                    Y, L, C, P);
    check_gradients(L(l, n) * delta(l, r) * R(r, range(n, samples - 1, -1, -1)) * diag(Y)(n, m) * Y(m), L, R,
                    Y);
}

TEST_CASE("gradients through division and every function") {
    std::mt19937_64 engine(2);
    const int size = GENERATE(2, 37);
    Matrix A = random_tensor(engine, size, 5);
    Vector X = random_tensor(engine, 5), Y = random_tensor(engine, size);
    const auto image = sum(j, A(i, j) * X(j));
    check_gradients(sum(i, exp(image) * sin(Y(i)) - cos(image) + tan(Y(i)) * tanh(image)), X, A, Y);
    check_gradients(
        sum(i, log(2 + Y(i)) * sqrt(1 + abs(image)) + pow(3 + Y(i), 1.7) * pow(Y(i), 3) * pow(image, 0)), Y,
        X);
    check_gradients(log(sum(i, exp(image) / (3 - Y(i)))) / (X(k) * X(k)) / 2, X, Y, A);
    const auto cube = [](double x) { return x * x * x; };
    check_gradients(sum(i, map(
                               cube, [](double x) { return 3 * x * x; }, real(image)) *
                               map(cube, Y(i))),
                    A, X);
    CHECK_THROWS_WITH(gradient(sum(i, map(cube, Y(i))), Y), says("map(function, derivative, x)"));
}

TEST_CASE("slopes keep their digits where a plain rule would lose them") {
    const Vector far = vector_of({30, -30}), tiny = vector_of({1e-310, 0});
    CHECK(std::abs(gradient(sum(i, tanh(far(i))), far)[1] / (4 * std::exp(-60.0)) - 1) < 1e-14);
    CHECK(std::abs(gradient(1e-300 * log(tiny(at(0))), tiny)[0] / 1e10 - 1) < 1e-12);
    CHECK(gradient(sum(i, 1 / (1 + exp(30 * far(i)))), far)[0] == 0);
    CHECK(gradient(sum(i, abs(tiny(i)) + pow(tiny(i), 2)), tiny)[1] == 0);
}

TEST_CASE("a sparse operand's gradient has its pattern") {
    std::mt19937_64 engine(GENERATE(3, 4));
    auto points = random_sparse<CooTensor<double, 2>>(engine, {9, 8});
    auto blocks = random_sparse<BlockTensor<double, 2>>(engine, {9, 8});
    Matrix U = random_tensor(engine, 9, 3), V = random_tensor(engine, 8, 3);
    check_gradients(sum(i * j, pow(blocks(i, j) - sum(r, points(i, j) * U(i, r) * V(j, r)), 2)), U, V, points,
                    blocks);
    check_gradients(sum(i * r, tanh(sum(j, blocks(i, j) * V(j, r)) + points(i, at(2)))), blocks, points, V);
    const BlockTensor<double, 2> sampled = gradient(blocks(i, j) * U(i, r) * V(j, r), blocks);
    CHECK(&sampled.pattern() == &blocks.pattern());

    constexpr std::size_t huge = std::size_t{1} << 20U; // a dense intermediate would not fit
    const CooTensor<double, 2> known({huge, huge}, {{{5, 7}, 2.0}}), mask({huge, huge}, {{{5, 7}, 1.0}});
    const Vector X({huge}, 3.0);
    const Vector slope = gradient(sum(i * j, pow(mask(i, j) * X(i) * X(j) - known(i, j), 2)), X);
    CHECK((slope[5] == 42 && slope[7] == 42 && slope[6] == 0));
}

TEST_CASE("a variable counts wherever its entries are read") {
    Matrix A = matrix_of({{1, 2}, {3, 4}});
    const Strided<double, 1> column(A.data() + 1, {2}, {2});
    const Strided<double, 2> turned(A.data(), {2, 2}, {1, 2});
    CHECK(distance(gradient(flat(A)(s) * flat(A)(s) + column(i) * A(i, at(0)), A),
                   matrix_of({{4, 5}, {10, 11}})) == 0);
    const auto [of_column, of_turned, whole] = gradient(A(i, j) * A(i, j), column, turned, A);
    CHECK(distance(of_column, vector_of({4, 8})) == 0);
    CHECK(distance(of_turned, transposed(whole)) == 0);

    FixedTensor<float, 2> narrow({2}, 1.5F);
    const FixedTensor<float, 2> slope = gradient(narrow(i) * A(i, j) * narrow(j), narrow);
    CHECK(distance(slope, vector_of({10.5, 19.5})) == 0);
    const Matrix none({0, 2});
    CHECK(gradient(none(i, j) * none(i, j), none).extent(1) == 2);

    const Matrix copy = A;
    CHECK_THROWS_WITH(gradient(A(i, i), A, copy), says("does not read variable 2"));
    const Strided<double, 2> toeplitz(A.data(), {2, 2}, {1, 1});
    CHECK(distance(gradient(toeplitz(i, j) * copy(i, j), A), matrix_of({{1, 5}, {4, 0}})) == 0);
}
