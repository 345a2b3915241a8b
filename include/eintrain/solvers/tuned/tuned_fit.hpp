// How the methods of fixed ranks reach a good minimum from few samples: all the wrappers at once.
//
// With each function of degree j divided by ω(j) = base^j, a ridge on the centre of an orthogonal train is
// the penalty ‖·‖²_ω on the whole tensor. Held-out samples choose the base, and how far the penalty fades.
#pragma once

#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/steered.hpp>
#include <eintrain/solvers/tuned/fading_penalty.hpp>
#include <eintrain/solvers/tuned/learned_weights.hpp>
#include <eintrain/solvers/tuned/stages.hpp>

namespace eintrain {

/// The attempts of `tuned_fit`: one for each base, one for each power, and restarts if those have found
/// nothing.
template <class Model>
struct Attempts {
    /// A new start for each attempt, from 0 on.
    std::function<Model(std::size_t)> start;

    /// A fit to go on from instead, in one attempt, with a penalty too slight to undo it.
    std::optional<Model> earlier;

    std::vector<double> bases{3, 1, 8};
    std::vector<double> powers{0.3, 0.42}; ///< see `with_learned_weights`

    /// A fit that has found nothing may be in a poor basin, which a strong penalty finds from any start.
    Restarts restarts{.good_enough = 0.5};
    double restart_penalty = 1e-3;

    /// How many of the first modes have degrees to penalise.
    std::size_t penalised_modes = unlimited;
};

/// Fits with a fading penalty, learned weights and restarts, and last on all the samples.
/// `variant(start, problem)` makes a stepper whose update has a `penalty`.
template <class Model, std::invocable<const Model&, Regression> Variant>
Result<Model> tuned_fit(Samples samples, const Variant& variant, const Attempts<Model>& plan,
                        const FitOptions& options = {}) {
    struct Attempt : Result<Model> {
        Weights omega;
        double penalty; ///< of the best sweep
    };
    const std::vector<std::size_t> dimensions = samples.dimensions();
    Stages stages(options);
    std::size_t started = 0;
    const auto attempt = [&](const Weights& weights, FadingPenalty fading = {}) {
        const Weights omega(dimensions, [&](std::size_t mode, std::size_t degree) {
            return mode < plan.penalised_modes ? weights[mode][degree] : 1.0;
        });
        const Model start = plan.earlier ? reweighted(*plan.earlier, omega, 1) : plan.start(started++);
        // More samples than this would not change the choice.
        Samples some = samples.first(std::max<std::size_t>(5000, 20 * start.parameters()));
        const std::size_t training = some.training_size(options.validation);
        auto plain = variant(start, Regression(std::move(some).divided_by(omega), training));
        fading.first =
            plan.earlier ? std::min(fading.first, 1e-3 * std::pow(plain.score().merit(), 2)) : fading.first;
        Steered stepper(std::move(plain), std::move(fading));
        Result<Model> result = stages.run(stepper, {.patience = 12, .min_gain = 5e-3});
        result.train = reweighted(result.train, omega, -1);
        const double penalty = stepper.rule.penalties[std::max<std::size_t>(result.best_sweep, 1) - 1];
        return Attempt{std::move(result), omega, penalty};
    };
    const auto with_base = [&](std::size_t number) {
        return attempt({dimensions, [&](std::size_t /*mode*/, std::size_t degree) {
                            return std::min(std::pow(plan.bases.at(number), degree), 1e30);
                        }});
    };
    Attempt best = with_restarts(with_base, {.attempts = plan.earlier ? 1 : plan.bases.size()});
    if (!plan.earlier) {
        best = with_learned_weights(std::move(best), attempt, plan.powers);
        const auto afresh = [&](std::size_t /*number*/) {
            return attempt(Weights::polynomial(dimensions, 0), {plan.restart_penalty});
        };
        best = with_restarts(std::move(best), afresh, plan.restarts);
    }
    auto on_all =
        variant(reweighted(best.train, best.omega, 1), Regression(std::move(samples).divided_by(best.omega)));
    FadingPenalty{best.penalty}(on_all, {});
    Result<Model> last = stages.run(on_all, {.max_sweeps = best.best_sweep == 0 ? 2U : 12U});
    last.train = reweighted(last.train, best.omega, -1);
    return stages.finish<Model>(std::move(last), best);
}

} // namespace eintrain
