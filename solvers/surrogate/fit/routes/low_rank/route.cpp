#include "adaptive_newton.hpp"

#include <eintrain/solvers/sweep/run.hpp>

namespace eintrain::automatic {
namespace low_rank {
namespace {

/// Without the singular values that stay within an absolute tolerance, but never without most of the tensor.
TensorTrain rounded(const TensorTrain& train, double tolerance, double largest_share) {
    return round(train, {.tolerance = std::min(tolerance / (norm(train) + tiny), largest_share)});
}

/// The same, and without the highest degrees.
TensorTrain coarsened(const TensorTrain& train, double tolerance) {
    return trimmed(rounded(train, tolerance, thresholds.start_rounding),
                   thresholds.degree_share * tolerance / std::sqrt(real(train.order())));
}

/// A rounding that saves a good part of the entries, if there is one not too far above the error.
std::optional<TensorTrain> narrower(const TensorTrain& train, double error) {
    constexpr std::array factors{4, 30, 300};
    for (const double factor : factors) {
        if (TensorTrain leaner = rounded(train, factor * error, thresholds.narrow_rounding);
            real(leaner.parameters()) < thresholds.narrowing * real(train.parameters())) {
            return leaner;
        }
    }
    return std::nullopt;
}

/// A rounding of another route's train that the rows can determine, if there is any.
std::optional<TrainFit> small_start(const Rows& rows, TrainFit start) {
    const double size = rows.rms(rows.values);
    const double room =
        std::min(thresholds.unknowns_per_row * real(rows.size()), real(thresholds.most_unknowns));
    TensorTrain& train = start.function.train;
    while (real(degrees_of_freedom(train = coarsened(train, start.error))) > room) {
        start.error = thresholds.coarsening * start.error + rounding * size;
        if (!(start.error < 2 * size)) {
            return std::nullopt;
        }
    }
    return start;
}

/// Refines and widens in turn. It gives up sooner while it is behind the error `rival`.
std::optional<TrainFit> refined(const Rows& rows, const TrainFit& start, double rival, std::size_t max_rank,
                                const Findings& found) {
    const double size = rows.rms(rows.values);
    const bool precise = rows.size() > thresholds.precise_rows;
    const Stop stop{thresholds.most_steps,
                    thresholds.exact,
                    thresholds.patience,
                    precise ? thresholds.precise_step_gain : thresholds.step_gain,
                    std::numeric_limits<double>::infinity(),
                    [&] { return found.progress.interruption().has_value(); }};
    StandardTrain fit = start.function;
    double error = start.error;
    std::optional<TrainFit> best;
    bool narrowed = false;
    for (std::size_t round = 0, stale = 0;
         stale < thresholds.stale_rounds && round < thresholds.most_rounds && !stop.cancelled(); ++round) {
        const auto result =
            run(AdaptiveNewton(rows, fit, error, found.options.max_size), stop,
                [&](const SweepDone& done) { found.progress.step(done.score.merit(), done.ranks); });
        if (result.best_sweep == 0) {
            break;
        }
        fit.train = result.train;
        const double noise = size * std::sqrt(result.score.loss * result.score.merit());
        const AdaptiveNewton at_best(rows, fit, noise, found.options.max_size);
        TrainFit now = at_best.conclude();
        error = now.error = std::max(now.error, size * result.score.merit());
        const double gain = best ? 1 - error / best->error : 1;
        narrowed = narrowed && !(gain > 0.5);
        stale = gain > (precise ? thresholds.precise_round_gain : thresholds.round_gain)
                    ? 0
                    : stale + (error > rival ? 2 : 1);
        if (gain > 0) {
            best = std::move(now);
        }
        if (result.reason == StopReason::converged || error < 10 * thresholds.exact * size ||
            !std::isfinite(error)) {
            break;
        }
        // Directions at the level of the error are only in the way, and use up the rows.
        const bool crowded = error > thresholds.crowded * size * result.score.merit() ||
                             degrees_of_freedom(fit.train) > rows.size();
        if (const auto leaner = crowded && !narrowed ? narrower(fit.train, error) : std::nullopt) {
            fit.train = *leaner;
            narrowed = true;
            continue;
        }
        fit.train = at_best.widened(max_rank);
        if (degrees_of_freedom(fit.train) > 2 * std::min(rows.size(), thresholds.most_unknowns)) {
            break;
        }
        error = noise;
    }
    return best;
}

/// A product with heavy tails defeats the other routes. Their train is then a poor start, but its part of
/// rank 1 is not.
std::optional<TrainFit> product_start(const Rows& rows, const TrainFit& rival, const Findings& found) {
    if (!(rival.error > thresholds.poor * rows.spread()) ||
        rows.size() > automatic::thresholds.first_stage * automatic::thresholds.stage_growth) {
        return std::nullopt;
    }
    const Rows some = rows.first(thresholds.product_rows);
    const TensorTrain product =
        coarsened(round(rival.function.train, {.max_rank = 1}), thresholds.degree_share * some.spread());
    const std::optional<TrainFit> fit =
        refined(some, {{rival.function.inputs, product}, some.spread()}, 0, 1, found);
    return fit && fit->robust_error < thresholds.product_lag * rival.robust_error ? fit : std::nullopt;
}

class LowRank {
public:
    void operator()(const Rows& rows, Findings& found) {
        const auto refine = [&](const std::optional<TrainFit>& start) {
            std::optional<TrainFit> other =
                start ? refined(rows, *start, rival_error_, found.options.max_rank, found) : std::nullopt;
            if (other && (!best_ || other->robust_error < best_->robust_error)) {
                best_ = std::move(other);
            }
        };
        if (rows.size() > rows_refined_) {
            refine(std::exchange(best_, std::nullopt));
            rows_refined_ = rows.size();
        }
        if (!found.train || found.settled(rows)) {
            found.train = found.train ? found.train : best_;
            return;
        }
        const TrainFit& rival = *found.train;
        rival_error_ = rival.error;
        // A fresh start is dear, and a few more rows do not change where it leads.
        const bool many_more = 2 * rows.size() > 3 * std::exchange(rows_started_, rows.size());
        if (best_ ? many_more && rows.size() <= thresholds.most_fresh_rows : many_more || !hopeless_) {
            refine(small_start(rows, rival));
            refine(product_start(rows, rival, found));
            hopeless_ = best_ && best_->robust_error > thresholds.hopeless * rival.robust_error;
        }
        refine(found.earlier ? small_start(rows, *found.earlier) : std::nullopt);
        const double handicap = rows.size() > automatic::thresholds.many_rows
                                    ? 1
                                    : thresholds.few_rows_handicap * rows.effective_share();
        if (best_ && best_->robust_error < handicap * rival.robust_error) {
            found.train = best_;
        } else {
            best_.reset();
        }
    }

private:
    std::optional<TrainFit> best_;
    double rival_error_ = 0;
    std::size_t rows_refined_ = 0;
    std::size_t rows_started_ = 0;
    bool hopeless_ = false;
};

} // namespace
} // namespace low_rank

Route low_rank_route() {
    return low_rank::LowRank{};
}

} // namespace eintrain::automatic
