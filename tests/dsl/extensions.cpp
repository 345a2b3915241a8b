// A user's own kernel and storage kind.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("a custom kernel gets the products that it asks for, while it lives") {
    std::mt19937_64 engine(1);
    const auto A = random_tensor(engine, 3, 20, 30);
    const auto B = random_tensor(engine, 3, 30, 10);
    const auto expected = tabulate(
        [&](int b, int i, int k) {
            return total(30, [&](int j) { return entry(A, b, i, j) * entry(B, b, j, k); });
        },
        3, 20, 10);
    Tensor<double, 3> C;
    auto planned = plan(C(b, i, k), A(b, i, j) * B(b, j, k));
    int calls = 0;
    const auto body = [&](const MatrixProduct& product) {
        ++calls;
        Matrix result;
        result(i, k) = product.alpha * product.left(i, j) * product.right(j, k);
        product.accumulate ? product.out(i, k) += result(i, k) : product.out(i, k) = result(i, k);
    };
    {
        const CustomKernel kernel([](const MatrixProduct& product) { return product.left.extent(1) == 30; },
                                  body);
        CHECK(explain(C(b, i, k), A(b, i, j) * B(b, j, k)).steps[0].kernel == Kernel::custom);
        planned.run();
        C(b, i, k) += 2 * A(b, i, j) * B(b, j, k);
        CHECK(calls == 6);
        CHECK(norm(C(b, i, k) - 3 * expected(b, i, k)) < 1e-12);
        CHECK(explain(C(b, j, k), A(b, i, j) * expected(b, i, k)).steps[0].kernel != Kernel::custom);
    }
    planned.run();
    CHECK(calls == 6);
    CHECK(distance(C, expected) < 1e-13);
    CHECK_THROWS_WITH(CustomKernel({}, body), says("rule"));
}

TEST_CASE("a sparse view reads and writes a user's entries in place") {
    // Compressed rows of [[1, 0, 2], [0, 3, 0]].
    std::vector<double> values{1, 2, 3};
    const Pattern pattern({2, 3}, {0, 0, 0, 2, 1, 1}, {});
    const SparseView<double, 2> rows(pattern, values);
    Vector product;
    product(i) = rows(i, j) * vector_of({1, 10, 100})(j);
    CHECK(distance(product, vector_of({201, 30})) == 0);

    projected(rows)(i, j) = rows(i, j) * product(i) + 1;
    CHECK(values == std::vector<double>{202, 403, 91});
    CHECK(svd(SparseView<const double, 2>(pattern, values)(i, j), i | j).values.size() == 2);

    CHECK_THROWS_WITH((SparseView<double, 2>(pattern, std::span(values).first(2))), says("3 entries"));
    CHECK_THROWS_WITH((SparseView<double, 2>(Pattern({2, 2}, {0, 0, 0, 2, 1, 1}, {}), values)),
                      says("extent 2"));
}
