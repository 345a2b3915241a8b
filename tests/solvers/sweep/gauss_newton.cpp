// Gauss-Newton steps on the tangent space.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("the Jacobian has a row for each degree of freedom, and gives the change of the values") {
    const TensorTrain point = random_train({3, 4, 2, 3}, {2, 3, 2}, 1);
    std::mt19937_64 engine(0);
    Features features;
    const testing::Problem table(smooth, 4, 4, 800, 0); // more than one run of samples
    std::vector<Dictionary> dictionaries;
    for (const std::size_t size : point.dimensions()) {
        features.push_back(
            dictionaries.emplace_back(Dictionary::legendre(size))(column(table.points, features.size())));
    }
    const TangentRegression tangent(point);
    REQUIRE(tangent.start().size() == degrees_of_freedom(point));
    Vector step;
    step(s) = 1e-7 * random_tensor(engine, tangent.start().size())(s);
    Vector change({800});
    tangent.design(features, Vector({800}, 2.0), [&](const Tensor<double, 2>& jacobian, std::size_t first) {
        change(range(n, first, first + jacobian.extent(1))) = step(s) * jacobian(s, n) / 2;
    });
    CHECK(relative_error(evaluate(tangent.moved(step) - point, dictionaries, table.points), change) < 1e-4);
}

TEST_CASE("Gauss-Newton steps are exact long before ALS, and held-out samples do not move them") {
    const Dimensions dimensions(5, 4);
    const TensorTrain truth = random_train(dimensions, {2, 2, 2, 2}, 1);
    const TensorTrain start = round(truth + 0.1 * random_train(dimensions, {2, 2, 2, 2}, 2), {.max_rank = 2});
    testing::Problem table(truth, 5, 4, 170, 0);
    table.values(range(n, 160, 170)) += 1;
    const Regression problem(Samples(table.data()), 160);
    GaussNewton newton(start, problem);
    Sweep als(start, problem, LeastSquares{});
    run(newton, {.max_sweeps = 8, .min_sweeps = 8});
    run(als, {.max_sweeps = 8, .min_sweeps = 8});
    CHECK(table.error(newton.train()) < 1e-12);
    CHECK(table.error(als.train()) > 1e-6);
    CHECK(newton.score().validation > 0.3);
}
