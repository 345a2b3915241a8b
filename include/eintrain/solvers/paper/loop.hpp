// The line "while not converged" of the published algorithms.
#pragma once

#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/run.hpp>

namespace eintrain::paper {

/// How long a published algorithm runs, and on which samples.
template <class Defaults>
struct LoopWith {
    /// Exactly so many sweeps, unless the time limit or a request ends them. Without it, `stop` decides.
    std::optional<std::size_t> sweeps;

    /// Of the start, and of the order of the samples.
    std::uint64_t seed = 0;

    /// The share of the samples that is held out. Without any, the result is the last iterate. With some, it
    /// is the one that validates best after any microstep, as in the code of paper W; and unless `sweeps` is
    /// given, a sweep's worth of microsteps without a better one ends the loop.
    double validation = Defaults::validation;

    StopWith<Defaults> stop;
    std::function<void(const SweepDone&)> observer;

    /// The regression on the samples that are not held out.
    Regression problem(const Samples& samples) const {
        return Regression(samples, samples.training_size(validation));
    }

    /// Runs a stepper. Both papers watch the training error.
    template <Stepper S>
    Result<ModelOf<S>> operator()(S stepper) const {
        Stop rule = stop;
        rule.gain = Gain::lower_loss;
        rule.min_sweeps = sweeps.value_or(rule.min_sweeps);
        rule.max_sweeps = sweeps.value_or(rule.max_sweeps);
        Result<ModelOf<S>> best{stepper.train(), stepper.score()};
        const bool validates = best.score.validation.has_value();
        std::size_t stale = 0;
        const auto validate = [&](const Microstep& step) {
            if (const Score score = validates ? stepper.score() : Score{};
                validates && score.merit() < best.score.merit()) {
                best = {stepper.train(), score, {}, 0, step.sweep};
                stale = 0;
            }
            ++stale;
        };
        std::size_t steps_per_sweep = best.train.ranks().size() + 1;
        if constexpr (requires { stepper.parts; }) {
            steps_per_sweep = stepper.parts.size();
        }
        const auto is_past_best = [&] { return validates && !sweeps && stale > steps_per_sweep; };
        rule.cancelled = [&] { return is_past_best() || (stop.cancelled && stop.cancelled()); };
        const auto end = run(stepper, rule, validate,
                             [this](const SweepDone& done) { return observer ? observer(done) : void(); });
        if (!validates) {
            best = end.reason == StopReason::diverged
                       ? end
                       : Result<ModelOf<S>>{stepper.train(), stepper.score(), {}, 0, end.sweeps};
        }
        best.reason = is_past_best() ? StopReason::stagnated : end.reason;
        best.sweeps = end.sweeps;
        return best;
    }
};

/// Paper B holds nothing out, and leaves the stopping rule open.
struct BlockLoopDefaults : StopDefaults {
    static constexpr double validation = 0;
};
using Loop = LoopWith<BlockLoopDefaults>;

/// Paper W, §5.2: 50 iterations, or 3 that do not lower the training error. It does not give the held-out
/// share.
struct SparseLoopDefaults : StopDefaults {
    static constexpr double validation = 0.1;
    static constexpr std::size_t max_sweeps = 50;
    static constexpr std::size_t patience = 3;
};
using SparseLoop = LoopWith<SparseLoopDefaults>;

} // namespace eintrain::paper
