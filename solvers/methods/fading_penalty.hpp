// How the methods of fixed ranks reach a good minimum from few samples.
//
// With each function of degree j divided by ω(j) = base^j, a ridge on the centre of an orthogonal train
// is the penalty ‖·‖²_ω on the whole tensor. It starts strong, which makes the first sweeps a power
// iteration towards the dominant smooth part, and fades. Held-out samples choose the base and the stop.
// Further attempts take ω from the best fit's own energy in each function.
#pragma once

#include "extrapolated.hpp"
#include "stages.hpp"

#include <eintrain/solvers/least_squares.hpp>

namespace eintrain::detail {

/// Multiplies each function's coefficients by a power of its weight.
template <class F>
Train<F> reweighted(const Train<F>& train, const Weights& omega, double power) {
    using namespace indices;
    std::vector<std::size_t> dimensions(omega.order());
    for (std::size_t mode = 0; mode < omega.order(); ++mode) {
        dimensions[mode] = omega[mode].size();
    }
    check_dimensions(train.dimensions(), dimensions);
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

/// Adds the squared norm of the tensor's slice at each function of each mode, in a unit that keeps it finite.
template <class F>
void add_energies(std::vector<Vector>& energies, Train<F> train, double unit) {
    using namespace indices;
    train.scale(1 / unit);
    for (std::size_t site = 0; site < train.order(); ++site) {
        train.move_centre(site);
        energies[site](e) = energies[site](e) + train.core(site)(l, e, r) * train.core(site)(l, e, r);
    }
}

inline void add_energies(std::vector<Vector>& energies, const DirectSum& sum, double unit) {
    std::ranges::for_each(sum.parts, [&](const BlockTrain& part) { add_energies(energies, part, unit); });
}

/// A weight that makes each function about as costly as the fit has found it to be small.
inline double learned_weight(std::span<const double> energies, std::size_t degree, double power) {
    const double share = energies[degree] / std::ranges::max(energies);
    return std::pow(share > 1e-24 ? share : 1e-24, -power);
}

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

    /// After the bases, ω is these powers of the best fit's energies. 0.5 would take them at their word.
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
        std::vector<Vector> energies;
        if (number >= plan.bases.size()) {
            std::ranges::transform(dimensions, std::back_inserter(energies),
                                   [](std::size_t size) { return Vector({size}); });
            add_energies(energies, reweighted(best->result.train, best->omega, -1), norm(samples.values()));
        }
        const Weights omega(dimensions, [&](std::size_t mode, std::size_t degree) {
            if (mode >= plan.penalised_modes) {
                return 1.0;
            }
            return energies.empty() ? std::min(std::pow(plan.bases[number], degree), 1e30)
                                    : learned_weight(energies[mode].values(), degree,
                                                     plan.powers[number - plan.bases.size()]);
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
