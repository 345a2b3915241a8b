// The wrappers of the tuned methods, round a variant that is not the library's.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Most of the way to the ridge solution.
struct Relaxed {
    double penalty = 0;
    static constexpr auto loss = relative_error;

    Vector operator()(const auto& local) const {
        Vector next;
        next(s) = 0.7 * Ridge{penalty}(local)(s) + 0.3 * local.start()(s);
        return next;
    }
};

} // namespace

TEST_CASE("a penalty fades, and extrapolation gains on a slow variant") {
    const TensorTrain truth = random_train(Dimensions(4, 3), {2, 2, 2}, 1);
    const testing::Problem table(truth, 4, 3, 60, 0);
    const Sweep plain(round(truth + 0.1 * random_train(Dimensions(4, 3), {2, 2, 2}, 2), {.max_rank = 2}),
                      Regression(Samples(table.data())), Relaxed{});
    const Stop stop{.max_sweeps = 40};
    CHECK(run(Extrapolated(plain), stop).score.loss < 0.1 * run(Sweep(plain), stop).score.loss);

    Steered fading(plain, FadingPenalty{.first = 1e-6, .decay = 0.5});
    CHECK(fading.update.penalty == 1e-6);
    run(fading, {.max_sweeps = 2});
    CHECK(fading.rule.penalties == std::vector{1e-6, 5e-7, 2.5e-7});
    CHECK(fading.update.penalty == 2.5e-7);
}

TEST_CASE("restarts keep the best result, and end at one that is good enough or interrupted") {
    std::vector<Result<int>> results{{0, {0.5}}, {1, {0.2}}, {2, {0.3}}, {3, {0.01}}, {4, {0.0}}};
    const auto attempt = [&](std::size_t number) { return results.at(number); };
    CHECK(with_restarts(attempt, {.attempts = 3}).train == 1);
    CHECK(with_restarts(attempt, {.good_enough = 0.1}).train == 3);
    results[2].reason = StopReason::cancelled;
    CHECK(with_restarts(attempt).train == 1);
    CHECK(with_restarts(attempt).reason == StopReason::cancelled);
}

TEST_CASE("learned weights are a power of the slices' norms") {
    const TensorTrain train =
        to_dense(sparse_train({{{0, 0}, 3.0}, {{1, 0}, 0.3}}, Weights::polynomial({2, 2}, 0)));
    std::vector<double> seen;
    with_learned_weights(Result<TensorTrain>{train, {0.5}},
                         [&](const Weights& omega) {
                             seen.push_back(omega[0][1] / omega[0][0]);
                             return Result<TensorTrain>{train, {0.6}};
                         },
                         {0.5, 1});
    REQUIRE(seen.size() == 2);
    CHECK(std::abs(seen[0] - 10) + std::abs(seen[1] - 100) < 1e-10);
}

TEST_CASE("all the wrappers together let a variant fit from fewer samples than it has parameters", "[long]") {
    const testing::Problem table(smooth, 5, 6, 100, 0);
    const auto start = [](std::size_t attempt) {
        return random_train(Dimensions(5, 6), {3, 3, 3, 3}, attempt);
    };
    const auto variant = [](const TensorTrain& from, Regression problem) {
        return Sweep(from, std::move(problem), Relaxed{});
    };
    CHECK(table.error(run(variant(start(0), Regression(Samples(table.data())))).train) > 0.3);
    CHECK(table.error(tuned_fit<TensorTrain>(Samples(table.data()), variant, {start}).train) < 0.02);
}
