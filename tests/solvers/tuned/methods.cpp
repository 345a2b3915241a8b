// The named methods recover members of their spaces.
#include "../support.hpp"

#include <numbers>
#include <set>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("ALS recovers a random train of order 6, dimension 4 and rank 3 from 2,000 samples", "[long]") {
    int recovered = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const testing::Problem table(random_train(Dimensions(6, 4), Dimensions(5, 3), 500 + seed), 6, 4, 2000,
                                     seed);
        recovered += table.error(als(table.data(), {.rank = 3, .fit = {.seed = seed}}).train) < 1e-12 ? 1 : 0;
    }
    CHECK(recovered >= 9);
}

TEST_CASE("the three block methods recover a random member of their space", "[long]") {
    const PolynomialSpace space{.order = 5, .degree = 3, .max_group = 2, .seed = 777};
    const testing::Problem homogeneous(homogeneous_train(space), 5, 4, 600, 0);
    const auto found = block_als(homogeneous.data(), {.max_group = 2});
    CHECK(homogeneous.error(found.train) < 1e-10);
    CHECK(found.train.parameters() == homogeneous_train(space).parameters());

    const testing::Problem direct(DirectSum{direct_sum_trains(space)}, 5, 4, 1000, 1);
    CHECK(direct.error(block_sum_als(direct.data(), {.max_group = 2}).train) < 1e-10);

    const testing::Problem augmented(without_shadow(augmented_train(space)), 5, 4, 1000, 2);
    CHECK(augmented.error(without_shadow(block_augmented_als(augmented.data(), {.max_group = 2}).train)) <
          1e-10);
}

TEST_CASE("the alternation raises its degree as far as the data has one") {
    const testing::Problem table([](const double* x) { return 1 + x[0] + x[1] * x[2]; }, 3, 6, 200, 0);
    const auto result = block_sum_als(table.data(), {.raise_degree = true});
    CHECK(result.train.parts.size() == 3);
    CHECK(table.error(result.train) < 1e-10);

    // Degree 3 adds nothing to an even function, and the best sum so far stays.
    const testing::Problem even([](const double* x) { return std::cos(x[0] * x[1]) + x[0] * x[0]; }, 2, 4,
                                200, 0);
    CHECK(even.error(block_sum_als(even.data(), {.raise_degree = true}).train) < 0.05);
}

TEST_CASE("SALSA and two sites find the ranks 2, 4, 5, 3, 2 from rank 1", "[long]") {
    const Dimensions ranks{2, 4, 5, 3, 2};
    const testing::Problem table(random_train(Dimensions(6, 4), ranks, 42), 6, 4, 3000, 0);
    for (const auto& result : {salsa(table.data()), two_site_als(table.data())}) {
        CHECK(table.error(result.train) < 1e-8);
        CHECK(result.train.ranks() == ranks);
    }
}

TEST_CASE("ranks adapt on a dictionary whose functions all have mean 0") {
    const auto sines = Dictionary::custom(3, [](double x, std::span<double> values) {
        std::ranges::generate(values, [x, k = 0]() mutable {
            return std::numbers::sqrt2 * std::sin(++k * std::numbers::pi * x);
        });
    });
    testing::Problem table(
        [](const double* x) {
            return std::sin(std::numbers::pi * x[0]) * std::sin(std::numbers::pi * x[1]) *
                   std::sin(std::numbers::pi * x[2]);
        },
        3, 3, 200, 0);
    table.dictionaries.assign(3, sines);
    CHECK(table.error(salsa(table.data()).train) < 1e-8);
    CHECK(table.error(two_site_als(table.data()).train) < 1e-8);
}

TEST_CASE("block-sparse SALSA finds the group sizes, within their bound", "[long]") {
    const BlockTrain truth = homogeneous_train({.order = 6, .degree = 3, .max_group = 2, .seed = 9});
    const testing::Problem table(truth, 6, 4, 1500, 0);
    const auto result = salsa(table.data(), truth.format());
    CHECK(table.error(result.train) < 1e-8);
    const BlockTrain bounded = salsa(table.data(), truth.format(), {.max_rank = 1}).train;
    for (std::size_t bond = 0; bond <= 6; ++bond) {
        CHECK(std::ranges::is_permutation(result.train.bond(bond), truth.bond(bond)));
        CHECK(std::set(bounded.bond(bond).begin(), bounded.bond(bond).end()).size() == bounded.rank(bond));
    }
}

TEST_CASE("SALS grows its support to a product of distant inputs") {
    const testing::Problem table([](const double* x) { return 1 + x[0] + 2 * x[2] * x[9]; }, 12, 6, 150, 0);
    const auto result = sals(table.data());
    CHECK(table.error(result.train) < 1e-10);
    CHECK(std::ranges::count_if(coefficients(result.train),
                                [](const Coefficient& term) { return std::abs(term.value) > 1e-10; }) == 3);
}

TEST_CASE("SSALS fits a product that is not sparse, and takes weights of the user's", "[long]") {
    const testing::Problem table([](const double* x) { return std::exp(std::reduce(x, x + 5) / 2); }, 5, 10,
                                 200, 0);
    CHECK(table.error(ssals(table.data()).train) < 1e-6);
    const auto own = ssals(table.data(), {.omega = Weights::exponential(Dimensions(5, 10), 2)});
    CHECK(table.error(own.train) < 1e-3);
    CHECK(own.train.format().omega[0].data()[3] == 8);
}

TEST_CASE("SSALS fits a product whose norm lies at a few samples", "[long]") {
    int fitted = 0;
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
        const testing::Problem table([](const double* x) { return std::exp(std::reduce(x, x + 10)); }, 10, 8,
                                     600, seed);
        fitted += table.error(ssals(table.data()).train) < 0.02 ? 1 : 0;
    }
    CHECK(fitted >= 2);
}

TEST_CASE("on many noisy rows, SALS and SSALS find the few terms, and learn which inputs are idle",
          "[long]") {
    const auto truth = [](const double* x) { return 1 + x[0] + 2 * x[1] * x[2]; };
    testing::Problem table(truth, 4, 6, 1500, 0);
    std::mt19937_64 engine(1);
    table.values(n) += 0.05 * random_tensor(engine, 1500)(n);
    const Weights prior = default_weights(table.data());
    const auto check = [&](const auto& result) {
        CHECK(table.error(result.train) < 0.005);
        const Weights& learned = result.train.format().omega;
        CHECK(learned[0].data()[1] < 2 * prior[0].data()[1]);
        CHECK(learned[3].data()[1] > 4 * prior[3].data()[1]);
    };
    check(sals(table.data()));
    check(ssals(table.data()));
}

TEST_CASE("least squares on the full spaces") {
    const testing::Problem table([](const double* x) { return 1 + x[0] * x[3] - x[1] * x[1]; }, 4, 3, 40, 0);
    CHECK(table.error(full_least_squares(table.data(), {0, 2})) < 1e-13);
    CHECK(coefficients(full_least_squares(table.data(), {2, 2})).size() == 10);
}

TEST_CASE("every method takes a warm start, an observer and a request to stop", "[long]") {
    const testing::Problem table(smooth, 3, 4, 150, 0);
    const auto check = [&](const auto& method, auto options) {
        std::size_t sweeps = 0;
        options.fit.observer = [&](const SweepDone& done) { sweeps = done.sweep; };
        options.fit.stop.cancelled = [&] { return sweeps >= 3; };
        const auto early = method(options);
        CHECK(early.reason == StopReason::cancelled);
        CHECK(early.sweeps == sweeps);
        CHECK(early.score.loss < 1);
        options.start = early.train;
        options.fit = {.stop = {.seconds = 0}};
        const auto unmoved = method(options);
        CHECK(unmoved.reason == StopReason::time_limit);
        CHECK(unmoved.score.loss < 1.3 * early.score.loss);
        options.fit = {};
        CHECK(method(options).score.loss < 1.1 * early.score.loss);
    };
    const Data data = table.data();
    check([&](const auto& options) { return als(data, options); }, AlsOptions{});
    check([&](const auto& options) { return block_als(data, options); }, BlockOptions{});
    check([&](const auto& options) { return block_augmented_als(data, options); }, BlockOptions{});
    check([&](const auto& options) { return block_sum_als(data, options); }, BlockSumOptions{});
    check([&](const auto& options) { return salsa(data, options); }, AdaptiveOptions<TensorTrain>{});
    check([&](const auto& options) { return two_site_als(data, options); }, AdaptiveOptions<TensorTrain>{});
    check([&](const auto& options) { return sals(data, options); }, SparseOptions<SparseTrain>{});
    check([&](const auto& options) { return ssals(data, options); }, SparseOptions<OmegaTrain>{});
}

TEST_CASE("options that cannot work are refused by name") {
    const testing::Problem table(smooth, 3, 4, 20, 0);
    CHECK_THROWS_WITH(als(table.data(), {.rank = 0}), says("rank"));
    CHECK_THROWS_WITH(als(table.data(), {.start = constant_train({4, 5, 4}, 1)}), says("mode 1"));
    CHECK_THROWS_WITH(block_als(table.data(), {.degree = 2}), says("degree 2"));
    CHECK_THROWS_WITH(block_sum_als(table.data(), {.raise_degree = true, .fit = {.validation = 0}}),
                      says("raise_degree"));
    CHECK_THROWS_WITH(sals(table.data(), {.lasso = {.lambda = 1, .budget = 1}}), says("not both"));
    CHECK_THROWS_WITH(fit(table.points, table.values, {.method = Method::sals, .rank = 2}),
                      says("takes no rank"));
}
