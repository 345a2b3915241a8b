#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain {

std::string_view name(StopReason reason) {
    constexpr std::string_view names[] = {"converged", "stagnated", "sweep limit", "time limit",
                                          "cancelled", "diverged",  "interpolated"};
    return names[static_cast<int>(reason)];
}

Monitor::Monitor(Stop stop) : stop_(std::move(stop)) {
    if (!(stop_.seconds >= 0) || !(stop_.target >= 0) || !(stop_.min_gain >= 0) || stop_.patience == 0) {
        detail::fail(
            "a stopping rule needs seconds, target and min_gain of 0 or more, and a patience of 1 or more");
    }
}

std::optional<StopReason> Monitor::interruption() const {
    if (stop_.cancelled && stop_.cancelled()) {
        return StopReason::cancelled;
    }
    return seconds() >= stop_.seconds ? std::optional(StopReason::time_limit) : std::nullopt;
}

std::optional<StopReason> Monitor::verdict(std::size_t sweeps, const Score& score) {
    // An infinite score can still improve.
    if (std::isnan(score.loss) || std::isnan(score.merit())) {
        return StopReason::diverged;
    }
    const bool may_end = sweeps >= stop_.min_sweeps;
    if (may_end && score.miss() <= stop_.target &&
        std::abs(score.validation.value_or(0)) <= 100 * stop_.target) {
        return StopReason::converged;
    }
    const double now = stop_.gain == Gain::lower_merit ? score.merit() : score.loss;
    // A start that is an eigenvector sets no mark, or the search for a lower one would end before it can
    // gain.
    mark_ = may_end || !score.residual ? mark_ : std::numeric_limits<double>::infinity();
    if ((stop_.gain == Gain::any_change ? std::abs(mark_ - now) : mark_ - now) >
        stop_.min_gain * score.residual.value_or(std::abs(now))) {
        mark_ = now;
        marked_sweep_ = sweeps;
    }
    if (may_end && sweeps - marked_sweep_ >= stop_.patience) {
        return std::isfinite(score.loss) ? StopReason::stagnated : StopReason::diverged;
    }
    return sweeps >= stop_.max_sweeps ? StopReason::sweep_limit : interruption();
}

} // namespace eintrain
