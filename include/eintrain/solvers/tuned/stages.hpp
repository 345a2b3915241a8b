// A tuned fit is a few runs of the driver, under one clock and one observer.
#pragma once

#include <eintrain/solvers/sweep/run.hpp>

namespace eintrain {

/// What all methods take.
struct FitOptions {
    std::uint64_t seed = 0;

    /// The share of the samples that is held out to make choices and to estimate the error.
    /// A last stage then fits all samples. The result's `validation` is from before that stage.
    double validation = 0.15;

    /// The time limit holds for the whole fit, and the other rules for each of its stages.
    Stop stop;
    std::function<void(const SweepDone&)> observer;
};

/// Limits that a method sets for one stage, within the user's.
struct StageLimits {
    std::size_t max_sweeps = unlimited;
    std::size_t patience =
        StopDefaults::patience; ///< in place of the default; a user's change of it carries over
    double min_gain = 0;
};

class Stages {
public:
    explicit Stages(FitOptions options) : options_(std::move(options)), clock_(options_.stop) {}

    /// Runs one stage. Once one has been interrupted, the later ones end at once.
    template <Stepper S>
    Result<ModelOf<S>> run(S&& stepper, const StageLimits& limits) {
        auto result = eintrain::run(stepper, rule_for(limits), [this](const SweepDone& done) {
            ++sweeps_;
            if (options_.observer) {
                options_.observer({sweeps_, done.score, done.ranks, clock_.seconds()});
            }
        });
        if (!interruption_ && is_interruption(result.reason)) {
            interruption_ = result.reason;
        }
        return result;
    }

    bool interrupted() const { return interruption_.has_value(); }

    /// The result of the last stage, with the validation error and the ending of the stage that chose it.
    template <class Model>
    Result<Model> finish(Result<Model> last, const Result<Model>& chosen) const {
        const bool own_reason = last.reason == StopReason::converged || last.reason == StopReason::diverged ||
                                (last.reason == StopReason::interpolated && !chosen.score.validation);
        last.score.validation = chosen.score.validation;
        last.reason = interruption_.value_or(own_reason ? last.reason : chosen.reason);
        last.best_sweep += sweeps_ - last.sweeps;
        last.sweeps = sweeps_;
        return last;
    }

private:
    Stop rule_for(const StageLimits& limits) const;

    FitOptions options_;
    Monitor clock_;
    std::size_t sweeps_ = 0;
    std::optional<StopReason> interruption_;
};

} // namespace eintrain
