// What a model says under its laws, against quadrature on a full grid, differences and closed forms.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Two outputs of four inputs, of which input 1 is idle. No dictionary is orthonormal under its input's law.
Model mixed_model() {
    const std::vector<std::size_t> sizes{3, 4, 3};
    return {{{"a", Law::normal(1, 0.5)},
             {"idle", Law::uniform()},
             {"c", Law::log_uniform(1, 3)},
             {"d", Law::beta(2, 3, -1, 2)}},
            {{{3, 0, 2},
              {Dictionary::fourier(3, -2, 2), Dictionary::monomial(4), Dictionary::legendre(3, 0, 4)},
              {random_train(sizes, {2, 3}, 1).cores(), random_train(sizes, {1, 2}, 2).cores()}}},
            {{"u", 0, {1.0, -2.0}}, {"v", 0, {0.0, 3.0}}}};
}

/// An output on the product of Gauss's rules for the inputs a, c and d.
struct OnGrid {
    std::array<Quadrature, 3> rules;
    Tensor<double, 3> values{{14, 14, 14}};

    OnGrid(const Model& model, std::size_t output)
        : rules{model.inputs[0].law.quadrature(14), model.inputs[2].law.quadrature(14),
                model.inputs[3].law.quadrature(14)} {
        for (std::size_t place = 0; place < values.size(); ++place) {
            values.data()[place] =
                model(std::array{rules[0].points.data()[place / 196], 0.0,
                                 rules[1].points.data()[place / 14 % 14], rules[2].points.data()[place % 14]},
                      output);
        }
    }
};

} // namespace

TEST_CASE("moments and Sobol indices are right for any dictionary") {
    const Model model = mixed_model();
    for (const std::size_t output : {0, 1}) {
        const OnGrid grid(model, output);
        const auto& U = grid.rules[0].weights;
        const auto& V = grid.rules[1].weights;
        const auto& W = grid.rules[2].weights;
        const double mean = grid.values(a, c, d) * U(a) * V(c) * W(d);
        Tensor<double, 3> F;
        F(a, c, d) = grid.values(a, c, d) - mean;
        const double variance = F(a, c, d) * F(a, c, d) * U(a) * V(c) * W(d);
        Tensor<double, 2> without_c;
        without_c(a, d) = F(a, c, d) * V(c);
        const double closed = without_c(a, d) * without_c(a, d) * U(a) * W(d);
        const double only_a = without_c(a, d) * W(d) * without_c(a, e) * W(e) * U(a);
        const double only_d = without_c(a, d) * U(a) * without_c(b, d) * U(b) * W(d);

        const Moments found = moments(model)[output];
        CHECK(std::abs(found.mean - mean) < 1e-9);
        CHECK(std::abs(found.variance / variance - 1) < 1e-9);
        CHECK(std::abs(found.sobol_first[0] - only_a / variance) < 1e-9);
        CHECK(std::abs(found.sobol_first[3] - only_d / variance) < 1e-9);
        CHECK(std::abs(found.sobol_total[2] - (1 - closed / variance)) < 1e-9);
        CHECK(found.sobol_total[1] == 0);
        const Tensor<double, 2> pairs = sobol_pairs(model, output);
        CHECK(std::abs(pairs.array()(0, 3) - (closed - only_a - only_d) / variance) < 1e-9);
        CHECK(pairs.array()(3, 0) == pairs.array()(0, 3));

        const Model two = marginal(model, {3, 0});
        CHECK(
            std::abs(two(std::array{grid.rules[2].points.data()[4], grid.rules[0].points.data()[6]}, output) -
                     mean - without_c.array()(6, 4)) < 1e-9);
        CHECK(std::abs(marginal(model, {1})(std::array{0.3}, output) - mean) < 1e-9);
    }
}

TEST_CASE("the indices of a plane, at any scale and offset, and of a constant") {
    const testing::Problem table([](const double* x) { return x[0] + 2 * x[1]; }, 2, 2, 20, 0);
    for (const auto& [scale, offset] : {std::pair{1.0, 0.0}, {1e150, 0.0}, {1e-170, 0.0}, {1.0, 1e8}}) {
        Vector values;
        values(n) = scale * table.values(n) + offset;
        const Moments found = moments(fit(table.points, values, {.laws = {2, Law::uniform()}}))[0];
        CHECK(std::abs(found.sobol_first.at(0) - 0.2) < 1e-6);
        CHECK(std::abs(found.sobol_total.at(1) - 0.8) < 1e-6);
    }
    const Model one = fit(table.points, Vector({20}, 1.0));
    CHECK(moments(one)[0].sobol_first.empty());
    CHECK(sobol_pairs(one).size() == 0);
}

TEST_CASE("conditioning and gradients") {
    Model model = mixed_model();
    model.bases[0].dictionaries[2] = Dictionary::orthonormal(3, Law::log_uniform(1, 3));
    const Tensor<double, 2> points = draw(model.laws(), {300, 0});
    const Tensor<double, 3> slopes = gradients(model, points);
    for (std::size_t input = 0; input < 4; ++input) {
        Tensor<double, 2> above = points;
        Tensor<double, 2> below = points;
        above(n, at(input)) += 1e-5;
        below(n, at(input)) -= 1e-5;
        CHECK(norm((model.predict(above)(n, o) - model.predict(below)(n, o)) / 2e-5 -
                   slopes(n, o, at(input))) < 1e-6);
    }
    const Model held = conditioned(model, {{3, 0.25}, {1, 0.5}});
    CHECK(held.inputs[1].name == "c");
    CHECK(std::abs(held(std::array{0.7, 2.0}, 1) - model(std::array{0.7, 0.5, 2.0, 0.25}, 1)) < 1e-13);
    CHECK_THROWS_WITH(conditioned(model, {{1, 0.0}, {1, 0.5}}), says("named twice"));
    CHECK_THROWS_WITH(marginal(model, {4}), says("not among"));
}

TEST_CASE("a dictionary that is held has no slope beyond its reach") {
    const Dictionary held = Dictionary::legendre(5, 0, 2).held_beyond(1.5);
    const std::vector points{2.5, 9.0};
    CHECK(norm(held(points)(e, at(1)) - Dictionary::legendre(5, 0, 2)(points)(e, at(0))) == 0);
    CHECK(norm(held.derivatives(points)(e, at(1))) == 0);
    CHECK_THROWS_WITH(Dictionary::fourier(3).held_beyond(2), says("only polynomials"));
}

TEST_CASE("draws follow their laws, and give quantiles and probabilities") {
    const std::vector laws{Law::uniform(1, 2),      Law::normal(3, 2),       Law::gamma(0.4, 2),
                           Law::beta(0.3, 2, 1, 5), Law::log_uniform(1, 50), Law::log_normal(1, 0.3)};
    const std::array means{1.5, 3.0, 0.8, 1 + 4 * 0.3 / 2.3, 49 / std::log(50), std::exp(1.045)};
    const Tensor<double, 2> points = draw(laws, {20000, 0});
    for (std::size_t input = 0; input < laws.size(); ++input) {
        CHECK(std::abs(sum(n, points(n, at(input))) / 20000 / means[input] - 1) < 0.03);
        const Quadrature rule = laws[input].quadrature(20);
        CHECK(std::abs(double(rule.points(n) * rule.weights(n)) / means[input] - 1) < 1e-12);
    }
    // y = 2 (x − 3) / 2, with x ~ N(3, 2)
    const Model line{{{"x", laws[1]}},
                     {{{0},
                       {Dictionary::hermite(2, 3, 2)},
                       {std::vector<Tensor<double, 3>>{xt::xtensor<double, 3>{{{0}, {2}}}}}}},
                     {{"y", 0, {1.0}}}};
    const Distribution distribution(line, {.count = 40000});
    CHECK(std::abs(distribution.quantile(0.975) - 2 * 1.959964) < 0.08);
    CHECK(std::abs(distribution.exceedance(2) - 0.158655) < 0.006);
    CHECK_THROWS_WITH(distribution.quantile(1.5), says("from 0 to 1"));
}
