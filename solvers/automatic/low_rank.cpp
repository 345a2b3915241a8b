#include "low_rank.hpp"
#include "knob.hpp"
#include "tangent_fit.hpp"

#include <eintrain/formats/algebra.hpp>
#include <eintrain/solvers/sweep.hpp>

namespace eintrain::automatic {

using namespace indices;

namespace {

constexpr std::size_t most_unknowns = 1500;

/// Without the singular values and the highest degrees that stay within an absolute tolerance.
TensorTrain coarsened(TensorTrain train, double tolerance) {
    train = round(train, {.tolerance = std::min(tolerance / (norm(train) + 1e-150), 0.9)});
    std::vector<std::size_t> sizes = train.dimensions();
    for (std::size_t site = 0; site < train.order(); ++site) {
        train.move_centre(site);
        while (sizes[site] > 1 && norm(train.core(site)(l, range(e, sizes[site] - 1, train.dimension(site)), r)) <
                                      0.3 * tolerance / std::sqrt(real(train.order()))) {
            --sizes[site];
        }
    }
    return resized(train, sizes);
}

} // namespace

std::optional<Judged> low_rank_fit(const Rows& rows, const Judged& start, bool coarsen, double rival, const Bounds& bounds, Progress& progress) {
    const double size = weighted_norm(judging_weights(rows.weights), rows.values);
    const std::size_t room = std::min(static_cast<std::size_t>(KNOB("ROOM", 0.7) * real(rows.size())), most_unknowns);
    Surrogate fit = start.surrogate;
    double error = KNOB("C0", 1) * start.error;
    while (coarsen && degrees_of_freedom(fit.train = coarsened(fit.train, error)) > room) {
        error = 1.5 * error + 1e-15 * size;
        if (!(error < 2 * size)) {
            return std::nullopt;
        }
    }
    std::optional<Judged> best;
    for (std::size_t stage = 0, stale = 0; stale < KNOB("LST", 2) && stage < 20 && !progress.interruption(); ++stage) {
        TangentFit steps(rows, fit, error, bounds.max_size);
        const auto result = run(steps, {.max_sweeps = 40, .target = 1e-14, .patience = static_cast<std::size_t>(KNOB("PAT", 3)), .min_gain = rows.size() > 4 * most_unknowns ? 0.01 : 0.1, .cancelled = [&] { return progress.interruption().has_value(); }},
                                [&](const SweepDone& done) { progress.step(done.score.merit(), done.ranks); });
        if (result.best_sweep == 0) {
            break;
        }
        fit.train = result.train;
        const TangentFit at_best(rows, fit, size * std::sqrt(result.score.loss * result.score.merit()), bounds.max_size);
        error = weighted_norm(judging_weights(rows.weights), at_best.misses());
        TRACE(1, "  low rank stage {} steps {} dof {} rank {} gcv {:.2e} loo {:.2e} rival {:.2e}", stage, result.sweeps, degrees_of_freedom(fit.train), fit.inputs.size() > 1 ? std::ranges::max(fit.train.ranks()) : 1, result.score.merit(), error / size, rival / size);
        error = std::max(error, size * result.score.merit());
        stale = !best || error < (rows.size() > 4 * most_unknowns ? 0.995 : 0.85) * best->error ? 0 : stale + (error > rival ? 2 : 1);
        if (!best || error < best->error) {
            best = {fit, error, "low rank"};
        }
        if (result.reason == StopReason::converged || error < 1e-13 * size || !std::isfinite(error)) {
            break;
        }
        fit.train = at_best.widened(bounds.max_rank);
        if (degrees_of_freedom(fit.train) > std::min(2 * rows.size(), 2 * most_unknowns)) {
            break;
        }
        error = size * std::sqrt(result.score.loss * result.score.merit());
    }
    return best;
}

} // namespace eintrain::automatic
