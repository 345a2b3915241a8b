// The published algorithms run as long as they are told to.
#include "../support.hpp"

using namespace eintrain;

TEST_CASE("the methods of paper B run exactly the sweeps asked for, even with nothing left to gain") {
    const double factor = GENERATE(1.0, 0.0);
    const testing::Problem table([&](const double* x) { return factor * x[0] * x[2]; }, 3, 3, 40, 0);
    constexpr std::size_t sweeps = 9; // more than any patience
    std::size_t seen = 0;
    const auto count = [&](const SweepDone& done) { CHECK(done.sweep == ++seen); };
    const auto check = [&](const auto& result, double loss) {
        CHECK(result.sweeps == sweeps);
        CHECK(std::exchange(seen, 0) == sweeps);
        CHECK(result.best_sweep == sweeps);
        CHECK(result.score.loss < loss);
    };
    const paper::Loop loop{.sweeps = sweeps, .observer = count};
    check(paper::als(table.data(), {.loop = loop}), 1e-12);
    for (const auto variant : {paper::Variant::plain_als, paper::Variant::salsa}) {
        const double loss = variant == paper::Variant::salsa ? 1 : 1e-12;
        check(paper::block_als(table.data(), {.variant = variant, .loop = loop}), loss);
        check(paper::block_augmented_als(table.data(), {.variant = variant, .loop = loop}), loss);
        check(paper::block_sum_als(table.data(), {.variant = variant, .loop = loop}), 1);
    }
}

TEST_CASE("paper::sals and paper::ssals run exactly the sweeps asked for on an exact problem") {
    const testing::Problem table([](const double* x) { return 1 + x[0]; }, 3, 3, 40, 0);
    const paper::SparseLoop loop{.sweeps = 9, .validation = 0};
    const auto check = [](const auto& result) {
        CHECK(result.sweeps == 9);
        CHECK(result.score.loss < 1e-4);
    };
    check(paper::sals(table.data(), {.lasso = {.steps = 8}, .loop = loop}));
    check(paper::ssals(table.data(), {.lasso = {.steps = 8}, .loop = loop}));
}

TEST_CASE("paper::sals and paper::ssals go on after the LASSO has chosen 0") {
    const double factor = GENERATE(0.0, 1.0);
    const testing::Problem table([&](const double* x) { return factor * x[2]; }, 3, 3, 40, 0);
    const paper::SparseLoop loop{.sweeps = 9, .validation = 0};
    const LassoOptions lasso{.lambda = 100};
    const auto check = [&](const auto& result) {
        CHECK(result.sweeps == 9);
        CHECK(norm(testing::plain_entries(result.train)) < 1e-100);
    };
    check(paper::sals(table.data(), {.lasso = lasso, .loop = loop}));
    check(paper::ssals(table.data(), {.lasso = lasso, .loop = loop}));
    check(paper::ssals(table.data(), {.lasso = lasso, .spare = 0, .loop = loop}));
}

TEST_CASE("paper::sals finds a function of the last input, though its first step finds nothing") {
    const testing::Problem table([](const double* x) { return x[2]; }, 3, 3, 40, 0);
    CHECK(table.error(paper::sals(table.data()).train) < 1e-4);
}

TEST_CASE("a published fit that is cancelled has no error estimate") {
    const testing::Problem table(testing::smooth, 3, 3, 60, 0);
    std::size_t sweeps = 0;
    const Model model = fit(table.points, table.values,
                            {.method = Method::als,
                             .degree = 2,
                             .fit = {.stop = {.cancelled = [&] { return sweeps > 3; }},
                                     .observer = [&](const SweepDone& /*done*/) { ++sweeps; }},
                             .as_published = true});
    CHECK(model.outputs[0].fit.stopped == "cancelled");
    CHECK(!model.outputs[0].fit.estimated_error);
}

TEST_CASE("with held-out samples, the alternation still gives every degree its turn") {
    const testing::Problem table(
        [](const double* x) { return x[0] * (5 * x[0] * x[0] - 3) * x[1] * (5 * x[1] * x[1] - 3); }, 2, 7,
        400, 0);
    CHECK(table.error(paper::block_sum_als(table.data(), {.loop = {.validation = 0.1}}).train) < 1e-6);
}
