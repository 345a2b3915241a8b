// Linear systems and eigenpairs, against known solutions and an exact diagonalisation.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

OperatorTrain heisenberg_chain(std::size_t spins) {
    const Tensor<double, 2> up = xt::xtensor<double, 2>{{0, 0}, {1, 0}};
    const Tensor<double, 2> down = xt::xtensor<double, 2>{{0, 1}, {0, 0}};
    const Tensor<double, 2> along = xt::xtensor<double, 2>{{-0.5, 0}, {0, 0.5}};
    std::vector<LocalTerm> terms;
    for (std::size_t site = 0; site + 1 < spins; ++site) {
        terms.push_back({0.5, {{site, up}, {site + 1, down}}});
        terms.push_back({0.5, {{site, down}, {site + 1, up}}});
        terms.push_back({1, {{site, along}, {site + 1, along}}});
    }
    return {Dimensions(spins, 2), terms};
}

/// The chain's spectrum among the states with half the spins up, from bit patterns.
Vector exact_spectrum(unsigned spins) {
    std::vector<unsigned> states;
    for (unsigned state = 0; state < 1U << spins; ++state) {
        if (2U * std::popcount(state) == spins) {
            states.push_back(state);
        }
    }
    Tensor<double, 2> matrix({states.size(), states.size()});
    for (std::size_t row = 0; row < states.size(); ++row) {
        for (unsigned pair = 3; pair < 1U << spins; pair <<= 1U) {
            const bool opposite = std::popcount(states[row] & pair) == 1;
            matrix.array()(row, row) += opposite ? -0.25 : 0.25;
            if (opposite) {
                matrix.array()(row, std::ranges::lower_bound(states, states[row] ^ pair) - states.begin()) +=
                    0.5;
            }
        }
    }
    return eigh(matrix(i, j), i | j).values;
}

OperatorTrain laplacian(const Dimensions& dimensions, double drift) {
    const std::size_t size = dimensions.front();
    Tensor<double, 2> stencil({size, size});
    stencil(i, i) = 2;
    stencil(range(i, 1, size), range(i, 0, size - 1)) = -1 - drift;
    stencil(range(i, 0, size - 1), range(i, 1, size)) = -1 + drift;
    std::vector<LocalTerm> terms;
    for (std::size_t site = 0; site < dimensions.size(); ++site) {
        terms.push_back({1, {{site, stencil}}});
    }
    return {dimensions, terms};
}

} // namespace

TEST_CASE("the ground energy of a Heisenberg chain of 12 spins, dense and block-sparse", "[long]") {
    const Dimensions dimensions(12, 2);
    const double exact = exact_spectrum(12).data()[0];
    const OperatorTrain chain = heisenberg_chain(12);
    CHECK(chain.core(5).extent(0) == 5);
    CHECK(std::abs(
              lowest_eigenpairs(chain, random_train(dimensions, full_ranks(dimensions, 2), 0))[0].score.loss -
              exact) < 1e-10);
    CHECK(std::abs(lowest_eigenpairs(chain, random_train(BlockSparse::of_degree(dimensions, 6), 1, 0))[0]
                       .score.loss -
                   exact) < 1e-10);
}

TEST_CASE("the lowest eigenpairs come in order, with one site or two") {
    const Vector exact = exact_spectrum(6);
    const OperatorTrain chain = heisenberg_chain(6);
    for (const bool two_site : {true, false}) {
        const auto pairs =
            lowest_eigenpairs(chain, random_train(BlockSparse::of_degree(Dimensions(6, 2), 3), 3, 1), 3,
                              {.two_site = two_site});
        for (std::size_t number = 0; number < 3; ++number) {
            const auto& [state, score, reason, sweeps, best_sweep] = pairs.at(number);
            CHECK(std::abs(score.loss - exact.data()[number]) < 1e-10);
            CHECK(norm(chain * state - score.loss * state) < 1e-6);
        }
    }
    CHECK_THROWS_WITH(Eigenproblem(laplacian({3, 3}, 0.5)), says("symmetric"));
}

TEST_CASE("a Poisson problem in 10 dimensions, whose solution has rank 5", "[long]") {
    const Dimensions dimensions(10, 8);
    const TensorTrain solution = random_train(dimensions, full_ranks(dimensions, 5), 1);
    for (const double drift : {0.0, 0.3}) {
        const OperatorTrain map = laplacian(dimensions, drift);
        for (const bool two_site : {true, false}) {
            const TensorTrain start = random_train(dimensions, full_ranks(dimensions, two_site ? 1 : 5), 2);
            const auto result =
                solve(map, map * solution, start,
                      {.two_site = two_site, .truncation = {.tolerance = 1e-12, .max_rank = 8}});
            CHECK(norm(result.train - solution) < 1e-10 * norm(solution));
        }
    }
}

TEST_CASE("a linear system on block-sparse trains, and one of order 1") {
    const BlockTrain solution = homogeneous_train({.order = 5, .degree = 3, .max_group = 2});
    const OperatorTrain map = degree_operator(solution.format());
    const auto result = solve(map, to_dense(3.0 * solution), random_train(solution.format(), 1, 5));
    CHECK(norm(result.train - solution) < 1e-10 * norm(solution));
    const TensorTrain line = random_train({9}, {}, 0);
    CHECK(norm(solve(laplacian({9}, 0), laplacian({9}, 0) * line, constant_train({9}, 1)).train - line) <
          1e-10);
}
