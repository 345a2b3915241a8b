// Sparse targets lose nothing unless they are asked to, and products at coordinates.
#include "sparse_support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("a block target gains the blocks that a value needs") {
    const auto ones_at = [](std::size_t row, std::size_t column) {
        BlockTensor<double, 2> tensor({4, 4}, {{{row, column}, {2, 2}}});
        std::ranges::fill(tensor.values(), 1.0);
        return tensor;
    };
    const auto A = ones_at(0, 0), B = ones_at(2, 2);
    BlockTensor<double, 2> C;
    C(i, j) = A(i, j);
    C(i, j) += B(i, j);
    CHECK(double(sum(i * j, C(i, j))) == 8);
    C = A;
    C(i, j) = B(i, j);
    CHECK(distance(dense_copy(C), dense_copy(B)) == 0);
    auto U = ones_at(0, 2);
    U(i, j) = U(j, i);
    CHECK(distance(dense_copy(U), dense_copy(ones_at(2, 0))) == 0);

    C = A;
    C(i, j) += dense_copy(A)(i, j); // zeros need no block
    CHECK(&C.pattern() == &A.pattern());
    projected(C)(i, j) += 1;
    CHECK(double(sum(i * j, C(i, j))) == 12);
    BlockTensor<double, 2> huge({1U << 20U, 1U << 20U}, {{{5, 5}, {2, 2}}});
    huge(i, j) = 0;
    CHECK(huge.size() == 4);
    BlockTensor<double, 2> shapeless;
    CHECK_THROWS_WITH(projected(shapeless)(i, j) = A(i, j), says("no pattern"));
}

TEST_CASE("a block target equals a dense one under every subscript") {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        auto blocks = random_sparse<BlockTensor<double, 2>>(engine, {6, 6});
        const auto other = random_sparse<BlockTensor<double, 2>>(engine, {6, 6});
        const auto start = blocks;
        const auto check = [&](const auto& assign) {
            auto dense = dense_copy(blocks = start);
            assign(dense);
            assign(blocks);
            blocks.pattern().check();
            CHECK(distance(dense_copy(blocks), dense) < 1e-14);
        };
        check([&](auto& out) { out(i, k) -= out(j, i) * other(j, k) + other(k, i); });
        check([&](auto& out) { out(range(i, 1, 4), at(2)) = other(at(0), range(i, 0, 3)); });
        check([&](auto& out) { out(i, i) += 1; });
        check([&](auto& out) {
            out(range(i, 5, -1, -2), j * k) =
                other(range(i, 0, 3), range(j, 0, 2)) * other(at(5), range(k, 3, 6));
        });
    }
}

TEST_CASE("a view cannot grow, and says so before it writes") {
    std::array entries{7.0};
    const SparseView<double, 2> corner(Pattern({2, 2}, {0, 0}, {}), entries);
    const Tensor<double, 2> ones({2, 2}, 1.0);
    CHECK_THROWS_WITH(corner(i, j) = ones(i, j), says("projected"));
    CHECK(entries[0] == 7);
    projected(corner)(i, j) = ones(i, k) * ones(k, j);
    CHECK(entries[0] == 2);
}

TEST_CASE("products of two operands at coordinates equal their dense counterparts") {
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const std::size_t wide = seed % 10 == 0 ? 5000 : 1 + engine() % 90;
        const auto A = random_sparse<CooTensor<double, 2>>(engine, {5, 7});
        const auto B = random_sparse<CooTensor<double, 2>>(engine, {7, wide});
        const auto T = random_sparse<CooTensor<double, 3>>(engine, {7, 3, 5});
        const auto check = [&](auto result, const auto& formula) {
            auto expected = dense_copy(result);
            formula(expected, dense_copy(A), dense_copy(B), dense_copy(T));
            formula(result, A, B, T);
            CHECK(distance(dense_copy(result), expected) < 1e-13);
            CHECK(std::ranges::count(result.values(), 0.0) == 0);
            CHECK(std::ranges::is_sorted(result.entries(), {},
                                         [](const auto& entry) { return entry.position; }));
        };
        check(CooTensor<double, 2>{},
              [](auto& out, auto&& x, auto&& y, auto&& /*z*/) { out(i, k) = -2 * x(i, j) * y(j, k); });
        check(CooTensor<double, 2>{},
              [](auto& out, auto&& x, auto&& y, auto&& /*z*/) { out(k, i) = x(i, j) * y(j, k); });
        check(CooTensor<double, 1>{},
              [](auto& out, auto&& x, auto&& /*y*/, auto&& z) { out(e) = x(i, j) * z(j, e, i); });
        check(CooTensor<double, 4>{}, [](auto& out, auto&& /*x*/, auto&& /*y*/, auto&& z) {
            out(a, j, k, b) = z(j, e, a) * z(k, e, b);
        });
    }
    constexpr std::size_t far = std::size_t{1} << 50U;
    CooTensor<double, 2> C({far + 1, far + 1},
                           {{{far, 3}, 2.0}, {{far, 4}, 1.0}, {{3, far}, 1.0}, {{4, far}, -2.0}});
    C(i, k) = C(i, j) * C(j, k); // one entry cancels
    REQUIRE(C.size() == 4);
    CHECK((C.entries()[3].position == std::array<std::size_t, 2>{4, 4} && C.entries()[3].value == -2));
}
