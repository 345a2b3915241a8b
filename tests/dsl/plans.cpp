// Which kernels and which order a formula gets, and how its plan prints.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

bool uses(const Explanation& explanation, Kernel kernel) {
    return std::ranges::count(explanation.steps, kernel, &Explanation::Step::kernel) > 0;
}

/// The least number of multiply-adds of any sequence of pairs, by trying them all.
double cheapest(const std::vector<detail::IndexSet>& operands, const detail::Network& network) {
    double best = operands.size() == 1 ? 0 : std::numeric_limits<double>::max();
    for (std::size_t right = 1; right < operands.size(); ++right) {
        for (std::size_t left = 0; left < right; ++left) {
            auto rest = operands;
            rest.erase(rest.begin() + static_cast<int>(right));
            rest.erase(rest.begin() + static_cast<int>(left));
            detail::IndexSet needed = network.kept;
            for (const auto operand : rest) {
                needed |= operand;
            }
            const auto both = operands[left] | operands[right];
            rest.push_back(both & needed);
            best = std::min(best, network.volume(both) + cheapest(rest, network));
        }
    }
    return best;
}

} // namespace

TEST_CASE("the stack update is one fused nest, in any order of its operands") {
    const std::size_t rank = GENERATE(3, 8, 16);
    const std::size_t samples = 20001;
    const Matrix left({rank, samples}), phi({6, samples});
    const Tensor<double, 3> core({rank, 6, rank});
    Matrix next;
    const auto L = left(l, n);
    const auto P = phi(e, n);
    const auto C = core(l, e, r);
    for (const Explanation& found :
         {explain(next(r, n), L * P * C), explain(next(r, n), L * C * P), explain(next(r, n), P * L * C),
          explain(next(r, n), P * C * L), explain(next(r, n), C * L * P), explain(next(r, n), C * P * L)}) {
        INFO(found.text());
        CHECK(uses(found, Kernel::fused_tiles));
        CHECK(found.temporary_bytes < samples * sizeof(double));
    }
    CHECK(next.size() == 0);
}

TEST_CASE("a Gram matrix computes unordered pairs only if its operands are the same") {
    const Matrix L({6, 5000}), E({5, 5000}), R({6, 5000});
    const Matrix L2 = L, E2 = E, R2 = R;
    const Vector w({5000});
    Tensor<double, 6> G;
    const auto gram = [&](const Matrix& X, const Matrix& Y, const Matrix& Z) {
        return L(l, n) * E(e, n) * R(r, n) * X(a, n) * Y(b, n) * Z(c, n);
    };
    const Explanation distinct = explain(G(l, e, r, a, b, c), gram(L2, E2, R2));
    CHECK_FALSE(uses(distinct, Kernel::pair_products));
    CHECK_FALSE(uses(distinct, Kernel::unpack_pairs));
    for (const Explanation& same :
         {explain(G(l, e, r, a, b, c), gram(L, E, R)), explain(G(l, e, r, a, b, c), w(n) * gram(L, E, R))}) {
        INFO(same.text());
        CHECK(uses(same, Kernel::pair_products));
        CHECK(uses(same, Kernel::fused_dots));
        CHECK(uses(same, Kernel::unpack_pairs));
        CHECK(same.flops < distinct.flops / 3);
    }
}

TEST_CASE("two views of one tensor that step differently are no Gram matrix") {
    std::mt19937_64 engine(1);
    const Matrix X = random_tensor(engine, 3, 400), Y = random_tensor(engine, 5, 200);
    Tensor<double, 3> G;
    G(l, a, e) = X(l, range(n, 0, 200)) * X(a, range(n, 0, 400, 2)) * Y(e, n);
    const auto expected = [&](int l, int a, int e) {
        return total(200, [&](int n) { return entry(X, l, n) * entry(X, a, 2 * n) * entry(Y, e, n); });
    };
    CHECK(error_of(G, expected, 3, 3, 5) < 1e-13);
}

TEST_CASE("a large matrix product goes to BLAS") {
    const std::size_t size = GENERATE(500, 1000);
    const Matrix A({size, size}), B({size, size});
    Matrix C;
    const Explanation found = explain(C(i, j), A(i, k) * B(k, j));
    INFO(found.text());
    CHECK(uses(found, Kernel::gemm));
}

TEST_CASE("pairs get the kernel that suits their size and strides") {
    Matrix A({500, 500}), B({500, 500}), C({500, 500});
    const Explanation product = explain(C(i, j), A(i, k) * B(k, j));
    REQUIRE(product.steps.size() == 1);
    CHECK(product.flops == 2 * 500.0 * 500 * 500);
    CHECK(product.temporary_bytes == 0);
    CHECK(explain(A(i, j), A(i, k) * B(k, j)).temporary_bytes >= A.size() * sizeof(double));
    CHECK(explain(C(i, j), 2 * A(i, j) - B(j, i)).temporary_bytes == 0);
    CHECK(explain(A(i, at(0)), A(i, at(1))).temporary_bytes == 0);
    CHECK(uses(explain(C(i, j), A(i, k) * A(j, k)), Kernel::syrk));
    CHECK_FALSE(uses(explain(C(i, j), A(i, k) * B(j, k)), Kernel::syrk));

    const Tensor<double, 4> S({24, 24, 24, 24}), T({24, 24, 24, 24});
    Tensor<double, 4> U;
    const Explanation scattered = explain(U(a, b, c, d), S(a, e, b, f) * T(d, f, c, e));
    CHECK(uses(scattered, Kernel::tiles));
    CHECK(scattered.temporary_bytes < S.size() * sizeof(double));

    A = B = Matrix({2, 2});
    CHECK(uses(explain(C(i, j), A(i, k) * B(k, j)), Kernel::direct_nest));
    FixedTensor<double, 4, 4> F, H;
    CHECK(uses(explain(H(i, j), F(i, k) * F(k, j)), Kernel::static_nest));
}

TEST_CASE("the order follows the extents at the time of the call") {
    const Matrix square({200, 200}), other({200, 200}), tall({200, 2}), flat({2, 200});
    Matrix D;
    const auto chain = [&](const Matrix& A, const Matrix& B, const Matrix& C) {
        return explain(D(i, l), A(i, j) * B(j, k) * C(k, l));
    };
    for (const Explanation& found : {chain(square, other, tall), chain(flat, square, other)}) {
        CHECK(std::abs(found.flops / (2 * 2 * 200 * 200 * 2) - 1) < 0.01);
    }
}

TEST_CASE("the planner's order is the cheapest of all") {
    std::mt19937_64 engine(1);
    for (int round = 0; round < 200; ++round) {
        detail::Network network{.count = 2 + round % 5};
        for (int index = 0; index < 9; ++index) {
            network.extents[index] = 1 + static_cast<int>(engine() % 9);
            const auto first = engine() % network.count, second = engine() % network.count;
            for (const auto operand : {first, second, index % 4 == 0 ? engine() % network.count : first}) {
                network.operands[operand] |= detail::only(index);
            }
            network.kept |= first == second || engine() % 8 == 0 ? detail::only(index) : 0;
        }
        CAPTURE(round);
        const double least = cheapest({network.operands, network.operands + network.count}, network);
        CHECK(detail::best_order(network).cost == least);
        CHECK(detail::greedy_order(network, 1).cost >= least);
    }
}

TEST_CASE("a plan prints as text and as a drawing") {
    const Matrix left({4, 900}), phi({5, 900});
    const Tensor<double, 3> core({4, 5, 6});
    Matrix next;
    const Explanation found = explain(next(r, n), left(l, n) * phi(e, n) * core(l, e, r));
    CHECK_THAT(fmt::format("{}", found), says("A(l,n) * B(e,n) * C(l,e,r)") && says("n = 900") &&
                                             says("fused tiles") && says("flops") && says("bytes"));
    CHECK(found.graphviz.starts_with("graph "));
    CHECK(found.graphviz.ends_with("}\n"));
    CHECK_THAT(found.graphviz, says("n1 -- n3 [label=\"l = 4\"]") && says("n2 -- n3 [label=\"e = 5\"]") &&
                                   says("r = 6") && says("shape=point, xlabel=\"n = 900\""));
}
