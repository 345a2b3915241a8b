// Factorisations of sparse expressions, and the two QC decompositions.
#include "sparse_support.hpp"

#include <set>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

double orthonormality_error(const Tensor<double, 3>& factor) {
    return norm(factor(l, e, a) * factor(l, e, b) - delta(a, b));
}

double product_error(const Tensor<double, 3>& left, const Tensor<double, 2>& right,
                     const Tensor<double, 3>& input) {
    return norm(left(l, e, k) * right(k, r) - input(l, e, r));
}

std::array<std::size_t, 3> random_shape(std::mt19937_64& engine) {
    return {1 + engine() % 6, 1 + engine() % 5, 1 + engine() % 8};
}

} // namespace

TEMPLATE_TEST_CASE("qr and svd keep the storage of a sparse input", "", (BlockTensor<double, 3>),
                   (CooTensor<double, 3>)) {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const auto core = random_sparse<TestType>(engine, random_shape(engine));
        const auto dense = dense_copy(core);
        const auto [basis, rest] = qr(core(l, e, r), (l * e) | r);
        STATIC_REQUIRE(std::is_same_v<std::remove_const_t<decltype(basis)>, TestType>);
        CHECK(orthonormality_error(dense_copy(basis)) < 1e-13);
        CHECK(product_error(dense_copy(basis), dense_copy(rest), dense) < 1e-13);

        const Truncation truncation{.tolerance = 0.3};
        const auto sparse = svd(core(l, e, r), (l * e) | r, truncation);
        const auto expected = svd(dense(l, e, r), (l * e) | r, truncation);
        Tensor<double, 2> scaled;
        scaled(k, r) = sparse.values(k) * sparse.right(k, r);
        CHECK(orthonormality_error(dense_copy(sparse.left)) < 1e-13);
        CHECK(std::abs(norm(sparse.values) - norm(expected.values)) < 1e-13);
        CHECK(product_error(dense_copy(sparse.left), scaled, dense) <= 0.3 * norm(dense));
    }
}

TEST_CASE("sparse_qc selects exactly the rows that are not zero") {
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
        std::mt19937_64 engine(seed);
        const auto core = random_sparse<CooTensor<double, 3>>(engine, random_shape(engine));
        std::set<std::pair<std::size_t, std::size_t>> rows;
        for (const auto& entry : core.entries()) {
            rows.emplace(entry.position[0], entry.position[1]);
        }
        const auto dense = dense_copy(core);
        const auto [selection, rest] = sparse_qc(dense(l, e, r), (l * e) | r);
        CHECK(selection.extent(2) == rows.size());
        CHECK(rest.size() == core.size());
        CHECK(product_error(dense_copy(selection), dense_copy(rest), dense) == 0);
    }
}

TEMPLATE_TEST_CASE("weighted_qc is orthogonal in both products, up to a span of 1e12", "",
                   (Tensor<double, 3>), (CooTensor<double, 3>)) {
    for (std::uint64_t seed = 0; seed < 130; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        auto points = random_sparse<CooTensor<double, 3>>(engine, random_shape(engine));
        points(l, e, at(0)) = 2 * points(l, e, at(points.extent(2) - 1)); // lowers the rank
        TestType core;
        core(l, e, r) = points(l, e, r);
        auto omega = random_tensor(engine, core.extent(0), core.extent(1));
        omega(l, e) = exp(omega(l, e) * std::log(10.0) * static_cast<double>(seed % 13) / 2);
        const auto [low, high] = std::ranges::minmax(omega.values());

        const auto result = weighted_qc(core(l, e, r), (l * e) | r, omega(l, e));
        const auto basis = dense_copy(result.q);
        const auto dense = dense_copy(core);
        CHECK(basis.extent(2) ==
              (norm(dense) == 0 ? 0 : svd(dense(l, e, r), (l * e) | r, {.tolerance = 1e-12}).values.size()));
        CHECK(orthonormality_error(basis) < 1e-13);
        CHECK(product_error(basis, dense_copy(result.c), dense) < 1e-13);
        Tensor<double, 2> error;
        error(a, b) =
            basis(l, e, a) * omega(l, e) * omega(l, e) * basis(l, e, b) / result.beta(a) / result.beta(b) -
            delta(a, b);
        CHECK(distance(error, Tensor<double, 2>(error.shape())) <=
              100 * std::numeric_limits<double>::epsilon() * high / low);
        if constexpr (TestType::storage == Storage::points) {
            CHECK(std::max(result.q.size(), result.c.size()) <= core.size() * basis.extent(2));
        }
    }
}

TEST_CASE("weighted_qc refuses a weight that is not positive") {
    const Tensor<double, 2> matrix({2, 2}, 1.0);
    const Tensor<double, 1> weight = xt::xtensor<double, 1>{1, 0};
    CHECK_THROWS_WITH(weighted_qc(matrix(i, j), i | j, weight(i)), says("row 1"));
}
