// Linear systems and lowest eigenpairs: a sweep that expands its bonds, and works as finely as its residual
// asks.
#include <eintrain/solvers/sweep/gauges/expand.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/tuned/operator_methods.hpp>

namespace eintrain {
namespace {

/// The share of the present residual that a sweep's local solutions and truncations may add.
constexpr double slack = 0.05;

/// Two sites find the ranks sooner, but cost a mode's size more.
constexpr std::size_t max_mode_for_two_sites = 4;

/// The first sweep there and back looks for the lowest level from noise, in windows that are filled up to so
/// many unknowns, with so many Lanczos steps in all. Later ones only refine it, in a few steps each.
constexpr std::size_t searching_sweeps = 2;
constexpr double searching_noise = 0.1; // small enough to keep what the last window found
constexpr double searching_residual =
    1e-4; // of the scale; it tells close levels apart, and saves the last digits
constexpr double searched_unknowns = 4096;
constexpr std::size_t searching_steps = 2000;
constexpr std::size_t refining_steps = 400;
constexpr std::size_t least_steps = 5;
constexpr std::size_t most_steps = 600;

/// The coarsest rounding that leaves the result as good. It drops the directions that the sweeps only tried.
template <class F>
void round_result(Result<Train<F>>& result, const auto& problem, const Stop& stop) {
    for (const double tolerance : {1e-8, 1e-11, 1e-14}) {
        Train<F> rounded = round(result.train, {.tolerance = tolerance});
        if (rounded.ranks() == result.train.ranks()) {
            return;
        }
        if (const Score score = problem.score(rounded);
            score.miss() <= std::max(stop.target, 1.01 * result.score.miss()) &&
            score.merit() <=
                result.score.merit() + score.scale * std::max(stop.target, 0.01 * score.miss())) {
            result.train = std::move(rounded);
            result.score = score;
            return;
        }
    }
}

/// `tune(sweep, sweeps, score)` sets the policies before each sweep.
template <class F>
Result<Train<F>> sweep_with(const Train<F>& start, const auto& problem, auto update,
                            const OperatorOptions& options, const auto& tune) {
    Score last;
    const auto run_tuned = [&](auto sweep) {
        tune(sweep, 0, last);
        return run(sweep, options.stop, [&](const SweepDone& done) {
            tune(sweep, done.sweep, last = done.score);
            return options.observer ? options.observer(done) : void();
        });
    };
    if (!options.two_site) {
        return run_tuned(Sweep(start, problem, update));
    }
    const Expand gauge{options.truncation};
    Result<Train<F>> result = std::ranges::max(start.dimensions()) <= max_mode_for_two_sites
                                  ? run_tuned(Sweep(start, problem, update, gauge, TwoSite{}))
                                  : run_tuned(Sweep(start, problem, update, gauge));
    if (std::isfinite(result.score.loss) && !is_interruption(result.reason)) {
        round_result(result, problem, options.stop);
    }
    // The best iterate need not be the last. It may even be the start, at a level that the sweeps have
    // passed.
    if (result.reason == StopReason::converged || result.reason == StopReason::stagnated) {
        const bool passed = last.loss < result.score.loss - options.stop.target * last.scale;
        result.reason = result.score.miss() <= options.stop.target && !passed ? StopReason::converged
                                                                              : StopReason::stagnated;
    }
    return result;
}

/// Sets the tolerances for a residual of this norm, where a relative change of the train adds `sensitivity`
/// times as much.
void follow_residual(auto& sweep, const OperatorOptions& options, double residual, double sensitivity) {
    sweep.update.tolerance = slack * residual / std::sqrt(static_cast<double>(sweep.train().order()));
    if constexpr (requires { sweep.gauge.truncation; }) {
        sweep.gauge.truncation.tolerance =
            std::max(options.truncation.tolerance,
                     sensitivity > 0 ? std::min(slack, sweep.update.tolerance / sensitivity) : 0);
    }
}

template <class F>
void check_charges(const OperatorTrain& map, const Train<F>& start) {
    detail::check_dimensions(start.dimensions(), map.dimensions());
    if constexpr (std::is_same_v<F, BlockSparse>) {
        if (!keeps_charge(map, start.format())) {
            detail::fail("the operator does not keep the total charge; start from a dense train");
        }
    }
}

} // namespace

template <class F>
    requires F::takes_any_basis
Result<Train<F>> solve(const OperatorTrain& map, const TensorTrain& right_side, const Train<F>& start,
                       const OperatorOptions& options) {
    const LinearSystem problem(map, right_side);
    check_charges(map, start);
    const double load = norm(right_side);
    const auto [mean, deviation] = spectrum_of(map);
    double least = 1;
    return sweep_with(
        start, problem, SolveLinear{}, options, [&](auto& sweep, std::size_t sweeps, const Score& score) {
            least = std::min(least, score.loss);
            follow_residual(sweep, options, least * load,
                            sweeps == 0 ? 0 : (std::abs(mean) + deviation) * norm(sweep.train()));
        });
}

template <class F>
    requires F::takes_any_basis
std::vector<Result<Train<F>>> lowest_eigenpairs(const OperatorTrain& map, const Train<F>& start,
                                                std::size_t count, const OperatorOptions& options) {
    Eigenproblem problem(map);
    check_charges(map, start);
    const auto mode = static_cast<double>(std::ranges::max(start.dimensions()));
    double before = 0;
    const auto tune = [&](auto& sweep, std::size_t sweeps, const Score& score) {
        const bool searching = sweeps < searching_sweeps || !score.residual;
        follow_residual(sweep, options, searching ? searching_residual * problem.scale() : *score.residual,
                        problem.scale());
        sweep.update.noise = searching ? searching_noise : 0;
        // A residual that falls slowly, though the ranks have room, means levels that only more steps tell
        // apart.
        const bool crowded = sweeps > searching_sweeps && score.miss() > before / 3 &&
                             std::ranges::count(sweep.train().ranks(), options.truncation.max_rank) == 0;
        const std::size_t usual =
            least_steps + (searching ? searching_steps : refining_steps) / start.order();
        sweep.update.max_steps =
            crowded && options.two_site ? std::min(4 * sweep.update.max_steps, most_steps) : usual;
        before = score.miss();
        if constexpr (requires { sweep.gauge.least_rank; }) {
            const double window = mode <= max_mode_for_two_sites ? mode * mode : mode;
            sweep.gauge.least_rank =
                searching ? static_cast<std::size_t>(std::sqrt(searched_unknowns / window)) : 0;
        }
    };
    OperatorOptions rule = options;
    rule.stop.min_sweeps =
        std::max(rule.stop.min_sweeps, searching_sweeps + 1); // the start may be a higher level
    const Monitor clock(options.stop);
    std::vector<Result<Train<F>>> pairs;
    while (pairs.size() < count) {
        rule.stop.seconds = clock.remaining_seconds();
        Result<Train<F>> pair = sweep_with(start, problem, LowestEigenvector{}, rule, tune);
        if (!std::isfinite(pair.score.loss)) {
            if (clock.interruption()) {
                break;
            }
            detail::fail(
                "no eigenvector {} was found beside the lower ones; the space or the ranks are too small",
                pairs.size() + 1);
        }
        pair.train.scale(1 / norm(pair.train));
        problem.avoid(to_dense(pair.train));
        pairs.push_back(std::move(pair));
    }
    std::ranges::stable_sort(pairs, {}, [](const auto& pair) { return pair.score.loss; });
    return pairs;
}

template Result<TensorTrain> solve(const OperatorTrain&, const TensorTrain&, const TensorTrain&,
                                   const OperatorOptions&);
template Result<BlockTrain> solve(const OperatorTrain&, const TensorTrain&, const BlockTrain&,
                                  const OperatorOptions&);
template std::vector<Result<TensorTrain>> lowest_eigenpairs(const OperatorTrain&, const TensorTrain&,
                                                            std::size_t, const OperatorOptions&);
template std::vector<Result<BlockTrain>> lowest_eigenpairs(const OperatorTrain&, const BlockTrain&,
                                                           std::size_t, const OperatorOptions&);

} // namespace eintrain
