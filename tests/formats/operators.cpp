// Operators from terms, and their algebra, against full matrices.
#include "spin_operators.hpp"
#include "support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

spins::Matrix matrix_of_operator(const OperatorTrain& map) {
    Tensor<double, 3> product({1, 1, 1}, 1.0);
    for (std::size_t site = 0; site < map.order(); ++site) {
        product(i * f, j * e, v) = product(i, j, u) * map.core(site)(u, f, e, v);
    }
    return reshaped(product, std::array{product.extent(0), product.extent(1)});
}

} // namespace

TEST_CASE("the algebra of operators agrees with their matrices") {
    const std::uint64_t seed = GENERATE(range(0, 8));
    CAPTURE(seed);
    const spins::Terms first = spins::random_terms(5, seed, false);
    spins::Terms second = spins::random_terms(5, seed + 1, false);
    second.push_back({3, {{4, spins::raise}, {1, spins::pauli_x}, {4, spins::pauli_z}}});
    const OperatorTrain A = spins::operator_of(5, first), B = spins::operator_of(5, second);
    const spins::Matrix X = spins::full_matrix(5, first), Y = spins::full_matrix(5, second);
    const auto equals = [](const OperatorTrain& map, const auto& expected) {
        return norm(i * k, matrix_of_operator(map)(i, k) - expected) < 1e-11;
    };
    CHECK(equals(B, Y(i, k)));
    CHECK(equals(A - 2.5 * transposed(B), X(i, k) - 2.5 * Y(k, i)));
    CHECK(equals(A * B, X(i, j) * Y(j, k)));
    CHECK(equals(round(A + 1e-14 * B, {.tolerance = 1e-13}), X(i, k)));
    CHECK((A + A).ranks() == A.ranks());
    CHECK((is_symmetric(A) && !is_symmetric(B)));

    const TensorTrain state = random_train(Dimensions(5, 2), {2, 3, 3, 2}, seed);
    const Vector U = plain_entries(state);
    CHECK(std::abs(expectation(B, state) - double(U(i) * Y(i, j) * U(j) / (U(k) * U(k)))) < 1e-12);
    CHECK(std::abs(residual_norm(B, state, 2.0 * state) - norm(Y(i, j) * U(j) - 2 * U(i))) < 1e-12);
    const auto [mean, deviation] = spectrum_of(A);
    CHECK(std::abs(mean * mean + deviation * deviation - double(X(i, j) * X(j, i)) / 32) < 1e-12);
}

TEST_CASE("an operator has its least bonds, however many terms it has", "[long]") {
    spins::Terms decaying;
    for (std::size_t second = 1; second < 100; ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            const double strength = std::pow(0.6, second - first);
            spins::couple(decaying, first, second, strength, strength);
        }
    }
    CHECK(std::ranges::max(spins::operator_of(100, decaying).ranks()) == 5);

    // A step to the next of 2¹⁶ points raises one bit, and lowers all after it.
    spins::Terms laplacian{{2, {}}};
    for (std::size_t bit = 0; bit < 32; ++bit) {
        LocalTerm& step = laplacian.emplace_back(LocalTerm{-1, {}});
        for (std::size_t site = bit / 2; site < 16; ++site) {
            step.factors.push_back({site, (site == bit / 2) == (bit % 2 == 0) ? spins::raise : spins::lower});
        }
    }
    CHECK(std::ranges::max(spins::operator_of(16, laplacian).ranks()) == 3);

    std::mt19937_64 engine(1);
    spins::Terms strings(5000);
    for (LocalTerm& term : strings) {
        term.coefficient = std::normal_distribution()(engine);
        for (std::size_t site = 0; site < 12; ++site) {
            const std::size_t choice = engine() % 3;
            term.factors.insert(term.factors.end(), choice == 0 ? 0 : 1,
                                {site, choice == 1 ? spins::pauli_x : spins::pauli_z});
        }
    }
    const OperatorTrain random = spins::operator_of(12, strings);
    CHECK(std::ranges::max(random.ranks()) <= 729);
    double diagonal = 0;
    for (const LocalTerm& term : strings) {
        const bool flips = std::ranges::any_of(term.factors, [](const LocalFactor& factor) {
            return factor.matrix[{0, 1}] != 0;
        });
        diagonal += flips ? 0 : term.coefficient;
    }
    CHECK(std::abs(expectation(random, spins::basis_state(12, 4095)) - diagonal) < 1e-9);
}

TEST_CASE("terms that cannot make an operator are refused") {
    CHECK_THROWS_WITH(spins::operator_of(3, {{std::nan(""), {}}}), says("coefficient"));
    CHECK_THROWS_WITH(spins::operator_of(3, {{1, {{3, spins::pauli_x}}}}), says("mode 3"));
    const std::size_t limit = memory_limit();
    set_memory_limit(2000);
    CHECK_THROWS_WITH(spins::operator_of(30, spins::chain(30)), says("operator needs"));
    set_memory_limit(limit);
}
