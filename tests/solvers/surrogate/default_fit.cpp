// The default fit: what it must find with nothing to tune, and what it says of its own error.
#include "../support.hpp"

#include <numbers>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Fits with the laws given, as uniform on [−1, 1].
Model fit_uniform(const testing::Problem& table, ModelOptions options = {}) {
    options.laws.assign(table.points.extent(1), Law::uniform());
    return fit(table.points, table.values, options);
}

double rational(const double* x) {
    return x[0] / (1.6 + x[1] * x[2]) + std::sqrt(2.1 + x[0] * x[3] + x[2]);
}

double covered(const Model& model, const testing::Problem& table) {
    Vector inside;
    inside(n) = map([](double spare) { return spare >= 0 ? 1.0 : 0.0; },
                    model.half_widths(table.test_points)(n, at(0)) -
                        abs(model.predict(table.test_points)(n, at(0)) - table.test_values(n)));
    return sum(n, inside(n)) / static_cast<double>(inside.size());
}

} // namespace

TEST_CASE("a few pure interactions of distant inputs are exact from 100 rows, and the rest is idle",
          "[long]") {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        CAPTURE(seed);
        const testing::Problem table(
            [](const double* x) {
                return x[1] * x[38] - 2 * x[5] * x[20] * x[33] + 0.5 * x[9] * x[9] * x[27];
            },
            40, 2, 100, seed);
        const Model model = fit(table.points, table.values);
        CHECK(table.error(model) < 1e-11);
        CHECK(model.outputs[0].fit.route == "sparse");
        CHECK(model.outputs[0].fit.stopped == "converged");
        CHECK(model.bases[0].inputs.size() == 7);
        CHECK(std::ranges::max(model.bases[0].ranks()) <= 3); // the order keeps each term together
    }
}

TEST_CASE("a dense quadratic is exact from few more rows than terms") {
    const testing::Problem table(
        [](const double* x) { return std::pow(x[0] - x[1] + x[2] - x[3] + x[4] + x[5], 2) + x[1]; }, 6, 2, 40,
        1);
    CHECK(table.error(fit(table.points, table.values)) < 1e-11);
}

TEST_CASE("smooth functions of low rank in a dozen inputs reach 1e-9 from 500 rows", "[long]") {
    const auto wave = [](const double* x) { return std::sin(0.3 + std::accumulate(x, x + 12, 0.0) / 3); };
    const auto product = [](const double* x) {
        return std::accumulate(x, x + 12, 1.0, [](double so_far, double own) {
            return so_far * (1 + 1.1 * std::sin(own) * std::cos(own));
        });
    };
    const testing::Problem waves(wave, 12, 2, 500, 0);
    const Model model = fit_uniform(waves);
    CHECK(waves.error(model) < 1e-9);
    CHECK(std::ranges::max(model.bases[0].ranks()) <= 3);
    const testing::Problem products(product, 12, 2, 500, 0);
    CHECK(products.error(fit_uniform(products)) < 1e-9);
}

TEST_CASE("inputs and values that span many orders of magnitude") {
    std::mt19937_64 engine(3);
    const std::vector laws{Law::log_uniform(1e-9, 1e-5), Law::log_uniform(10, 1e4), Law::uniform(1e7, 2e7)};
    const Tensor<double, 2> points = draw(laws, {60, 1});
    const Tensor<double, 2> others = draw(laws, {200, 2});
    const auto power_law = [](const Tensor<double, 2>& where) {
        Vector values;
        values(n) = sqrt(where(n, at(0))) / where(n, at(1)) * exp(where(n, at(2)) / 1e7);
        return values;
    };
    const Model model = fit(points, power_law(points));
    CHECK(model.inputs[0].law.kind() == Law::Kind::log_uniform);
    CHECK(model.inputs[2].law.kind() == Law::Kind::uniform);
    CHECK(relative_error(column(model.predict(others), 0), power_law(others)) < 1e-8);
}

TEST_CASE("every law, and an exact polynomial under it") {
    const std::vector laws{Law::normal(3, 2), Law::gamma(2, 0.5), Law::beta(2, 0.7, 0, 5),
                           Law::log_normal(1, 0.5), Law::log_uniform(1, 100)};
    const auto truth = [](const Tensor<double, 2>& x) {
        Vector values;
        values(n) = x(n, at(0)) * x(n, at(1)) + pow(x(n, at(2)), 2) * log(x(n, at(3))) - log(x(n, at(4)));
        return values;
    };
    const Tensor<double, 2> points = draw(laws, {90, 1});
    const Tensor<double, 2> others = draw(laws, {100, 2});
    const Model model = fit(points, truth(points), {.laws = {laws.begin(), laws.end()}});
    CHECK(relative_error(column(model.predict(others), 0), truth(others)) < 1e-10);
}

TEST_CASE("the estimate and the intervals hold on new rows", "[long]") {
    for (const double noise : {0.0, 0.05}) {
        for (std::uint64_t seed = 0; seed < 2; ++seed) {
            CAPTURE(noise, seed);
            std::mt19937_64 engine(seed);
            const testing::Problem table(
                [&](const double* x) { return rational(x) + noise * std::normal_distribution()(engine); }, 6,
                2, 120, seed);
            const Model model = fit_uniform(table);
            CHECK(table.error(model) < 0.01 + noise);
            CHECK(std::abs(std::log(model.outputs[0].fit.estimated_error.value() / table.error(model))) <
                  std::log(2.5));
            CHECK(std::abs(covered(model, table) - 0.89) < 0.1);
        }
    }
}

TEST_CASE("without a law, the estimate counts corners that no row has come near, unless none can", "[long]") {
    const auto steep = [](const Tensor<double, 2>& x) { // nearly singular in one corner
        Vector values;
        values(n) =
            log(3.3 + x(n, at(0)) + x(n, at(1)) * x(n, at(2)) + 0.5 * x(n, at(3))) * (1 + 0.3 * x(n, at(4)));
        return values;
    };
    for (const double dependence : {0.0, 0.8}) {
        CAPTURE(dependence);
        const auto drawn = [&](std::size_t count, std::uint64_t seed) {
            Tensor<double, 2> points = draw({5, Law::uniform()}, {count, seed});
            points(n, at(3)) = (1 - dependence) * points(n, at(3)) - dependence * points(n, at(0));
            return points;
        };
        const Tensor<double, 2> points = drawn(400, 1);
        const Tensor<double, 2> others = drawn(20000, 0);
        const Model model = fit(points, steep(points));
        const double error = relative_error(column(model.predict(others), 0), steep(others));
        CHECK(std::abs(std::log(model.outputs[0].fit.estimated_error.value() / error)) < std::log(4));
    }
}

TEST_CASE("awkward tables fit as well as clean ones", "[long]") {
    const testing::Problem clean(rational, 4, 2, 120, 0);
    const Model reference = fit(clean.points, clean.values);
    const double allowed = 3 * clean.error(reference);
    SECTION("a large offset, and inputs in units 1e16 apart") {
        testing::Problem table = clean;
        for (Tensor<double, 2>* points : {&table.points, &table.test_points}) {
            (*points)(n, at(0)) = 1e-8 * (*points)(n, at(0));
            (*points)(n, at(1)) = 1e8 * (*points)(n, at(1)) - 5e8;
        }
        table.values(n) += 1e9;
        Vector predicted;
        predicted(n) = fit(table.points, table.values).predict(table.test_points)(n, at(0)) - 1e9;
        CHECK(relative_error(predicted, clean.test_values) < allowed);
    }
    SECTION("a copied column, repeated rows and tiny weights") {
        const auto widened = [](const Tensor<double, 2>& points, std::size_t times) {
            Tensor<double, 2> wide({times * points.extent(0), 5});
            wide(k * n, range(i, 0, 4)) = Vector({times}, 1.0)(k) * points(n, i);
            wide(n, at(4)) = 3 - 2 * wide(n, at(1));
            return wide;
        };
        Vector values;
        values(k * n) = Vector({3}, 1.0)(k) * clean.values(n);
        const Model model = fit(widened(clean.points, 3), values, {.weights = Vector({360}, 1e-200)});
        CHECK(relative_error(column(model.predict(widened(clean.test_points, 1)), 0), clean.test_values) <
              allowed);
        CHECK(moments(model)[0].sobol_total[4] == 0);
    }
    SECTION("columns of two and three levels") {
        const auto stepped = [](const double* x) {
            return std::array{x[0] > 0 ? 1.0 : -1.0, std::round(x[1]), x[2], x[3]};
        };
        testing::Problem table([&](const double* x) { return rational(stepped(x).data()); }, 4, 2, 120, 0);
        for (Tensor<double, 2>* points : {&table.points, &table.test_points}) {
            for (double* row = points->data(); row != points->data() + points->size(); row += 4) {
                std::ranges::copy(stepped(row), row);
            }
        }
        CHECK(table.error(fit(table.points, table.values)) < allowed);
    }
    SECTION("rows of tiny weight that are wrong") {
        testing::Problem table(rational, 4, 2, 160, 0);
        Vector weights({160}, 1.0);
        weights(range(n, 120, 160)) = 1e-12;
        table.values(range(n, 120, 160)) += 1;
        CHECK(table.error(fit(table.points, table.values, {.weights = weights})) < allowed);
    }
    SECTION("far outside the rows, a prediction stays of the values' size") {
        CHECK(std::abs(reference(std::array{1.5, 1.5, -1.0, 1.5})) < 100);
        CHECK(reference.half_widths(Tensor<double, 2>({1, 4}, 3.0)).data()[0] >
              3 * reference.half_widths(Tensor<double, 2>({1, 4}, 0.5)).data()[0]);
    }
}

TEST_CASE(
    "an outlier, a step, wild weights and far tails leave the model and its estimate of the values' size",
    "[long]") {
    testing::Problem table([](const double* x) { return 2 + x[0] * x[1]; }, 2, 2, 60, 0);
    table.values(at(7)) += 10;
    CHECK(fit(table.points, table.values).outputs[0].fit.estimated_error.value() < 2);

    const testing::Problem step([](const double* x) { return x[0] > 0.2 ? 1.0 : 0.0; }, 2, 2, 100, 1);
    CHECK(std::abs(fit(step.points, step.values)(std::array{-1.2, 0.0})) < 2);

    const testing::Problem clean(rational, 4, 2, 100, 0);
    Vector weights;
    weights(n) = exp(400 * clean.test_points(range(n, 0, 100), at(0)));
    CHECK(clean.error(fit(clean.points, clean.values, {.weights = weights})) < 0.05);

    const Tensor<double, 2> points = draw({Law::normal()}, {80, 0});
    Vector values;
    values(n) = tanh(points(n, at(0)));
    CHECK(std::abs(fit(points, values, {.laws = {Law::normal()}})(std::array{50.0})) < 1e3);
}

TEST_CASE("a field of many outputs shares one basis", "[long]") {
    constexpr std::size_t outputs = 400;
    const auto field = [](const Tensor<double, 2>& points) {
        Vector places({outputs});
        std::ranges::generate(places.values(), [place = 0.0]() mutable { return place++ / outputs; });
        Tensor<double, 2> values;
        values(n, o) = sin(3 * places(o)) * exp(places(o) * points(n, at(0))) +
                       places(o) * points(n, at(1)) * points(n, at(2));
        return values;
    };
    const testing::Problem table(smooth, 3, 2, 80, 0);
    const Model model = fit(table.points, field(table.points), {.laws = {3, Law::uniform()}});
    REQUIRE(model.bases.size() == 1);
    CHECK(model.bases[0].trains.size() < 20);
    CHECK(distance(model.predict(table.test_points), field(table.test_points)) < 1e-8);
    const std::vector<Moments> all = moments(model);
    CHECK(all[0].sobol_first.empty());
    CHECK(std::abs(all[200].mean - std::sin(1.5) * std::sinh(0.5) / 0.5) < 1e-9);
    CHECK(model.outputs[399].fit.estimated_error.value() < 1e-7);
}

TEST_CASE("a fit goes on from an earlier model, which may have found what it would miss", "[long]") {
    const TensorTrain truth = random_train({4, 4, 4, 4, 4, 4}, {2, 2, 2, 2, 2}, 3);
    const testing::Problem table(truth, 6, 4, 130, 0);
    Model earlier{std::vector(6, Input{"", Law::uniform()}),
                  {{{0, 1, 2, 3, 4, 5},
                    table.dictionaries,
                    {(truth + 1e-3 * random_train({4, 4, 4, 4, 4, 4}, {1, 1, 1, 1, 1}, 4)).cores()}}},
                  {{"", 0, {1.0}}}};
    CHECK(table.error(fit(table.points, table.values, {.start = &earlier})) < 1e-9);
    earlier.bases[0].trains = {
        round(TensorTrain(detail::dense_cores(earlier.bases[0].trains[0])), {.max_rank = 2}).cores()};
    CHECK(table.error(fit(table.points, table.values,
                          {.method = Method::als, .degree = 3, .start = &earlier})) < 1e-5);
    CHECK_THROWS_WITH(fit(table.points, table.values, {.method = Method::sals, .start = &earlier}),
                      says("goes on from"));
    earlier.outputs[0].fit.samples = 200;
    CHECK_THROWS_WITH(fit(table.points, table.values, {.start = &earlier}), says("give its rows too"));
}

TEST_CASE("bounds on degree and rank hold, and a cancelled fit keeps what it has") {
    const testing::Problem table(smooth, 3, 2, 24, 0);
    std::size_t steps = 0;
    const Model model = fit(table.points, table.values,
                            {.degree = 2,
                             .rank = 2,
                             .fit = {.stop = {.cancelled = [&] { return steps > 5; }},
                                     .observer = [&](const SweepDone& /*done*/) { ++steps; }}});
    CHECK(model.outputs[0].fit.stopped == "cancelled");
    CHECK(table.error(model) < 0.3);
    CHECK(std::ranges::max(model.bases[0].ranks()) <= 2);
    CHECK(std::ranges::max(model.bases[0].dictionaries, {}, &Dictionary::size).size() <= 3);
}

TEST_CASE("the Sobol indices of Ishigami's function, from 500 rows", "[long]") {
    constexpr double pi = std::numbers::pi;
    const testing::Problem table(
        [](const double* x) {
            return std::sin(pi * x[0]) * (1 + 0.1 * std::pow(pi * x[2], 4)) +
                   7 * std::pow(std::sin(pi * x[1]), 2);
        },
        3, 2, 500, 0);
    const Model model = fit_uniform(table);
    const double first = std::pow(1 + 0.02 * std::pow(pi, 4), 2) / 2;
    const double both = 0.08 * std::pow(pi, 8) / 225;
    const double variance = first + 49.0 / 8 + both;
    const Moments found = moments(model)[0];
    CHECK(std::abs(found.sobol_first[0] - first / variance) < 1e-10);
    CHECK(std::abs(found.sobol_total[2] - both / variance) < 1e-10);
    CHECK(std::abs(sobol_pairs(model).array()(2, 0) - both / variance) < 1e-10);
}

TEST_CASE("the indices of a sum of 225 inputs", "[long]") {
    const testing::Problem table([](const double* x) { return std::accumulate(x, x + 225, 0.0); }, 225, 2,
                                 400, 0);
    const Moments found = moments(fit_uniform(table))[0];
    for (const std::size_t input : {0, 100, 224}) {
        CHECK(std::abs(found.sobol_first[input] - 1.0 / 225) < 1e-12);
        CHECK(std::abs(found.sobol_total[input] - 1.0 / 225) < 1e-12);
    }
}
