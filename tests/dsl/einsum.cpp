// How einsum reads its subscripts and lists, and what it refuses.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE_METHOD(Shapes, "einsum follows the rules of numpy") {
    CAPTURE(extents);
    const Matrix A = random(ni, nk), B = random(nk, nj), S = random(nk, nk);
    const Matrix AB = matrix_product(A, B);
    const auto matrix = [](const auto& array) { return Matrix(array); };
    CHECK(distance(matrix(einsum("ik,kj->ij", A, B.array())), AB) < 1e-12);
    CHECK(distance(matrix(einsum(" ik , kj ", A, B)), AB) < 1e-12);
    CHECK(distance(matrix(einsum("zk,ka", A, B)), transposed(AB)) < 1e-12);
    CHECK(distance(matrix(einsum("aB", A)), transposed(A)) == 0);
    CHECK(distance(matrix(einsum("...k,kj->j...", A, B)), transposed(AB)) < 1e-12);
    CHECK(distance(matrix(einsum("ik,k...", A, B)), transposed(AB)) < 1e-12);
    CHECK(distance(matrix(einsum({{A, {7, -3}}, {B, {-3, 0}}}, {7, 0})), AB) < 1e-12);
    CHECK(distance(matrix(einsum("ik,kj", std::vector<AnyTensor>{A, B})), AB) < 1e-12);
    CHECK(std::abs(*einsum("kk", S).data() - total(nk, [&](int k) { return entry(S, k, k); })) < 1e-12);
    const auto row_sums = einsum("ik->i", A);
    CHECK(error_of(
              Vector(row_sums), [&](int i) { return total(nk, [&](int k) { return entry(A, i, k); }); }, ni) <
          1e-12);
    const Vector v = random(nk);
    CHECK(error_of(
              matrix(einsum("...,...", A, v)), [&](int i, int k) { return entry(A, i, k) * entry(v, k); }, ni,
              nk) == 0);
    const auto Z = random<Wide>(nk, nj);
    CHECK(distance(Tensor<Wide, 2>(einsum("ik,kj", A, Z)), matrix_product(A, Z)) < 1e-12);
}

TEST_CASE("a long chain gets a good greedy order") {
    const Matrix step = matrix_of({{1, 1}, {0, 1}});
    std::vector<Labelled> chain;
    chain.reserve(16);
    for (int k = 0; k < 30; ++k) {
        chain.push_back({step, {k * 7 % 30, k * 7 % 30 + 1}});
    }
    CHECK(distance(Matrix(einsum(chain, {0, 30})), matrix_of({{1, 30}, {0, 1}})) == 0);
    CHECK(explain(chain, {0, 30}).flops <= 29 * 16);
}

TEST_CASE("malformed subscripts throw, and name the cause") {
    const Matrix A({2, 3}), B({3, 4});
    const std::pair<const char*, const char*> mistakes[] = {
        {"", "operands"},       {"ab", "operands"},       {"ab,bc,cd", "operands"}, {"ab,bc->az", "label z"},
        {"ab,bc->aa", "twice"}, {"abc,bc", "order 2"},    {"a,bc", "order 2"},      {"a1,bc", "'1'"},
        {"ab,bc-ac", "'-'"},    {"ab,bc->a->c", "'-'"},   {"ab,bc->a,c", "','"},    {"a..,bc", "'.'"},
        {"......,bc", "'.'"},   {"abc...,bc", "order 2"}, {"...b,bc->c", "..."},    {"aé,bc", "not a letter"},
        {"ab,ac", "index a"}};
    for (const auto& mistake : mistakes) {
        CAPTURE(mistake.first);
        CHECK_THROWS_WITH(einsum(mistake.first, A, B), says(mistake.second));
    }
}

TEST_CASE("malformed lists throw, and name the cause") {
    const Matrix A({2, 3});
    const Tensor<Wide, 1> z({2});
    CHECK_THROWS_WITH(einsum(std::vector<Labelled>{}, {}), says("operands"));
    CHECK_THROWS_WITH(einsum(std::vector<Labelled>(65, {A, {0, 1}}), {}), says("operands"));
    CHECK_THROWS_WITH(einsum({{A, {0}}}, {0}), says("order 2"));
    CHECK_THROWS_WITH(einsum({{A, {0, 1}}}, {5}), says("label 5"));
    CHECK_THROWS_WITH(einsum({{A, {0, 1}}, {A, {1, 2}}}, {0, 2}), says("index 1"));
    CHECK_THROWS_WITH(einsum({{z, {0}}}, {0}), says("complex"));
}
