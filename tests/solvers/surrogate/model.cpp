// What a model offers beside its values, and what `fit` records in it.
#include "../support.hpp"

#include <fstream>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Three inputs. Outputs 0, 1 and 3 share the first basis, and output 2 lies between them.
Model model_of_two_bases() {
    const std::vector dictionaries(3, Dictionary::legendre(3));
    const FitRecord record{.interval = Interval{0.1, 0.5, 2}};
    return {std::vector(3, Input{"", Law::uniform()}),
            {{{2, 0, 1},
              dictionaries,
              {random_train({3, 3, 3}, {2, 3}, 1).cores(), random_train({3, 3, 3}, {1, 2}, 2).cores()}},
             {{1}, {dictionaries[0]}, {random_train({3}, {}, 3).cores()}}},
            {{"", 0, {1.0, -2.0}, record},
             {"", 0, {0.0, 0.0}, record},
             {"", 1, {4.0}, record},
             {"", 0, {0.5, 3.0}, record}}};
}

} // namespace

TEST_CASE("outputs may share their bases in any order") {
    const Model model = model_of_two_bases();
    const Tensor<double, 2> points = draw(model.laws(), {5, 0});
    const Tensor<double, 2> values = model.predict(points);
    const Tensor<double, 3> slopes = gradients(model, points);
    const std::vector<Tensor<double, 2>> pairs = all_sobol_pairs(model);
    for (std::size_t output = 0; output < 4; ++output) {
        CAPTURE(output);
        const Model alone{model.inputs, model.bases, {model.outputs[output]}};
        CHECK(std::abs(values.array()(4, output) - model(points.values().last(3), output)) < 1e-13);
        CHECK(norm(slopes(n, at(output), i) - gradients(alone, points)(n, at(0), i)) < 1e-13);
        CHECK(distance(pairs.at(output), sobol_pairs(alone)) < 1e-13);
    }
    CHECK(pairs[1].size() == 0);
    CHECK(model.bases[0].ranks() == std::vector<std::size_t>{3, 5});
    CHECK(model.bases[0].parameters() == 6 + 18 + 9 + 3 + 6 + 6);
    CHECK_THROWS_WITH(model(points.values().last(3), 4), says("no output 4"));
    CHECK_THROWS_WITH(sobol_pairs(model, 4), says("no output 4"));
    CHECK_THROWS_WITH(Distribution(model, {10}).exceedance(0, 4), says("no output 4"));
}

TEST_CASE("an interval grows with the prediction, also after a trip through a file") {
    const std::filesystem::path path = "interval_test.json";
    model_of_two_bases().save(path);
    std::ifstream stream(path);
    const Model model = Model::load(stream, "the stream");
    std::filesystem::remove(path);
    // At 1, the first three orthonormal polynomials have the squares 1, 3 and 5.
    const Tensor<double, 2> corner({1, 3}, 1.0);
    Tensor<double, 2> expected;
    expected(n, o) = 0.1 * sqrt(2 + abs(model.predict(corner)(n, o))) * std::sqrt(3.0);
    CHECK(distance(model.half_widths(corner), expected) < 1e-13);
    CHECK(distance(model.half_widths(corner, Tensor<double, 2>({1, 4}, -10.0)),
                   Tensor<double, 2>({1, 4}, 0.6)) < 1e-13);
    CHECK_THROWS_WITH(model.half_widths(corner, corner), says("1 × 3 predictions"));
}

TEST_CASE("points outside the laws are counted, and bad points and models are refused") {
    Model model = model_of_two_bases();
    Tensor<double, 2> points = xt::xtensor<double, 2>{{1, -1, 0}, {2, 2, 0}, {0, 0, -1.5}};
    CHECK(model.extrapolated(points) == 2);
    const Tensor<double, 2> narrow({3, 2});
    CHECK_THROWS_WITH(model.predict(narrow), says("2 inputs, but the model has 3"));
    points(at(1), at(2)) = std::nan("");
    CHECK_THROWS_WITH(model.predict(points), says("input 3 is nan in row 2"));
    CHECK_NOTHROW(model.check());
    model.outputs[2].basis = 0;
    CHECK_THROWS_WITH(model.check(), says("a finite coefficient for each"));
    model.bases[0].inputs = {0, 1, 1};
    CHECK_THROWS_WITH(model.check(), says("an input of its own"));
}

TEST_CASE("the deviation stays in range where the variance does not") {
    Model model = model_of_two_bases();
    const double deviation = std::sqrt(moments(model)[2].variance);
    model.outputs[2].coefficients[0] *= 1e200;
    CHECK(std::abs(moments(model)[2].deviation / deviation / 1e200 - 1) < 1e-13);
}

TEST_CASE("each output of a fit has a record of its own") {
    const testing::Problem table(smooth, 3, 2, 12, 0);
    Tensor<double, 2> values({12, 2});
    values(n, at(0)) = 100 + table.points(n, at(0));
    values(n, at(1)) = table.values(n);
    const double size = norm(table.values);
    const double spread = norm(table.values(n) - double(sum(m, table.values(m))) / 12);
    for (const Method method : {Method::automatic, Method::als}) {
        CAPTURE(name(method));
        const Model model =
            fit(table.points, values, {.method = method, .degree = 1, .input_names = {"a", "b", "c"}});
        CHECK(model.inputs[2].name == "c");
        CHECK(model.inputs[2].column == 3);
        CHECK(model.columns == 5);
        const FitRecord& record = model.outputs.at(1).fit;
        CHECK(record.method == (method == Method::als ? "als" : "auto"));
        CHECK(record.samples == 12);
        const double error = record.estimated_error.value();
        CHECK(
            error ==
            fit(table.points, table.values, {.method = method, .degree = 1}).outputs[0].fit.estimated_error);
        CHECK(std::abs(record.q2.value() - (1 - std::pow(error * size / spread, 2))) < 1e-12);
        CHECK(!record.history.empty());
        CHECK(std::ranges::is_sorted(record.history, std::greater{}));
        CHECK(record.held_out.size() == (method == Method::als ? 0 : 8));
    }
}

TEST_CASE("rows at the same point count as their weighted mean") {
    // Each point has the values x + 3 and x − 1, with the weights 1 and 3.
    const testing::Problem table([](const double* x) { return x[0]; }, 1, 2, 10, 0);
    const Vector offsets = xt::xtensor<double, 1>{3, -1};
    const Vector shares = xt::xtensor<double, 1>{1, 3};
    Tensor<double, 2> points;
    Vector values;
    Vector weights;
    points(k * n, i) = Vector({2}, 1.0)(k) * table.points(n, i);
    values(k * n) = offsets(k) + table.values(n);
    weights(k * n) = shares(k) * Vector({10}, 1.0)(n);
    CHECK(table.error(fit(points, values, {.weights = weights})) < 1e-12);
}

TEST_CASE("the first row outside a law is named, though the rows are shuffled") {
    testing::Problem table(smooth, 3, 2, 40, 0);
    table.points(range(n, 6, 40), at(1)) = 2 + table.points(range(n, 6, 40), at(0));
    CHECK_THROWS_WITH(fit(table.points, table.values, {.laws = {3, Law::uniform()}}), says("in row 7,"));
}
