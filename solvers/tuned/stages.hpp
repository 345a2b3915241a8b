// What the named methods share: a fit is a few runs of the driver, under one clock and one observer.
#pragma once

#include <eintrain/formats/algebra.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/tuned/methods.hpp>

namespace eintrain::detail {

/// Limits that a method sets for one stage, within the user's.
struct StageLimits {
    std::size_t max_sweeps = unlimited;
    std::size_t patience = Stop{}.patience; ///< in place of the default; a user's change of it carries over
    double min_gain = 0;
};

class Stages {
public:
    explicit Stages(const FitOptions& options) : options_(options), clock_(options.stop) {}

    /// Runs one stage. `after_sweep(score)` may change the stepper's policies.
    auto run(auto& stepper, const StageLimits& limits, const auto& after_sweep) {
        Stop stop = options_.stop;
        stop.seconds = std::max(0.0, stop.seconds - clock_.seconds());
        stop.max_sweeps = std::min(stop.max_sweeps, limits.max_sweeps);
        stop.patience = std::max<std::size_t>(1, std::min<std::size_t>(stop.patience, 1U << 30U) *
                                                     limits.patience / Stop{}.patience);
        stop.min_gain = std::max(stop.min_gain, limits.min_gain);
        if (interruption_) {
            stop.cancelled = [] { return true; };
        }
        auto result = eintrain::run(stepper, stop, [&](const SweepDone& done) {
            after_sweep(done.score);
            ++sweeps_;
            if (options_.observer) {
                options_.observer({sweeps_, done.score, done.ranks, clock_.seconds()});
            }
        });
        if (!interruption_ &&
            (result.reason == StopReason::cancelled || result.reason == StopReason::time_limit)) {
            interruption_ = result.reason;
        }
        return result;
    }

    auto run(auto& stepper, const StageLimits& limits) {
        return run(stepper, limits, [](const Score& /*score*/) {});
    }

    bool interrupted() const { return interruption_.has_value(); }

    /// The result of the last stage, with the validation error and the ending of the stage that chose it.
    template <class Model>
    Result<Model> finish(Result<Model> last, const Score& chosen, StopReason reason) const {
        last.score.validation = chosen.validation;
        last.reason = interruption_.value_or(
            last.reason == StopReason::converged || last.reason == StopReason::diverged ? last.reason
                                                                                        : reason);
        last.best_sweep += sweeps_ - last.sweeps;
        last.sweeps = sweeps_;
        return last;
    }

private:
    const FitOptions& options_;
    Monitor clock_;
    std::size_t sweeps_ = 0;
    std::optional<StopReason> interruption_;
};

/// The weighted mean of the values.
inline double mean_of(const Samples& samples) {
    using namespace indices;
    return samples.weights()(n) * samples.values()(n);
}

/// A random start, scaled to a thousandth of the values.
template <class F>
Train<F> small_start(Train<F> train, const Samples& samples) {
    train.scale(1e-3 * weighted_length(samples.values(), samples.weights()) / norm(train));
    return train;
}

/// As many as a least-squares step can take in a few seconds.
inline constexpr std::size_t max_unknowns = 6000;

/// Throws past that.
inline void check_unknowns(std::size_t count) {
    if (count > max_unknowns) {
        fail("this rank and degree give a core {} unknowns, and the limit is {}; lower one of them", count,
             max_unknowns);
    }
}

} // namespace eintrain::detail
