// Each route of the default fit on its own, and the search on more rows than its first stage takes.
#include "../../../solvers/surrogate/fit/routes/blend/distil.hpp"
#include "../../../solvers/surrogate/fit/search.hpp"
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// A table as the routes see it.
struct RouteTrial {
    testing::Problem table;
    automatic::Rows rows;
    automatic::Matrix test_points;
    FitOptions limits;
    automatic::SearchOptions options;
    automatic::Progress progress{limits};
    automatic::Findings found{options, progress};

    RouteTrial(const auto& truth, std::size_t inputs, std::size_t count, double noise = 0)
        : table(truth, inputs, 4, count, 0) {
        rows = {std::vector(inputs, Law::uniform()),
                {},
                table.values,
                Vector({count}, 1.0),
                Vector({count}, 1 / static_cast<double>(count))};
        rows.values(n) += noise * random_tensor({count}, 1)(n);
        rows.points(i, n) = table.points(n, i);
        test_points(i, n) = table.test_points(n, i);
    }

    double error(const automatic::Candidate& candidate) const {
        return relative_error((*candidate.function)(test_points), table.test_values);
    }
    double error(const automatic::StandardTrain& train) const {
        return relative_error(train(rows.laws, test_points), table.test_values);
    }
};

double three_terms(const double* x) {
    return 1 + x[0] * x[5] * x[5] - 2 * x[1] * x[3];
}

double wave(const double* x) {
    return std::sin(x[0] + x[1] * x[2]);
}

} // namespace

TEST_CASE("the sparse route finds few terms exactly, in the values or in their logarithms") {
    RouteTrial plain(three_terms, 6, 60);
    automatic::sparse_route()(plain.rows, plain.found);
    CHECK(plain.found.exact);
    CHECK(plain.found.candidates.at(0).function->coefficients.size() == 4); // x₅² has a constant part
    CHECK(plain.error(plain.found.candidates[0]) < 1e-13);

    // The pole of the logarithm must stay at 0 when more rows widen the range.
    RouteTrial positive([](const double* x) { return std::exp(three_terms(x)); }, 6, 300);
    automatic::Route route = automatic::sparse_route();
    route(positive.rows.first(50), positive.found);
    route(positive.rows, positive.found);
    CHECK(positive.found.candidates.at(1).route == "warped sparse");
    CHECK(positive.error(positive.found.candidates[1]) < 1e-11);
}

TEST_CASE("the kernel route's leave-one-out errors are those at new points, and it finds a ridge", "[long]") {
    RouteTrial trial([](const double* x) { return std::tanh(x[0] - x[1] + x[2] + x[3] / 2 + x[4]); }, 5, 80);
    automatic::kernel_route()(trial.rows, trial.found);
    const automatic::Candidate& last = trial.found.candidates.back();
    CHECK(last.route == "kernel with ridges");
    CHECK(trial.error(last) < 1e-3);

    RouteTrial noisy(wave, 3, 150, 0.05);
    automatic::kernel_route()(noisy.rows, noisy.found);
    CHECK(std::abs(noisy.rows.rms(noisy.found.candidates.at(0).residuals) - 0.058) < 0.012);
}

TEST_CASE("the blend gives equal shares to equal, independent errors, and none to a much larger one") {
    RouteTrial trial(three_terms, 6, 400);
    automatic::sparse_route()(trial.rows, trial.found);
    std::vector candidates(3, trial.found.candidates.at(0));
    for (std::size_t place = 0; place < 3; ++place) {
        candidates[place].residuals(n) = (place == 1 ? 5 : 1) * random_tensor({400}, place)(n);
    }
    const std::vector<double> shares = automatic::blend_shares(candidates, trial.rows);
    CHECK(shares[1] == 0);
    CHECK(std::abs(shares[0] - 0.5) < 0.1);
    CHECK(std::abs(shares[0] + shares[2] - 1) < 1e-15);

    automatic::blend_route(0)(trial.rows, trial.found);
    CHECK(trial.error(trial.found.train.value().function) < 1e-12);
}

TEST_CASE("distillation meets its tolerance, leaves out idle inputs, and keeps each term's inputs together") {
    RouteTrial trial([](const double* x) { return std::exp(three_terms(x) / 3); }, 6, 100);
    automatic::sparse_route()(trial.rows, trial.found);
    const automatic::Blend function{{{1.0, trial.found.candidates.at(0).function}}};
    std::mt19937_64 engine(0);
    automatic::blend::Probes probes(trial.rows, engine);
    std::size_t parameters = 0;
    for (const double tolerance : {1e-3, 1e-8}) {
        const auto train =
            automatic::blend::distil(function, probes, {tolerance, {0, 5, 2, 1, 3, 4}, 96, 128});
        CHECK(trial.error(train) < 2 * tolerance);
        CHECK(train.inputs == Dimensions{0, 5, 1, 3});
        CHECK(train.train.rank(2) == 1);
        CHECK(train.train.parameters() > std::exchange(parameters, train.train.parameters()));
    }
    RouteTrial terms(three_terms, 6, 100);
    automatic::sparse_route()(terms.rows, terms.found);
    const Dimensions order =
        automatic::blend::input_order({{{1.0, terms.found.candidates.at(0).function}}}, probes, 1e-6);
    CHECK(std::abs(std::ranges::find(order, 0) - std::ranges::find(order, 5)) == 1);
    CHECK(std::abs(std::ranges::find(order, 1) - std::ranges::find(order, 3)) == 1);
}

TEST_CASE("the low-rank route raises the ranks and degrees of a coarse start until it is exact", "[long]") {
    RouteTrial trial([](const double* x) { return std::cos(std::reduce(x, x + 5) / 3); }, 5,
                     300); // of rank 2
    trial.found.train = {{{0, 1, 2, 3, 4}, constant_train(Dimensions(5, 1), 1)}, 0.1, 0.1};
    automatic::low_rank_route()(trial.rows, trial.found);
    CHECK(trial.found.train->route == "low rank");
    CHECK(trial.error(trial.found.train->function) < 1e-11);
    CHECK(trial.found.train->error < 1e-11);
}

TEST_CASE("a product of factors that change sign is found from a start of rank 1", "[long]") {
    const testing::Problem table(
        [](const double* x) {
            return std::accumulate(
                x, x + 8, 1.0, [](double so_far, double own) { return so_far * std::sin(2 * own + 0.5); });
        },
        8, 2, 500, 0);
    CHECK(table.error(fit(table.points, table.values, {.laws = {8, Law::uniform()}})) < 1e-9);
}

TEST_CASE("more rows than the kernel learns from, or solves on, still lower the error", "[long]") {
    RouteTrial trial(wave, 3, 5000, 0.02);
    automatic::Search search(trial.options, trial.progress);
    double before = 1;
    for (const std::size_t count : {500, 1500, 5000}) {
        CAPTURE(count);
        const automatic::TrainFit fit = search.fit(trial.rows.first(count));
        CHECK(trial.error(fit.function) < 0.8 * before);
        CHECK(std::abs(fit.error - 0.021) < 0.002);
        before = trial.error(fit.function);
    }
    CHECK(before < 0.006);
}

TEST_CASE("a search in stages is exact at low rank, and its route then goes on alone", "[long]") {
    const auto two_products = [](const double* x) { // with 4,096 terms
        const auto product = [x](double slope) {
            return std::accumulate(x, x + 12, 1.0,
                                   [slope](double so_far, double own) { return so_far * (1 + slope * own); });
        };
        return product(0.5) - product(-0.3);
    };
    RouteTrial trial(two_products, 12, 900);
    automatic::Search search(trial.options, trial.progress);
    CHECK(search.fit(trial.rows.first(850)).route == "low rank");
    const std::size_t steps = trial.progress.history.size();
    CHECK(trial.error(search.fit(trial.rows).function) < 1e-11);
    CHECK(trial.progress.history.size() - steps < 8);
}
