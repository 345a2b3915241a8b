// Operator problems on which plain two-site sweeps stall, with default options.
#include "../support.hpp"
#include "spin_operators.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

TensorTrain start_of_rank(std::size_t count, std::size_t rank) {
    return random_train(Dimensions(count, 2), full_ranks(Dimensions(count, 2), rank), 1);
}

double ground_energy(const spins::Terms& terms, const TensorTrain& start) {
    const auto pair = lowest_eigenpairs(spins::operator_of(start.order(), terms), start).at(0);
    CHECK(pair.reason == StopReason::converged);
    return pair.score.loss;
}

Vector all_levels(const spins::Matrix& matrix) {
    return eigh(matrix(i, j), i | j).values;
}

} // namespace

TEST_CASE("a start that is an eigenvector, or whose energy is 0, finds the ground state", "[long]") {
    double free_fermions = 0;
    for (int level = 6; level <= 10; ++level) {
        free_fermions += std::cos(level * std::acos(-1.0) / 11);
    }
    for (const std::size_t pattern : {0b0101010101, 0}) {
        CHECK(std::abs(ground_energy(spins::chain(10, 0), spins::basis_state(10, pattern)) - free_fermions) <
              1e-10);
    }
}

TEST_CASE("couplings that skip sites are reached from any rank", "[long]") {
    const std::size_t count = GENERATE(4, 10, 18);
    spins::Terms terms;
    for (std::size_t site = 0; site < std::min<std::size_t>(count / 2, 5); ++site) {
        spins::couple(terms, site, site + count / 2);
    }
    for (const std::size_t rank : {1, 4}) {
        CHECK(std::abs(ground_energy(terms, start_of_rank(count, rank)) +
                       0.25 * static_cast<double>(terms.size())) < 1e-10);
    }
}

TEST_CASE("no level is missed among product states", "[long]") {
    spins::Terms terms;
    for (std::size_t site = 0; site < 20; ++site) {
        terms.push_back({-1 - 0.03 * static_cast<double>(7 * site % 20), {{site, spins::pauli_z}}});
    }
    const auto pairs = lowest_eigenpairs(spins::operator_of(20, terms), start_of_rank(20, 4), 5);
    for (std::size_t level = 1; level < 5; ++level) {
        CHECK(std::abs(pairs.at(level).score.loss - pairs[0].score.loss -
                       (1.94 + 0.06 * static_cast<double>(level))) < 1e-9);
        CHECK(std::ranges::max(pairs[level].train.ranks()) == 1);
    }
}

TEST_CASE("random operators and systems agree with their full matrices", "[long]") {
    const std::uint64_t seed = GENERATE(range(0, 16));
    CAPTURE(seed);
    CHECK(spins::level_error(7, seed, all_levels) < 1e-9);
    CHECK(spins::system_residual(8, seed) < 1e-10);
}

TEST_CASE("environments in blocks act as the dense ones do", "[long]") {
    const OperatorTrain map = spins::operator_of(16, spins::random_terms(16, 4, true));
    const BlockTrain blocks = random_train(BlockSparse::of_degree(Dimensions(16, 2), 8), 16, 1);
    const auto image_at = [&](const auto& train, Window window) {
        OperatorEnvironments environments(map);
        for (std::size_t site = 0; site < window.first; ++site) {
            environments.refresh(train.core(site), site, Direction::right);
        }
        for (std::size_t site = 15; site >= window.first + window.count; --site) {
            environments.refresh(train.core(site), site, Direction::left);
        }
        return dense_copy(environments.apply(window, train.contents(window)));
    };
    REQUIRE(blocks.rank(7) * blocks.rank(8) > 3000);
    for (const Window window : {Window{7, 1}, Window{7, 2}}) {
        const auto expected = image_at(to_dense(blocks), window);
        CHECK(distance(image_at(blocks, window), expected) < 1e-12 * norm(expected));
    }
}

TEST_CASE("a result says converged only if its residual is small") {
    const OperatorTrain chain = spins::operator_of(6, spins::chain(6));
    const auto narrow =
        lowest_eigenpairs(chain, start_of_rank(6, 1), 1, {.truncation = {.max_rank = 2}}).at(0);
    CHECK(narrow.reason == StopReason::stagnated);
    CHECK(std::abs(narrow.score.residual.value() /
                       norm(chain * narrow.train - narrow.score.loss * narrow.train) -
                   1) < 1e-9);

    const OperatorTrain distant =
        spins::operator_of(6, {{2, {}}, {1, {{0, spins::pauli_x}, {5, spins::pauli_x}}}});
    const auto solved = solve(distant, spins::basis_state(6, 0), start_of_rank(6, 1));
    CHECK(solved.reason == StopReason::converged);
    CHECK(std::abs(entry(solved.train, {1, 0, 0, 0, 0, 1}) + 1.0 / 3) < 1e-11);
}

TEST_CASE("all levels of a tiny operator, the operator 0, and one level too many") {
    const OperatorTrain pair = spins::operator_of(2, spins::chain(2));
    const auto pairs = lowest_eigenpairs(pair, spins::basis_state(2, 0), 4);
    CHECK(std::abs(pairs.at(0).score.loss + 0.75) + std::abs(pairs.at(1).score.loss - 0.25) +
              std::abs(pairs.at(3).score.loss - 0.25) <
          1e-12);
    CHECK_THROWS_WITH(lowest_eigenpairs(pair, spins::basis_state(2, 0), 5), says("no eigenvector 5"));
    const auto zeros = lowest_eigenpairs(spins::operator_of(3, {}), 0.0 * start_of_rank(3, 1), 2);
    CHECK((zeros.at(1).score.loss == 0 && std::abs(inner(zeros[0].train, zeros[1].train)) < 1e-9));
}

TEST_CASE("an operator that breaks the charge is refused") {
    spins::Terms terms = spins::chain(6);
    terms.push_back({2, {{0, spins::pauli_x}}});
    const BlockTrain start = random_train(BlockSparse::of_degree(Dimensions(6, 2), 3), 1, 1);
    CHECK_THROWS_WITH(lowest_eigenpairs(spins::operator_of(6, terms), start), says("charge"));
    CHECK_THROWS_WITH(solve(spins::operator_of(6, terms), to_dense(start), start), says("charge"));
}
