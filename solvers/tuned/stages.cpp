#include <eintrain/solvers/tuned/stages.hpp>

namespace eintrain {

Stop Stages::rule_for(const StageLimits& limits) const {
    Stop stop = options_.stop;
    stop.seconds = clock_.remaining_seconds();
    stop.max_sweeps = std::min(stop.max_sweeps, limits.max_sweeps);
    stop.patience = std::max<std::size_t>(1, std::min<std::size_t>(stop.patience, 1U << 30U) *
                                                 limits.patience / StopDefaults::patience);
    stop.min_gain = std::max(stop.min_gain, limits.min_gain);
    if (interruption_) {
        stop.cancelled = [] { return true; };
    }
    return stop;
}

} // namespace eintrain
