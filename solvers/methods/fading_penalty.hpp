// How the methods of fixed ranks reach a good minimum from few samples.
//
// With each function of degree j divided by ω(j) = base^j, a ridge on the centre of an orthogonal train
// is the penalty ‖·‖²_ω on the whole tensor. It starts strong, which makes the first sweeps a power
// iteration towards the dominant smooth part, and fades. Held-out samples choose the base and the stop.
#pragma once

#include "stages.hpp"

#include <eintrain/solvers/least_squares.hpp>

namespace eintrain::detail {

/// Multiplies each function's coefficients by a power of its weight.
template <class F>
Train<F> reweighted(const Train<F>& train, const Weights& omega, double power) {
    using namespace indices;
    std::vector<typename F::Core> cores = train.cores();
    for (std::size_t site = 0; site < train.order(); ++site) {
        cores[site](l, e, r) = cores[site](l, e, r) * pow(omega[site](e), power);
    }
    return Train<F>(std::move(cores), train.format(), train.bonds());
}

inline DirectSum reweighted(DirectSum sum, const Weights& omega, double power) {
    for (BlockTrain& part : sum.parts) {
        part = reweighted(part, omega, power);
    }
    return sum;
}

template <class Model>
struct Fading {
    /// A new start for each attempt, from 0 on.
    std::function<Model(std::size_t)> start;

    /// The bases to try. The first exact fit ends the search.
    std::vector<double> bases{3, 1, 8, 1};

    /// How many of the first modes have degrees to penalise.
    std::size_t penalised_modes = unlimited;

    /// Whether the start is a fit already, which a strong penalty would only undo.
    bool warm = false;
};

/// `make(model, problem, update)` builds a stepper that has the member `update`.
template <class Model>
Result<Model> fit_with_fading_penalty(Samples samples, const Fading<Model>& plan, const FitOptions& options,
                                      const auto& make) {
    constexpr double exact = 1e-11;
    const auto weights_for = [&](double base) {
        return Weights(samples.dimensions(), [&](std::size_t mode, std::size_t degree) {
            return mode < plan.penalised_modes ? std::min(std::pow(base, degree), 1e30) : 1;
        });
    };
    Stages stages(options);
    struct Attempt {
        Result<Model> result;
        double base;
        double penalty;
    };
    std::optional<Attempt> best;
    for (std::size_t number = 0; number < (plan.warm ? 1 : plan.bases.size()); ++number) {
        const double base = plan.bases[number];
        const Model start = reweighted(plan.start(number), weights_for(base), plan.warm ? 1 : 0);
        // More samples than this would not change the choice.
        const Samples some = samples.first(std::max<std::size_t>(5000, 20 * start.parameters()));
        auto stepper = make(
            start,
            Regression(Samples(some).divided_by(weights_for(base)), some.training_size(options.validation)),
            Ridge{0.1});
        double& penalty = stepper.update.penalty;
        penalty = plan.warm ? std::min(penalty, 1e-3 * std::pow(stepper.score().merit(), 2)) : penalty;
        std::vector<double> penalties{penalty};
        auto result = stages.run(stepper, {.extra_patience = 10}, [&](const Score& score) {
            penalties.push_back(penalty);
            penalty = std::min(0.6 * penalty, score.merit() * score.merit());
        });
        if (!best || result.score.merit() < best->result.score.merit()) {
            const double at_best = penalties[result.best_sweep];
            best = {std::move(result), base, at_best};
        }
        if (best->result.score.merit() < exact || stages.interrupted()) {
            break;
        }
    }
    const Weights omega = weights_for(best->base);
    auto stepper =
        make(best->result.train, Regression(std::move(samples).divided_by(omega)), Ridge{best->penalty});
    Result<Model> last = stages.run(stepper, {.max_sweeps = best->result.best_sweep == 0 ? 2U : 12U});
    last.train = reweighted(last.train, omega, -1);
    return stages.finish(std::move(last), best->result.score, best->result.reason);
}

/// The same for one train on the plain driver.
template <class F>
Result<Train<F>> fit_with_fading_penalty(Samples samples, const Fading<Train<F>>& plan,
                                         const FitOptions& options) {
    return fit_with_fading_penalty(std::move(samples), plan, options,
                                   [](const Train<F>& start, Regression problem, Ridge update) {
                                       return Sweep(start, std::move(problem), update);
                                   });
}

} // namespace eintrain::detail
