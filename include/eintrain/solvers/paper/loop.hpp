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

    /// The share of the samples that is held out. With any, the result is the iterate that validates best,
    /// and else the last one.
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
        if (sweeps) {
            rule.min_sweeps = rule.max_sweeps = *sweeps;
        }
        auto result =
            run(stepper, rule, [this](const SweepDone& done) { return observer ? observer(done) : void(); });
        if (!result.score.validation && result.reason != StopReason::diverged) {
            result = {stepper.train(), stepper.score(), result.reason, result.sweeps, result.sweeps};
        }
        return result;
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
