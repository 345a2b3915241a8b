// Tables that have broken other libraries, through `fit` with each method, and the model's file.
#include "../support.hpp"

#include <fstream>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("constant values and constant inputs") {
    for (const Method method : all_methods) {
        CAPTURE(name(method));
        testing::Problem table([](const double* x) { return x[0] + 2 * x[2]; }, 3, 3, 60, 0);
        table.points(n, at(1)) = 7;
        CHECK(table.error(fit(table.points, table.values, {.method = method, .degree = 2})) < 1e-9);
        for (const double level : {0.0, 1.0}) {
            const Model model = fit(table.points, Vector({60}, level), {.method = method, .degree = 2});
            CHECK(distance(model.predict(table.test_points), Tensor<double, 2>({300, 1}, level)) <=
                  1e-10 * level);
            CHECK_FALSE(model.outputs[0].fit.q2);
            model.save("constant_test.json");
            CHECK(std::abs(moments(Model::load("constant_test.json"))[0].mean - level) < 1e-10);
            std::filesystem::remove("constant_test.json");
        }
    }
}

TEST_CASE("one input, and one to three samples") {
    for (const Method method : all_methods) {
        CAPTURE(name(method));
        const testing::Problem curve([](const double* x) { return 1 + x[0] * x[0]; }, 1, 3, 30, 0);
        CHECK(curve.error(fit(curve.points, curve.values, {.method = method, .degree = 3})) < 1e-9);
        for (const std::size_t samples : {1, 2, 3}) {
            const testing::Problem table([](const double* x) { return 5 + x[0]; }, 2, 3, samples, 1);
            const Model model =
                fit(table.points, table.values, {.method = method, .laws = {Law::uniform(), Law::uniform()}});
            CHECK(table.error(model) < 0.6);
            CHECK_FALSE(model.outputs[0].fit.estimated_error);
        }
    }
}

TEST_CASE("a linear target is exact from 58 to 62 samples", "[long]") {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        const testing::Problem table([](const double* x) { return 1 + x[0] - 2 * x[1] + 3 * x[2]; }, 3, 3,
                                     58 + seed % 5, seed);
        CHECK(table.error(fit(table.points, table.values,
                              {.method = all_methods.at(seed % all_methods.size()),
                               .degree = 2,
                               .fit = {.seed = seed}})) < 1e-9);
    }
}

TEST_CASE("an outlier of weight 0, the rows' order and the values' scale change nothing", "[long]") {
    for (const Method method : all_methods) {
        CAPTURE(name(method));
        const testing::Problem table(smooth, 3, 4, 120, 0);
        const ModelOptions options{.method = method, .degree = 3};
        const Model clean = fit(table.points, table.values, options);

        Tensor<double, 2> points({121, 3}, 50.0);
        Vector values({121}, 1e9);
        Vector weights({121}, 1.0);
        points(range(n, 120, 0, -1), i) = table.points(n, i);
        values(range(n, 120, 0, -1)) = table.values(n);
        weights(at(0)) = 0;
        const Model spoiled = fit(points, values, {.method = method, .degree = 3, .weights = weights});
        CHECK(distance(spoiled.predict(table.test_points), clean.predict(table.test_points)) == 0);
        CHECK(std::abs(*spoiled.outputs[0].fit.estimated_error / *clean.outputs[0].fit.estimated_error - 1) <
              1e-13);

        for (const double scale : {1e150, 1e-150}) {
            testing::Problem scaled = table;
            scaled.values(n) = scale * scaled.values(n);
            scaled.test_values(n) = scale * scaled.test_values(n);
            CHECK(std::abs(std::log(scaled.error(fit(scaled.points, scaled.values, options)) /
                                    table.error(clean))) < 0.5);
        }
    }
}

TEST_CASE("the estimate tracks the error when every row comes twice, and is near 1 for noise", "[long]") {
    for (const Method method : all_methods) {
        CAPTURE(name(method));
        std::mt19937_64 engine(0);
        const testing::Problem noise([&](const double* /*x*/) { return std::normal_distribution()(engine); },
                                     3, 4, 150, 0);
        Tensor<double, 2> points;
        Vector values;
        const Vector twice({2}, 1.0);
        points(k * n, i) = twice(k) * noise.points(n, i);
        values(k * n) = twice(k) * noise.values(n);
        const Model model = fit(points, values, {.method = method, .degree = 3});
        CHECK(std::abs(model.outputs[0].fit.estimated_error.value() - 1) < 0.25);
        CHECK(noise.error(model) < 1.3);
        CHECK(model.outputs[0].fit.stopped != "converged");
    }
}

TEST_CASE("a narrow normal law far from 0") {
    std::mt19937_64 engine(0);
    Tensor<double, 2> points({100, 1});
    std::ranges::generate(points.values(), [&] { return std::normal_distribution(10.0, 0.1)(engine); });
    for (const Method method : {Method::automatic, Method::als}) {
        const Model model =
            fit(points, column(points, 0), {.method = method, .laws = {Law::normal(10, 0.1)}, .degree = 6});
        CHECK(std::abs(std::sqrt(moments(model)[0].variance) - 0.1) < 1e-10);
    }
}

TEST_CASE("bad rows are named") {
    testing::Problem table(smooth, 3, 4, 20, 0);
    Vector weights({20}, 1.0);
    weights(at(4)) = -1;
    CHECK_THROWS_WITH(fit(table.points, table.values, {.weights = weights}), says("negative in row 5"));
    table.points(at(2), at(1)) = 1.5;
    CHECK_THROWS_WITH(fit(table.points, table.values, {.laws = {3, Law::uniform()}}),
                      says("input 2 is 1.5 in row 3"));
    table.values(at(6)) = std::nan("");
    CHECK_THROWS_WITH(fit(table.points, table.values), says("row 7"));
}

TEST_CASE("a model's file gives the same bits back, and a damaged one a clear error", "[long]") {
    const testing::Problem table(smooth, 3, 4, 80, 0);
    const std::filesystem::path path = "model_test.json";
    for (const Method method : all_methods) {
        const Model model = fit(table.points, table.values,
                                {.method = method, .dictionary = Dictionary::Family::chebyshev, .degree = 3});
        model.save(path);
        const Model loaded = Model::load(path);
        CHECK(distance(loaded.predict(table.test_points), model.predict(table.test_points)) == 0);
        CHECK(loaded.bases[0].parameters() == model.bases[0].parameters());
        CHECK(loaded.outputs[0].fit.estimated_error == model.outputs[0].fit.estimated_error);
    }
    std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
    CHECK_THROWS_WITH(Model::load(path), says("cut short"));
    std::ofstream(path) << R"({"format": "eintrain model", "version": 99})";
    CHECK_THROWS_WITH(Model::load(path), says("version 99"));
    std::ofstream(path) << std::string(100000, '[');
    CHECK_THROWS_WITH(Model::load(path), says("nested"));
    std::filesystem::remove(path);
}
