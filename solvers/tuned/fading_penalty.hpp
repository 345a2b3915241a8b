// How the methods of fixed ranks reach a good minimum from few samples.
//
// With each function of degree j divided by ω(j) = base^j, a ridge on the centre of an orthogonal train
// is the penalty ‖·‖²_ω on the whole tensor. It starts strong, which makes the first sweeps a power
// iteration towards the dominant smooth part, and fades. Held-out samples choose the base and the stop.
// Further attempts take ω from the best fit's own energy in each function.
#pragma once

#include "extrapolated.hpp"
#include "learned_weights.hpp"
#include "stages.hpp"

#include <eintrain/solvers/sweep/updates/least_squares.hpp>

namespace eintrain::detail {

/// The attempts of one fit.
template <class Model>
struct Fading {
    /// A new start for each attempt, from 0 on.
    std::function<Model(std::size_t)> start;

    /// The bases to try. The first exact fit ends the search.
    std::vector<double> bases{3, 1, 8};

    /// How many of the first modes have degrees to penalise.
    std::size_t penalised_modes = unlimited;

    /// Whether the start is a fit already, which a strong penalty would only undo.
    bool warm = false;

    /// After the bases, ω is these powers of the best fit's energies.
    static constexpr std::array powers{0.3, 0.42};

    /// Any attempt after these is a restart.
    std::size_t attempts() const { return warm ? 1 : bases.size() + powers.size(); }
};

/// `make(model, problem, update)` builds a stepper that has the member `update`.
template <class Model>
Result<Model> fit_with_fading_penalty(Samples samples, const Fading<Model>& plan, const FitOptions& options,
                                      const auto& make) {
    constexpr double exact = 1e-11;
    constexpr std::size_t restarts = 6;

    const std::vector<std::size_t> dimensions = samples.dimensions();
    struct Attempt {
        Result<Model> result; ///< its coefficients are those of the divided functions
        Weights omega;
        double penalty;
    };
    std::optional<Attempt> best;
    Stages stages(options);
    const auto attempt = [&](const Model& start, const Weights& omega, bool warm,
                             double first_penalty = 0.1) {
        // More samples than this would not change the choice.
        const Samples some = samples.first(std::max<std::size_t>(5000, 20 * start.parameters()));
        auto stepper =
            make(warm ? reweighted(start, omega, 1) : start,
                 Regression(Samples(some).divided_by(omega), some.training_size(options.validation)),
                 Ridge{first_penalty});
        double& penalty = stepper.update.penalty;
        penalty = warm ? std::min(penalty, 1e-3 * std::pow(stepper.score().merit(), 2)) : penalty;
        std::vector<double> penalties{penalty};
        auto result = stages.run(stepper, {.patience = 12, .min_gain = 5e-3}, [&](const Score& score) {
            penalties.push_back(penalty);
            penalty = std::min(0.6 * penalty, score.merit() * score.merit());
        });
        if (!best || result.score.merit() < best->result.score.merit()) {
            const double at_best = penalties[result.best_sweep];
            best = {std::move(result), omega, at_best};
        }
    };
    const std::size_t attempts = plan.attempts();
    for (std::size_t number = 0;
         number < attempts && !(best && (best->result.score.merit() < exact || stages.interrupted()));
         ++number) {
        const Weights all =
            number < plan.bases.size()
                ? Weights(dimensions,
                          [base = plan.bases[number]](std::size_t /*mode*/, std::size_t degree) {
                              return std::min(std::pow(base, degree), 1e30);
                          })
                : learned_weights(reweighted(best->result.train, best->omega, -1), samples,
                                  plan.powers[number - plan.bases.size()]);
        const Weights omega(dimensions, [&](std::size_t mode, std::size_t degree) {
            return mode < plan.penalised_modes ? all[mode].data()[degree] : 1.0;
        });
        attempt(plan.start(number), omega, plan.warm);
    }
    // A fit that has found nothing may be in a poor basin, which a strong penalty finds from any start.
    for (std::size_t number = attempts; number < attempts + restarts && !plan.warm && !stages.interrupted() &&
                                        best->result.score.merit() > 0.5;
         ++number) {
        attempt(plan.start(number), Weights::polynomial(dimensions, 0), false, 1e-3);
    }
    auto stepper = make(best->result.train, Regression(std::move(samples).divided_by(best->omega)),
                        Ridge{best->penalty});
    Result<Model> last = stages.run(stepper, {.max_sweeps = best->result.best_sweep == 0 ? 2U : 12U});
    last.train = reweighted(last.train, best->omega, -1);
    return stages.finish(std::move(last), best->result.score, best->result.reason);
}

/// The same for one train.
template <class F>
Result<Train<F>> fit_with_fading_penalty(Samples samples, const Fading<Train<F>>& plan,
                                         const FitOptions& options) {
    return fit_with_fading_penalty(std::move(samples), plan, options,
                                   [](const Train<F>& start, Regression problem, Ridge update) {
                                       return Extrapolated<F>(start, std::move(problem), update);
                                   });
}

} // namespace eintrain::detail
