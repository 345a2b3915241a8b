#include "low_rank.hpp"
#include "tangent_fit.hpp"

#include <eintrain/formats/algebra.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>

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
        while (sizes[site] > 1 &&
               norm(train.core(site)(l, range(e, sizes[site] - 1, train.dimension(site)), r)) <
                   0.3 * tolerance / std::sqrt(real(train.order()))) {
            --sizes[site];
        }
    }
    return resized(train, sizes);
}

/// A rounding that saves a fifth of the entries, if there is one not too far above the error.
std::optional<TensorTrain> narrower(const TensorTrain& train, double error) {
    for (const double factor : {4, 30, 300}) {
        TensorTrain rounded =
            round(train, {.tolerance = std::min(factor * error / (norm(train) + 1e-150), 0.3)});
        if (real(rounded.parameters()) < 0.8 * real(train.parameters())) {
            return rounded;
        }
    }
    return std::nullopt;
}

/// Among many inputs, those that a rounding leaves constant are idle. Among few, they may yet show an effect.
Surrogate without_constant_modes(const Surrogate& fit) {
    constexpr std::size_t many = 30;
    std::vector<std::size_t> inputs;
    std::vector<Tensor<double, 3>> cores;
    for (std::size_t site = 0; site < fit.inputs.size(); ++site) {
        if (site == 0 || fit.inputs.size() < many || fit.train.dimension(site) > 1) {
            inputs.push_back(fit.inputs[site]);
            cores.push_back(fit.train.core(site));
        } else {
            cores.back()(l, e, r) = cores.back()(l, e, k) * fit.train.core(site)(k, at(0), r);
        }
    }
    return {std::move(inputs), TensorTrain(std::move(cores))};
}

} // namespace

std::optional<Judged> low_rank_fit(const Rows& rows, const Judged& start, bool coarsen, double rival,
                                   const Bounds& bounds, Progress& progress) {
    const double size = rows.rms(rows.values);
    const std::size_t room = std::min(static_cast<std::size_t>(0.7 * real(rows.size())), most_unknowns);
    Surrogate fit = start.surrogate;
    double error = start.error;
    while (coarsen && degrees_of_freedom(fit.train = coarsened(fit.train, error)) > room) {
        error = 1.5 * error + 1e-15 * size;
        if (!(error < 2 * size)) {
            return std::nullopt;
        }
    }
    fit = coarsen ? without_constant_modes(fit) : fit;
    std::optional<Judged> best;
    bool narrowed = false;
    for (std::size_t stage = 0, stale = 0; stale < 2 && stage < 20 && !progress.interruption(); ++stage) {
        TangentFit steps(rows, fit, error, bounds.max_size);
        const auto result =
            run(steps,
                {.max_sweeps = 40,
                 .target = 1e-14,
                 .patience = 3,
                 .min_gain = rows.size() > 4 * most_unknowns ? 0.01 : 0.1,
                 .cancelled = [&] { return progress.interruption().has_value(); }},
                [&](const SweepDone& done) { progress.step(done.score.merit(), done.ranks); });
        if (result.best_sweep == 0) {
            break;
        }
        fit.train = result.train;
        const double noise = size * std::sqrt(result.score.loss * result.score.merit());
        const TangentFit at_best(rows, fit, noise, bounds.max_size);
        Judged found = at_best.judged();
        error = std::max(found.error, size * result.score.merit());
        narrowed = narrowed && best && !(error < 0.5 * best->error);
        stale = !best || error < (rows.size() > 4 * most_unknowns ? 0.995 : 0.85) * best->error
                    ? 0
                    : stale + (error > rival ? 2 : 1);
        if (!best || error < best->error) {
            found.error = error;
            best = std::move(found);
        }
        if (result.reason == StopReason::converged || error < 1e-13 * size || !std::isfinite(error)) {
            break;
        }
        // Directions at the level of the error are only in the way, and use up the rows.
        const bool crowded =
            error > 2.5 * size * result.score.merit() || degrees_of_freedom(fit.train) > rows.size();
        if (const auto leaner = crowded && !narrowed ? narrower(fit.train, error) : std::nullopt) {
            fit.train = *leaner;
            narrowed = true;
            continue;
        }
        fit.train = at_best.widened(bounds.max_rank);
        if (degrees_of_freedom(fit.train) > std::min(2 * rows.size(), 2 * most_unknowns)) {
            break;
        }
        error = noise;
    }
    return best;
}

std::optional<Judged> product_fit(const Rows& rows, const Judged& fit, const std::vector<std::size_t>& order,
                                  const Bounds& bounds, Progress& progress) {
    const Rows some = rows.first(1000);
    const double spread = some.spread();
    const double mean = some.judging(n) * some.values(n);
    std::optional<Judged> best;
    for (const Surrogate& start :
         {Surrogate{fit.surrogate.inputs,
                    coarsened(round(fit.surrogate.train, {.max_rank = 1}), 0.3 * spread)},
          Surrogate{order,
                    constant_train(std::vector<std::size_t>(order.size(), 1), mean + 1e-3 * spread)}}) {
        std::optional<Judged> found =
            low_rank_fit(some, {start, spread}, false, 0, {bounds.max_size, 1}, progress);
        if (found && (!best || found->merit < best->merit)) {
            best = std::move(found);
        }
    }
    return best && best->merit < 1.5 * fit.merit
               ? low_rank_fit(rows, *best, false, fit.error, bounds, progress)
               : std::nullopt;
}

} // namespace eintrain::automatic
