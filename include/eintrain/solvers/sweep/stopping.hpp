// When sweeps end, what they report, and which iterate they return.
#pragma once

#include <eintrain/dsl/error.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

namespace eintrain {

/// How good a train is. Lower is better.
struct Score {
    double loss = std::numeric_limits<double>::infinity(); ///< a relative error, an energy, or your own
    std::optional<double> validation;                      ///< the same on held-out samples
    std::optional<double> residual; ///< of an eigenvector of norm 1: ‖(H − E) u‖, the root of the variance
    double scale = 1;               ///< what a residual is small against

    /// What iterates are compared by. Energies agree to all digits long before their residuals do.
    double merit() const { return validation.value_or(loss + residual.value_or(0)); }

    /// What a target bounds. An energy near 0 says nothing of its error.
    double miss() const { return residual ? *residual / scale : std::abs(loss); }
};

/// Why sweeps ended.
enum class StopReason : unsigned char {
    converged, ///< the loss, or an eigenvector's residual, reached the target
    stagnated, ///< more sweeps stopped helping
    sweep_limit,
    time_limit,
    cancelled,
    diverged,    ///< a score was not finite
    interpolated ///< the loss reached the target, but with no more samples than unknowns, where any values
                 ///< would
};

/// "converged", "stagnated", "sweep limit", …
std::string_view name(StopReason reason);

/// Whether the user's clock or request ended them.
constexpr bool is_interruption(StopReason reason) {
    return reason == StopReason::time_limit || reason == StopReason::cancelled;
}

/// What counts as the gain of a sweep.
enum class Gain : unsigned char {
    lower_merit,
    lower_loss, ///< even where samples are held out
    any_change  ///< of the loss, for an update that lowers some other one
};

/// When sweeps end: at the first of these rules that applies. See `TruncationWith` for the type's parameter.
template <class Defaults>
struct StopWith {
    std::size_t max_sweeps = Defaults::max_sweeps;
    double target = Defaults::target; ///< for `Score::miss`, and for the validation error

    /// Sweeps end after `patience` of them that do not gain the share `min_gain`.
    std::size_t patience = Defaults::patience;
    double min_gain = Defaults::min_gain;

    double seconds = std::numeric_limits<double>::infinity();
    std::function<bool()> cancelled; ///< asked after each microstep

    std::size_t min_sweeps = 0; ///< before so many, neither the target nor the patience ends them
    Gain gain = Gain::lower_merit;

    template <class Other>
    operator StopWith<Other>() const {
        return {max_sweeps, target, patience, min_gain, seconds, cancelled, min_sweeps, gain};
    }
};

/// The defaults of `run` and of the regression methods.
struct StopDefaults {
    static constexpr std::size_t max_sweeps = 200;
    static constexpr double target = 2e-15;
    static constexpr std::size_t patience = 6;
    static constexpr double min_gain = 1e-3;
};
using Stop = StopWith<StopDefaults>;

/// The event at the end of a sweep, which is one pass in one direction.
struct SweepDone {
    std::size_t sweep; ///< counted from 1
    Score score;
    std::vector<std::size_t> ranks;
    double seconds;
};

/// The best iterate, and how the sweeps ended.
template <class Model>
struct Result {
    Model train;
    Score score;
    StopReason reason = StopReason::sweep_limit;
    std::size_t sweeps = 0;
    std::size_t best_sweep = 0; ///< 0 for the start
};

/// Applies a `Stop` to a run of scores.
class Monitor {
public:
    /// Throws if the rule cannot work.
    explicit Monitor(Stop stop);

    /// The time since it was made.
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

    /// What is left of the rule's time, or 0.
    double remaining_seconds() const { return std::max(0.0, stop_.seconds - seconds()); }

    /// Why to stop in the middle of a sweep, if at all.
    std::optional<StopReason> interruption() const;

    /// Why to stop after `sweeps` sweeps, if at all.
    std::optional<StopReason> verdict(std::size_t sweeps, const Score& score);

private:
    using Clock = std::chrono::steady_clock;

    Stop stop_;
    Clock::time_point start_ = Clock::now();
    double mark_ = std::numeric_limits<double>::infinity();
    std::size_t marked_sweep_ = 0;
};

} // namespace eintrain
