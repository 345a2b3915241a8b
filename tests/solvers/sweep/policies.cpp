// Each policy and each part of a regression on its own, against its definition.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

constexpr int no_problem = 0;

Tensor<double, 1> listed(const std::vector<double>& values) {
    Vector vector;
    vector(n) = VectorView(values)(n);
    return vector;
}

} // namespace

TEST_CASE("a gauge keeps the tensor, moves the centre, and sets the rank that it promises") {
    const Direction direction = GENERATE(Direction::right, Direction::left);
    const bool right = direction == Direction::right;
    const TensorTrain low = random_train({4, 5, 6, 4}, {2, 2, 2}, 1);
    TensorTrain train = low + 1e-9 * random_train({4, 5, 6, 4}, {2, 2, 2}, 2);
    train.move_centre(right ? 1 : 2);
    const Window one{*train.centre(), 1, direction};
    const auto apply = [&](auto gauge, Window window, std::size_t rank, double change) {
        TensorTrain moved = train;
        gauge(moved, window, train.contents(window), no_problem);
        CHECK(moved.centre() == (right ? 2U : 1U));
        CHECK(moved.rank(2) == rank);
        CHECK(norm(moved - train) < change);
    };
    apply(Canonical{}, one, 4, 1e-14);
    apply(Truncate{{.tolerance = 1e-6}}, one, 2, 1e-8);
    apply(Truncate{{.tolerance = 1e-6}}, pair_ahead(train, direction), 2, 1e-8);
    apply(Adapt{{.tolerance = 1e-4, .spare = 3}}, one, 5, 1e-6);
    CHECK_THROWS_WITH(apply(Canonical{}, pair_ahead(train, direction), 4, 1), says("two sites"));
}

TEST_CASE("growing the support selects the cheapest rows and keeps the tensor") {
    SparseTrain train = sparse_train({{{3, 0, 1}, 2.0}}, Weights::exponential({4, 4, 4}, 3));
    GrowSupport{.rows = 2}(train, {}, train.contents({}), no_problem);
    CHECK(distance(train.bond(1), listed({1, 3, 27})) < 1e-13);
    CHECK(entry(train, Dimensions{3, 0, 1}) == 2);
    CHECK(norm(train) == 2);
}

TEST_CASE("the stabilised step solves its penalised normal equations") {
    const testing::Problem table(smooth, 3, 3, 80, 3);
    Sweep sweep(random_train({3, 3, 3}, {2, 3}, 1), Regression(Samples(table.data())), LeastSquares{});
    sweep.step();
    const auto local = sweep.problem.local(sweep.train(), {1});
    const double size = std::sqrt(double(table.values(n) * table.values(n)) / 80);
    const Stabilised update{.omega = 0.2, .floor = 0.3};
    const auto penalty = [&](const auto& factors) {
        Tensor<double, 2> matrix;
        matrix(l, a) =
            factors.left(l, k) * factors.left(a, k) *
            map([&](double value) { return std::pow(0.2 * size / std::max(value, 0.3 * size), 2); },
                factors.values(k));
        return matrix;
    };
    const auto& old = local.contents();
    const auto core = local.tensor(update(local));
    const auto descent = local.tensor(local.adjoint(local.residual(local.flattened(core))));
    CHECK(norm(descent(l, e, r) - penalty(svd(old(l, e, r), l | (e * r)))(l, a) * core(a, e, r) -
               penalty(svd(old(l, e, r), r | (l * e)))(r, c) * core(l, e, c)) < 1e-13);
}

TEST_CASE("the LASSO update finds a sparse window among more unknowns than samples") {
    const Weights omega = Weights::polynomial({40}, 0.5);
    const SparseTrain truth = sparse_train({{{1}, 2.0}, {{7}, -1.0}}, omega);
    const testing::Problem table(truth, 1, 40, 30, 1);
    const SparseTrain start = sparse_train({{{0}, 1.0}}, omega);
    const Sweep sweep(start, Regression(Samples(table.data())), LassoUpdate{});
    CHECK(distance(sweep.update(sweep.problem.local(start, {}), start), plain_entries(truth)) < 1e-10);
    CHECK(std::abs(default_weights(table.data())[0].data()[7] - std::sqrt(15.0)) < 1e-12);
}

TEST_CASE("samples can be cut, rescaled and given other values") {
    const testing::Problem table(smooth, 3, 3, 20, 1);
    const Samples samples(table.data());
    CHECK(samples.training_size(0.21) == 15);
    CHECK(samples.first(4).training_size(0.5) == 4);
    const Samples divided = Samples(samples).divided_by(Weights::exponential({3, 3, 3}, 2));
    CHECK(norm(4 * divided.features(1)(at(2), n) - samples.features(1)(at(2), n)) == 0);

    const TensorTrain one = constant_train({3, 3, 3}, 1);
    Sweep sweep(one, Regression(samples, 15), LeastSquares{}, Truncate{}, TwoSite{});
    Vector values({20}, 2.0);
    values(range(n, 15, 20)) = 4;
    sweep.problem.set_values(values);
    CHECK(std::abs(sweep.score().loss - 0.5) + std::abs(sweep.score().merit() - 0.75) < 1e-14);
    CHECK(TwoSite::pose(sweep.problem, sweep.train(), Direction::right).size() == 9);
    CHECK_THROWS_WITH(samples.with_values(Vector({19})), says("19 values"));
}

TEST_CASE("naming one field of a nested option leaves the others as they were") {
    const SparseOptions<SparseTrain> sparse{.lasso = {.folds = 5}};
    CHECK((sparse.lasso.folds == 5 && sparse.lasso.refit && sparse.lasso.steps == 60));
    const OperatorOptions levels{.truncation = {.max_rank = 9}, .stop = {.seconds = 5}};
    CHECK((levels.truncation.tolerance == 1e-14 && levels.stop.min_gain == 1e-2));
    CHECK(Adapt{{.max_rank = 9}}.truncation.spare == 2);
    const LassoOptions whole{.folds = 3};
    CHECK((LassoUpdate{whole}.options.folds == 3 && !LassoUpdate{whole}.options.refit));
}

TEST_CASE("a weighted length neither overflows nor underflows") {
    for (const double unit : {1.0, 1e-170, 1e170}) {
        CHECK(std::abs(weighted_length(listed({unit, 2 * unit}), listed({9, 4})) / unit - 5) < 1e-14);
    }
}

TEST_CASE("a monitor waits for as many sweeps without a gain as its patience") {
    Monitor monitor({.patience = 2, .min_gain = 0.1});
    CHECK(!monitor.verdict(0, {1.0}));
    CHECK(!monitor.verdict(1, {0.95}));
    CHECK(!monitor.verdict(2, {0.85}));
    CHECK(!monitor.verdict(3, {0.1, 0.8}));
    CHECK(monitor.verdict(4, {0.1, 0.79}) == StopReason::stagnated);
    CHECK(!monitor.interruption());
    CHECK(!Monitor({.target = 1e-3}).verdict(0, {1e-4, 0.5})); // exact on its own samples alone
}

TEST_CASE("the local solvers of operators match dense ones") {
    std::mt19937_64 engine(1);
    const auto factor = random_tensor(engine, 12, 12);
    Tensor<double, 2> matrix;
    matrix(i, j) = factor(i, k) * factor(j, k) + delta(i, j);
    Tensor<double, 4> core({1, 12, 12, 1});
    core(at(0), i, j, at(0)) = matrix(i, j);
    const OperatorTrain map({core});
    const TensorTrain start = random_train({12}, {}, 1);
    const Vector load = plain_entries(start);
    CHECK(distance(SolveLinear{}(LinearSystem(map, start).local(start, {})),
                   solve(matrix(i, j), i | j, load(i))) < 1e-10);
    const Vector lowest = LowestEigenvector{}(Eigenproblem(map).local(start, {}));
    CHECK(std::abs(double(lowest(i) * eigh(matrix(i, j), i | j).vectors(i, at(0)))) > 1 - 1e-10);
}
