// The driver, the local problem and the least-squares update.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEMPLATE_TEST_CASE("a local problem is the train's map from its window to the samples", "", Dense,
                   BlockSparse, OmegaOrthogonal) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        std::mt19937_64 engine(seed);
        auto train = any_train<TestType>(Dimensions(4, 3), engine);
        if (norm(train) == 0) {
            continue;
        }
        const testing::Problem table(smooth, 4, 3, 1100, seed);
        Sweep sweep(train, Regression(Samples(table.data())),
                    [](const auto& local) { return local.start(); });
        for (std::size_t step = 0; step < seed % 3; ++step) {
            sweep.step();
        }
        Vector weights = random_tensor(engine, 1100);
        weights(n) = abs(weights(n));
        const auto local =
            sweep.problem.local(sweep.train(), {*sweep.train().centre(), 1 + seed % 2}).reweighted(weights);
        CHECK(distance(local.apply(local.start()), evaluate(train, table.dictionaries, table.points)) <
              1e-12);

        Tensor<double, 2> matrix({local.size(), 1100});
        for (std::size_t unknown = 0; unknown < local.size(); ++unknown) {
            Vector unit({local.size()});
            unit(at(unknown)) = 1;
            matrix(at(unknown), n) = local.apply(unit)(n);
        }
        CHECK(norm(local.gram()(s, t) - matrix(s, n) * weights(n) * matrix(t, n)) < 1e-9);
        CHECK(norm(local.approximate_gram().matrix(s, t) - local.gram()(s, t)) < 1e-5 * norm(local.gram()));
        CHECK(norm(local.right_side()(s) - matrix(s, n) * weights(n) * table.values(n)) < 1e-9);
        const auto picked = local.subset(Dimensions{9, 5}).restricted({local.size() - 1}).design();
        CHECK(std::abs(picked.array()(0, 1) -
                       matrix.array()(local.size() - 1, 5) * std::sqrt(weights.data()[5])) < 1e-13);
        CHECK(norm(local.subset(7, 20).gram()(s, t) + local.subset(27, 30).gram()(s, t) -
                   local.subset(7, 50).gram()(s, t)) < 1e-10);
    }
}

TEST_CASE("least squares matches an SVD, also when underdetermined or badly conditioned") {
    for (const std::size_t samples : {10, 600}) {
        for (const double penalty : {0.0, 1e-3}) {
            testing::Problem table(smooth, 3, 7, samples, 1);
            table.points(n, i) = 0.5 + 0.25 * table.points(n, i); // the normal equations lose all digits here
            const Sweep sweep(random_train({7, 7, 7}, {2, 2}, 1), Regression(Samples(table.data())),
                              LeastSquares{});
            const auto local = sweep.problem.local(sweep.train(), {0});
            Tensor<double, 2> matrix({samples + local.size(), local.size()});
            Vector right_side({samples + local.size()});
            matrix(range(n, 0, samples), s) = local.design()(s, n);
            matrix(range(s, samples, samples + local.size()), s) = std::sqrt(penalty);
            right_side(range(n, 0, samples)) = sqrt(local.weights()(n)) * local.values()(n);
            const Vector expected = lstsq(matrix(n, s), n | s, right_side(n));
            CHECK(distance(Ridge{penalty}(local), expected) < 1e-7 * norm(expected));
        }
    }
}

TEST_CASE("a large step, which starts from the approximate Gram matrix, still matches an SVD") {
    for (const double width : {1.0, 0.4, 0.2}) { // narrow points need a change of basis, or the exact matrix
        testing::Problem table(smooth, 3, 4, 3000, 2);
        table.points(n, i) = width * table.points(n, i);
        Sweep sweep(random_train({4, 4, 4}, {4, 4}, 1), Regression(Samples(table.data())), LeastSquares{});
        sweep.step();
        const auto local = sweep.problem.local(sweep.train(), {1});
        const Vector expected =
            lstsq(local.design()(s, n), n | s, sqrt(local.weights()(n)) * local.values()(n));
        CHECK(distance(local.apply(LeastSquares{}(local)), local.apply(expected)) < 1e-9);
        CHECK(norm(local.approximate_gram().matrix(s, t) - local.gram()(s, t)) < 1e-5 * norm(local.gram()));
    }
}

TEST_CASE("the approximate Gram matrix keeps the small directions of nearly dependent rows") {
    std::mt19937_64 engine(4);
    WindowSamples samples;
    Tensor<double, 2> left;
    left(l, n) = 1 + 1e-4 * random_tensor(engine, 4, 3000)(l, n);
    samples.left = left;
    samples.phi = random_tensor(engine, 3, 3000);
    samples.right = random_tensor(engine, 5, 3000);
    samples.weights = samples.values = Vector({3000}, 1.0);
    const LocalRegression<Tensor<double, 3>> local({{}, Tensor<double, 3>({4, 3, 5})}, samples);
    const ApproximateGram gram = local.approximate_gram();
    const Vector exact = eigh(local.gram()(s, t), s | t).values;
    CHECK(gram.distortion < 1e-4);
    CHECK(norm(k, eigh(gram.matrix(s, t), s | t).values(k) / exact(k) - 1) < 1e-4);
}

TEST_CASE("the approximate Gram matrix keeps the small samples beside a few huge ones") {
    std::mt19937_64 engine(4);
    const std::size_t count = GENERATE(2000, 41000); // one slice and two
    Vector sizes;
    sizes(n) = exp(25 * pow(random_tensor(engine, count)(n), 41));
    sizes(range(n, 0, 30)) = 1e11;
    WindowSamples samples;
    Tensor<double, 2> left;
    left(l, n) = sizes(n) * random_tensor(engine, 4, count)(l, n);
    samples.left = left;
    samples.phi = random_tensor(engine, 4, count);
    samples.right = random_tensor(engine, 4, count);
    samples.weights = Vector({count}, 0.5);
    samples.values = random_tensor(engine, count);
    const LocalRegression<Tensor<double, 3>> local({{}, Tensor<double, 3>({4, 4, 4})}, samples);
    const auto [matrix, precision, distortion] = local.approximate_gram();
    CHECK(distortion == 0);
    CHECK(precision < (count < 10000 ? 1e-13 : 1e-5));
    CHECK(norm(matrix(s, t) - local.gram()(s, t)) < precision * norm(matrix));
}

TEST_CASE("a sweep is a copyable state, and plain ALS never raises the loss") {
    const testing::Problem table(smooth, 5, 4, 400, 0);
    Sweep sweep(random_train(Dimensions(5, 4), {2, 3, 3, 2}, 0), Regression(Samples(table.data())),
                LeastSquares{});
    for (int step = 0; step < 6; ++step) {
        const double before = sweep.score().loss;
        CHECK(sweep.step() == (step == 3));
        CHECK(sweep.score().loss <= before * (1 + 1e-12));
    }
    auto copy = sweep;
    const auto first = run(sweep, {.max_sweeps = 3});
    const auto second = run(copy, {.max_sweeps = 3});
    CHECK(distance(plain_entries(first.train), plain_entries(second.train)) == 0);
    CHECK(std::abs(first.score.loss - relative_error(evaluate(first.train, table.dictionaries, table.points),
                                                     table.values)) < 1e-13);
}

TEST_CASE("a run says why it stopped, tells its observers, and keeps the best iterate") {
    const testing::Problem table(smooth, 3, 4, 200, 0);
    const Regression problem{Samples(table.data())};
    const auto sweep = [&](auto update) {
        return Sweep(random_train({4, 4, 4}, {2, 2}, 0), problem, update);
    };
    std::size_t steps = 0;
    std::vector<double> losses;
    std::optional<StopReason> told;
    const auto limited = run(
        sweep(LeastSquares{}), {.max_sweeps = 2}, [&](const Microstep& /*step*/) { ++steps; },
        [&](const SweepDone& done) { losses.push_back(done.score.loss); },
        [&](StopReason reason) { told = reason; });
    CHECK(steps == 4);
    CHECK(losses.size() == 2);
    CHECK(told == StopReason::sweep_limit);
    CHECK(limited.score.loss == losses.back());
    CHECK(run(sweep(LeastSquares{})).reason == StopReason::stagnated);
    CHECK(run(sweep(LeastSquares{}), {.target = 0.5}).reason == StopReason::converged);
    CHECK(run(sweep(LeastSquares{}), {.seconds = 0}).reason == StopReason::time_limit);
    CHECK(run(sweep(LeastSquares{}), {.cancelled = [] { return true; }}).reason == StopReason::cancelled);

    int calls = 0;
    const auto spoiled = run(sweep([&](const auto& local) {
        return ++calls <= 2 ? LeastSquares{}(local) : Vector({local.size()}, std::nan(""));
    }));
    CHECK(spoiled.reason == StopReason::diverged);
    CHECK(spoiled.best_sweep == 1);
    CHECK(spoiled.score.loss == losses.front());
}

TEST_CASE("a run keeps the iterate that is best by the update's own loss") {
    const testing::Problem table([](const double* x) { return x[0] + x[1] * x[2] > 0 ? 1.0 : 0.0; }, 3, 2,
                                 300, 0);
    const auto logistic = [](const auto& local) { // a damped Newton step
        Vector chances;
        chances(n) = 1 / (1 + exp(-local.apply(local.start())(n)));
        Vector weights;
        weights(n) = local.weights()(n) * (chances(n) * (1 - chances(n)) + 0.02);
        chances(n) = local.values()(n) - chances(n);
        Vector next = local.start();
        next(s) += Cholesky(local.reweighted(weights).gram()).solve(local.adjoint(chances))(s);
        return next;
    };
    const auto entropy = [](const VectorView& logits, const VectorView& labels, const VectorView& weights) {
        return double(weights(n) * log(1 + exp((1 - 2 * labels(n)) * logits(n))));
    };
    const auto check = [&](const auto& update, std::size_t training) {
        const auto result = run(
            Sweep(random_train({2, 2, 2}, {2, 2}, 1), Regression(Samples(table.data()), training), update),
            {.max_sweeps = 12});
        const double loss = entropy(evaluate(result.train, table.dictionaries, table.points), table.values,
                                    Vector({300}, 1.0 / 300));
        CHECK(result.best_sweep > 6);
        CHECK(loss < 0.1);
        return std::abs(result.score.loss - loss);
    };
    check(logistic, unlimited);
    check(with_loss(logistic, entropy), 250);
    CHECK(check(with_loss(logistic, entropy), unlimited) < 1e-12);
}

TEST_CASE("a problem that is replaced in the middle of a sweep gets its stacks") {
    const testing::Problem first(smooth, 4, 3, 100, 0);
    const testing::Problem second(smooth, 4, 3, 150, 1);
    Sweep sweep(random_train(Dimensions(4, 3), {2, 2, 2}, 0), Regression(Samples(first.data())),
                LeastSquares{});
    const Sweep other(sweep.train(), Regression(Samples(second.data())), LeastSquares{});
    for (int step = 0; step < 7; ++step) {
        sweep.step();
        const testing::Problem& table = step % 2 == 0 ? second : first;
        step % 2 == 0 ? sweep.problem = other.problem : sweep.problem = Regression(Samples(first.data()));
        CHECK(std::abs(sweep.score().loss -
                       relative_error(evaluate(sweep.train(), table.dictionaries, table.points),
                                      table.values)) < 1e-13);
    }
    static_assert(
        std::is_same_v<decltype(Sweep(sweep.train(), sweep.problem, LeastSquares{})), decltype(sweep)>);
    sweep.problem = Regression(Samples(testing::Problem(smooth, 4, 2, 9, 0).data()));
    CHECK_THROWS_WITH(sweep.step(), says("mode 0"));
}

TEST_CASE("matching no more samples than there are unknowns is not convergence") {
    std::mt19937_64 engine(0);
    const testing::Problem noise([&](const double* /*x*/) { return std::normal_distribution()(engine); }, 3,
                                 5, 30, 0);
    CHECK(run(Sweep(random_train({5, 5, 5}, {4, 4}, 0), Regression(Samples(noise.data())), LeastSquares{}),
              {.target = 1e-12})
              .reason == StopReason::interpolated);
}
