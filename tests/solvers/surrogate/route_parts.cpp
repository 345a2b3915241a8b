// Parts of the default fit against their definitions. In a whole fit, another route would hide their faults.
#include "../../../solvers/surrogate/fit/routes/kernel/evidence.hpp"
#include "../../../solvers/surrogate/fit/uncertainty.hpp"
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("leave-one-out gives what a fit without that row would") {
    constexpr std::size_t rows = 9;
    std::mt19937_64 engine(0);
    const Tensor<double, 2> points = random_tensor(engine, 3, rows);
    const Vector values = random_tensor(engine, rows);
    const Vector ones({rows}, 1.0);
    const auto design_at = [](const Tensor<double, 2>& where, const Vector& roots,
                              const DesignVisitor& work) {
        Tensor<double, 2> design;
        design(t, n) = where(t, n) * roots(n);
        work(design, 0);
    };
    const auto gram_of = [&](const Vector& weights) {
        Tensor<double, 2> gram;
        gram(s, t) = points(s, n) * weights(n) * points(t, n);
        return Cholesky(std::move(gram));
    };
    const auto last_miss = [&](const Vector& weights) {
        Vector right_side;
        right_side(t) = points(t, n) * weights(n) * values(n);
        return values.data()[rows - 1] -
               double(gram_of(weights).solve(right_side)(t) * points(t, at(rows - 1)));
    };
    Vector without_last = ones;
    without_last(at(rows - 1)) = 0;
    const auto all = automatic::leave_one_out(design_at, gram_of(ones), points, ones, 0.5);
    CHECK(std::abs(last_miss(ones) / all.spare.data()[rows - 1] - last_miss(without_last)) < 1e-12);
    const auto others = automatic::leave_one_out(design_at, gram_of(without_last), points, ones, 0.5);
    CHECK(std::abs(all.uncertainty.at_rows.data()[rows - 1] -
                   others.uncertainty.at(points).data()[rows - 1]) < 1e-12);
}

TEST_CASE("the gradient of the evidence is that of its differences") {
    using automatic::kernel::Role;
    std::mt19937_64 engine(1);
    automatic::Rows rows{{2, Law::uniform()}, random_tensor(engine, 2, 25)};
    rows.values(n) = exp(rows.points(at(0), n) * rows.points(at(1), n)) + 0.1 * random_tensor(engine, 25)(n);
    rows.weights(n) = exp(random_tensor(engine, 25)(n));
    automatic::Frame frame(rows);
    frame.coordinates.push_back({.most = 32, .direction = Vector({2})});
    automatic::kernel::Hyperparameters parameters;
    for (const Role role : {Role::level, Role::decay, Role::factorial, Role::algebraic, Role::scale,
                            Role::parity, Role::interaction, Role::main_effect, Role::constant,
                            Role::weighting, Role::link_bend, Role::link_power}) {
        parameters.add(role, {-0.4, 2});
    }
    parameters.add(Role::noise, {-4, 2});
    parameters.add(Role::single, {0.3, 2}, 1, 2);
    parameters.add(Role::bend, {0.3, 2}, 0);
    parameters.add(Role::direction, {0.3, 2}, 2, 1);
    const auto evidence = [&](const automatic::kernel::Hyperparameters& own) {
        return automatic::kernel::evidence_of(rows, frame, own, {3, 3, 3}, 0).value();
    };
    const automatic::kernel::Newton newton =
        automatic::kernel::linearise(rows, evidence(parameters), parameters);
    REQUIRE(newton.free.size() == parameters.all.size());
    for (std::size_t place = 0; place < parameters.all.size(); ++place) {
        CAPTURE(place);
        const auto cost = [&](double change) {
            automatic::kernel::Hyperparameters moved = parameters;
            moved.all[place].value += change;
            return evidence(moved).cost() + moved.cost();
        };
        const double slope = (cost(1e-5) - cost(-1e-5)) / 2e-5;
        CHECK(std::abs(newton.gradient.data()[place] - slope) < 1e-3 * (0.1 + std::abs(slope)));
    }
}

TEST_CASE("a warp has the inverse and the slope that it states") {
    for (const double bend : {0.0, 0.2, -1.5}) {
        for (const double power : {0.0, 0.7}) {
            CAPTURE(bend, power);
            const automatic::Warp warp{2, 5, bend, power};
            CHECK(std::abs(warp.inverse(warp(3)) - 3) < 1e-13);
            CHECK(std::abs(std::exp(warp.log_slope(3)) - (warp(3 + 1e-5) - warp(3 - 1e-5)) / 2e-5) < 1e-8);
        }
    }
}
