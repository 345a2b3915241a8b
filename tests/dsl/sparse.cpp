// Sparse operands and targets, against the same formulas on their dense copies.
#include "sparse_support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

template <class First, class Second>
void compare_products(std::uint64_t seed) {
    std::mt19937_64 engine(seed);
    const auto size = [&] { return 1 + engine() % 7; };
    const std::size_t rank = size();
    const std::size_t modes = size();
    const std::size_t samples = seed % 2 == 0 ? size() : 40 + engine() % 500;
    const auto core = random_sparse<First>(engine, {rank, modes, rank});
    const auto other = random_sparse<Second>(engine, {rank, modes, size()});
    const auto left = random_tensor(engine, rank, samples);
    const auto phi = random_tensor(engine, modes, samples);
    const auto square = random_tensor(engine, rank, rank);

    const auto check = [&](auto result, const auto& formula) {
        auto expected = dense_copy(result);
        formula(expected, dense_copy(core), dense_copy(other));
        formula(result, core, other);
        CHECK(distance(dense_copy(result), expected) < 1e-12);
    };
    using Vector = Tensor<double, 1>;
    using Matrix = Tensor<double, 2>;
    check(Matrix{}, [&](auto& out, const auto& x, const auto& /*y*/) {
        out(r, n) = left(l, n) * phi(e, n) * x(l, e, r);
    });
    check(left, [&](auto& out, const auto& x, const auto& /*y*/) {
        out(l, n) -= 2 * x(l, e, r) * phi(e, n) * out(r, n);
    });
    check(Vector{}, [&](auto& out, const auto& x, const auto& /*y*/) {
        out(n) = left(l, n) * phi(e, n) * x(l, e, r) * left(r, n);
    });
    check(Vector{}, [&](auto& out, const auto& x, const auto& /*y*/) {
        out(e) = x(l, e, l) + x(at(0), e, at(rank - 1));
    });
    const auto overlap = [&](auto& out, const auto& x, const auto& y) {
        out(r, s) = square(l, a) * x(l, e, r) * y(a, e, s);
    };
    check(Matrix{}, overlap);
    check(CooTensor<double, 2>{}, overlap);
    check(BlockTensor<double, 2>{}, overlap);
    check(CooTensor<double, 3>{},
          [&](auto& out, const auto& x, const auto& y) { out(l * a, e, r * s) = x(l, e, r) * y(a, e, s); });
    check(BlockTensor<double, 3>{}, [&](auto& out, const auto& x, const auto& /*y*/) {
        out(l, e, r) =
            (x(l, e, r) - x(r, e, l)) * exp(x(l, e, r)) + x(range(l, rank - 1, -1, -1), e, a) * delta(a, r);
    });
}

} // namespace

TEST_CASE("formulas with sparse operands equal their dense counterparts") {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        compare_products<BlockTensor<double, 3>, BlockTensor<double, 3>>(seed);
        compare_products<CooTensor<double, 3>, BlockTensor<double, 3>>(seed);
    }
}

TEST_CASE("a projected target computes only its own blocks") {
    std::mt19937_64 engine(1);
    for (const std::size_t samples : {0, 3, 300}) {
        auto target = random_sparse<BlockTensor<double, 3>>(engine, {6, 4, 5});
        auto mask = target;
        std::ranges::fill(mask.values(), 1.0);
        const auto left = random_tensor(engine, 6, samples);
        const auto phi = random_tensor(engine, 4, samples);
        const auto right = random_tensor(engine, 5, samples);
        Tensor<double, 3> expected;
        expected(l, e, r) = dense_copy(mask)(l, e, r) * left(l, n) * phi(e, n) * right(r, n);
        projected(target)(l, e, r) = left(l, n) * phi(e, n) * right(r, n);
        CHECK(target.size() == mask.size());
        CHECK(distance(dense_copy(target), expected) < 1e-12);
        CHECK_THROWS_WITH(target(l, e, r) = phi(l, n) * phi(e, n) * right(r, n), says("index l"));
    }
}

TEST_CASE("coordinate tensors as targets keep exactly the entries that are not zero") {
    CooTensor<double, 2> matrix({3, 3}, {{{0, 1}, 2.0}, {{1, 1}, 5.0}, {{0, 1}, 1.0}});
    const Tensor<double, 1> values = xt::xtensor<double, 1>{7, 0, 9};
    matrix(i, i) = values(i);
    CHECK(matrix.size() == 3);
    CHECK(distance(dense_copy(matrix), xt::xtensor<double, 2>{{7, 3, 0}, {0, 0, 0}, {0, 0, 9}}) == 0);
    CHECK(double(matrix(i, i)) == 16);
    matrix(at(1), j) += values(j);
    matrix(i, j) -= matrix(i, j) * delta(i, j);
    CHECK(matrix.size() == 3);
    matrix(i, j) = matrix(j, i);
    CHECK(distance(dense_copy(matrix), xt::xtensor<double, 2>{{0, 7, 0}, {3, 0, 0}, {0, 9, 0}}) == 0);
}

TEST_CASE("blocks that never meet give zero, and products that land on one entry add up") {
    BlockTensor<double, 2> upper({4, 4}, {{{0, 2}, {2, 2}}});
    std::ranges::fill(upper.values(), 1.0);
    Tensor<double, 2> product({4, 4}, std::nan(""));
    product(i, k) = upper(i, j) * upper(j, k);
    CHECK(norm(product) == 0);

    const CooTensor<std::complex<float>, 2> row({1, 1000000}, {{{0, 5}, {0, 2}}, {{0, 999999}, 3}});
    CooTensor<std::complex<float>, 2> sum;
    sum(i, k) = row(i, j) * conj(row(k, j));
    REQUIRE(sum.size() == 1);
    CHECK(sum.values()[0] == 13.0F);
}

TEST_CASE("a selection is a gather") {
    std::mt19937_64 engine(2);
    const auto rows = random_tensor(engine, 5, 100);
    Selection<2> pick({5}, {{3}, {0}, {3}});
    Tensor<double, 2> picked;
    CHECK(explain(picked(k, n), pick(l, k) * rows(l, n)).steps.at(0).kernel == Kernel::gather);
    picked(k, n) = pick(l, k) * rows(l, n);
    CHECK(norm(picked(at(0), n) - rows(at(3), n)) + norm(picked(at(1), n) - rows(at(0), n)) == 0);

    CHECK_THROWS_WITH(pick(l, k) = 2 * pick(l, k), says("single 1"));
    pick(l, k) = pick(l, range(k, 1, 3));
    CHECK(pick.entries().at(0).position == std::array<std::size_t, 2>{0, 0});
}

TEST_CASE("a plan follows its sparse operand's values and pattern") {
    CooTensor<double, 2> matrix({2, 2}, {{{0, 1}, 2.0}});
    const Tensor<double, 2> rows({2, 20}, 1.0);
    Tensor<double, 2> image;
    auto product = plan(image(i, n), matrix(i, j) * rows(j, n));
    for (const double value : {2.0, 3.0, 4.0}) {
        matrix.values()[0] = value;
        product.run();
        CHECK(double(image(at(0), at(19))) == value);
    }
    matrix(i, j) = matrix(j, i);
    product.run();
    CHECK(norm(image(at(0), n)) + norm(image(at(1), n) - 4) == 0);
}

TEST_CASE("bad patterns are refused by name") {
    using Blocks = BlockTensor<double, 2>;
    CHECK_THROWS_WITH(Blocks({4, 4}, {{{0, 3}, {2, 2}}}), says("in mode 1"));
    CHECK_THROWS_WITH(Blocks({4, 4}, {{{0, 0}, {2, 2}}, {{1, 1}, {2, 2}}}), says("overlap"));
    CHECK_THROWS_WITH((CooTensor<double, 2>({2, 2}, {{{2, 0}, 1.0}})), says("in mode 0"));
    Blocks shapeless;
    CHECK_THROWS_WITH(shapeless(i, j) = 1.0, says("no shape"));
}

TEMPLATE_TEST_CASE("points among dense operands need no list", "", double, float) {
    using Dense = Tensor<TestType, 2>;
    std::mt19937_64 engine(5);
    const auto S = random_sparse<CooTensor<TestType, 2>>(engine, {9, 7});
    const Dense full = dense_copy(S);
    const Dense A = random_tensor<TestType>(engine, 9, 11), B = random_tensor<TestType>(engine, 7, 11);
    const auto check = [&](const auto& target, const auto& product) {
        Dense found = A, expected = A;
        CHECK(explain(target(found), product(S)).steps.at(0).kernel == Kernel::points);
        target(found) -= product(S);
        target(expected) -= product(full);
        CHECK(distance(found, expected) < 1e-5);
        target(found) = product(S);
        target(expected) = product(full);
        CHECK(distance(found, expected) < 1e-5);
    };
    check([](Dense& X) { return X(i, k); }, [&](const auto& M) { return -3 * M(i, j) * B(j, k); });
    check([](Dense& X) { return X(i, k); }, [&](const auto& M) { return M(i, j) * B(j, k) * A(i, at(2)); });
    check([](Dense& X) { return X(at(1), range(i, 2, 11)); },
          [&](const auto& M) { return M(i, j) * B(j, k) * A(i, k); });
    check([](Dense& X) { return X(at(0), range(j, 0, 7)); },
          [&](const auto& M) { return A(i, at(3)) * M(i, j); });

    BlockTensor<TestType, 2> sampled({9, 7}, {{{8, 2}, {1, 1}}, {{0, 6}, {1, 1}}});
    sampled(i, j) = A(i, k) * B(j, k);
    CHECK(std::abs(sampled.data()[1] - TestType(A(at(0), k) * B(at(6), k))) < 1e-5);
}

TEST_CASE("many blocks meet wherever they overlap, also if they begin apart") {
    std::mt19937_64 engine(6);
    const auto staggered = [&](std::size_t shift) {
        std::vector<Block<2>> blocks;
        for (std::size_t first = 0; first < 60; first += 3) {
            blocks.push_back({{first + shift, first}, {3, 3}});
        }
        BlockTensor<double, 2> matrix({62, 62}, blocks);
        fill_random(matrix.values(), engine);
        return matrix;
    };
    const auto A = staggered(0), B = staggered(2);
    Tensor<double, 2> product;
    product(i, k) = A(i, j) * B(j, k);
    CHECK(norm(product(i, k) - dense_copy(A)(i, j) * dense_copy(B)(j, k)) < 1e-14);
}
