// The LASSO, against its optimality conditions and a cross-validation by hand.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// The largest violation of the KKT conditions, relative to λ β.
double kkt_violation(const Tensor<double, 2>& design, const Vector& values, const Vector& beta,
                     const LassoFit& fit) {
    Vector slopes;
    slopes(s) = design(n, s) * (values(n) - design(n, t) * fit.coefficients(t)) / beta(s) / fit.lambda;
    double worst = 0;
    for (std::size_t column = 0; column < slopes.size(); ++column) {
        const double value = fit.coefficients.data()[column];
        const double slope = slopes.data()[column];
        worst =
            std::max(worst, value == 0 ? std::abs(slope) - 1 : std::abs(slope - std::copysign(1.0, value)));
    }
    return worst;
}

} // namespace

TEST_CASE("LASSO solutions meet the KKT conditions, with correlated, copied and empty columns", "[loops]") {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937_64 engine(seed);
        const std::size_t rows = 2 + engine() % 80;
        const std::size_t columns = 5 + engine() % 200;
        auto design = random_tensor(engine, rows, columns);
        design(n, s) += static_cast<double>(seed % 3) * design(n, at(0));
        design(n, at(1)) = design(n, at(2));
        design(n, at(3)) = 0;
        Vector beta = random_tensor(engine, columns);
        beta(s) = exp(static_cast<double>(seed % 2) * beta(s));
        Vector values;
        values(n) = 3 * design(n, at(2)) - design(n, at(4)) + 0.1 * random_tensor(engine, rows)(n);
        for (const LassoOptions& options :
             {LassoOptions{}, LassoOptions{.lambda = 1e-3}, LassoOptions{.budget = 6}}) {
            const LassoFit fit = lasso(design, values, beta, options);
            CHECK(kkt_violation(design, values, beta, fit) < 1e-6);
            CHECK(weighted_norm(fit.coefficients.values(), beta.values(), 0) <= options.budget.value_or(1e9));
        }
    }
}

TEST_CASE("the LASSO treats equal columns of the identity equally") {
    const Tensor<double, 2> identity = xt::xtensor<double, 2>{{1, 0}, {0, 1}};
    CHECK(distance(lasso(identity, Vector({2}, 1.0), {}, {.lambda = 0.25}).coefficients, Vector({2}, 0.75)) <
          1e-15);
    const Vector validated = lasso(identity, Vector({2}, 1.0)).coefficients;
    CHECK(validated.data()[0] == validated.data()[1]);
}

TEST_CASE("the validation error is that of separate fits, and a refit removes the bias") {
    std::mt19937_64 engine(1);
    const auto design = random_tensor(engine, 60, 100);
    Vector values;
    values(n) = 2 * design(n, at(5)) - design(n, at(50));
    const LassoFit::Point point = lasso(design, values, {}, {.folds = 2}).path.at(25);
    Vector missed({60});
    for (const std::size_t first : {0, 30}) {
        const auto fold = lasso(MatrixView(design.data() + first * 100, {30, 100}),
                                VectorView(values.data() + first, {30}), {}, {.lambda = point.lambda / 2});
        const auto other = range(n, 30 - first, 60 - first);
        missed(other) = values(other) - design(other, s) * fold.coefficients(s);
    }
    CHECK(std::abs(point.validation - norm(missed) / norm(values)) < 1e-10);

    const LassoFit refitted = lasso(design, values, {}, {.refit = true});
    CHECK(refitted.refitted);
    CHECK(norm(values(n) - design(n, s) * refitted.coefficients(s)) < 1e-13);
}
