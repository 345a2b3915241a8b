// SALS and SSALS of paper W: a LASSO at each site, between sparse or ω-orthogonal QC decompositions.
#include <eintrain/solvers/paper/steppers.hpp>
#include <eintrain/solvers/sweep/gauges/grow_support.hpp>
#include <eintrain/solvers/tuned/learned_weights.hpp>
#include <eintrain/solvers/tuned/methods.hpp>
#include <eintrain/solvers/tuned/spectral_start.hpp>

#include <ranges>

namespace eintrain {
namespace {

using namespace indices;

/// Makes each function costlier by a power of how small a fit has found it and all higher degrees to be.
/// Well below the fit's error, it has not been able to tell.
template <class F>
Weights sharpened(const Weights& prior, const Result<Train<F>>& fit) {
    constexpr double power = 0.2; // 0.5 would take the energies at their word
    std::vector<Vector> weights = energies(fit.train);
    for (std::size_t mode = 0; mode < weights.size(); ++mode) {
        double largest = std::pow(0.3 * std::clamp(fit.score.merit(), 1e-4, 1.0), 2);
        for (double& energy : std::views::reverse(weights[mode].values())) {
            energy = largest = std::max(energy, largest);
        }
        weights[mode](e) = prior[mode](e) * pow(weights[mode](e) / largest, -power);
    }
    return Weights(std::move(weights));
}

/// The values of a product of many factors have heavy tails. A few samples then carry the whole squared
/// error, no fold can predict another's, and any rank fits them. Weights of a power of 1 / |value| let many
/// more count, if there is such a tail.
std::optional<Samples> with_tamed_tails(const Samples& samples, double power) {
    constexpr double least_growth = 4; // of the effective number of samples
    if (2 * effective_size(samples.weights()) < static_cast<double>(samples.size())) {
        return std::nullopt; // importance sampling has put the samples into the tails already
    }
    Vector sizes;
    sizes(n) = abs(samples.values()(n)) / norm(samples.values());
    std::vector<double> sorted(sizes.values().begin(), sizes.values().end());
    std::ranges::sort(sorted);
    Vector weights;
    weights(n) = samples.weights()(n) / pow(sizes(n) + sorted[sorted.size() / 4], power);
    Vector before;
    Vector after;
    before(n) = samples.weights()(n) * sizes(n) * sizes(n);
    after(n) = weights(n) * sizes(n) * sizes(n);
    return effective_size(after) > least_growth * effective_size(before)
               ? std::optional(samples.with_weights(weights))
               : std::nullopt;
}

/// Runs one stage for each gauge, each from the best train so far, and the last gauge once more with weights
/// learned from that train. `rule` steers the sweeps.
template <class F, class Gauge>
Result<Train<F>> fit_sparse(const Data& data, SparseOptions<Train<F>> options,
                            const std::vector<Gauge>& gauges, const auto& rule) {
    const Samples samples(data, options.fit.seed);
    Train<F> start = detail::sparse_start(options.start, options.omega, data, samples);
    if (F::can_round && !options.start) {
        if (const auto dense = detail::adaptive_spectral_start(samples, options.max_rank, options.fit)) {
            start = with_weights<F>(*dense, start.format().omega);
        }
    }
    Stages stages(options.fit);
    constexpr double nearly_exact = 1e-8;
    // The user's weights stay, and so do those that a given λ or budget refers to.
    const bool learns = !options.start && !options.omega && !options.lasso.lambda && !options.lasso.budget;
    std::vector<std::size_t> sweeps(gauges.size() + (learns ? 1 : 0), 100);
    const auto search = [&](const Regression& problem) {
        Result<Train<F>> found{start};
        for (std::size_t stage = 0; stage < sweeps.size(); ++stage) {
            if (stage == gauges.size()) {
                if (!(found.score.merit() > nearly_exact) || stages.interrupted()) {
                    break;
                }
                found.train = with_weights<F>(found.train, sharpened(start.format().omega, found));
            }
            Steered sweep(paper::sals_sweep(found.train, problem, LassoUpdate{options.lasso},
                                            gauges[std::min(stage, gauges.size() - 1)], OneSite{}),
                          rule);
            found = stages.run(sweep, {.max_sweeps = sweeps[stage], .patience = 2, .min_gain = 0.05});
            sweeps[stage] = std::max<std::size_t>(found.best_sweep, stage == 0 ? 3 : 0);
        }
        return found;
    };
    const Regression problem(samples, samples.training_size(options.fit.validation));
    Result<Train<F>> found = search(problem);

    // Only a basis that adapts to a product can gain from tamed tails. At power 2, the least values would
    // take over.
    constexpr double poor = 0.02;
    for (const double power : {1.0, 1.5}) {
        const bool retries = F::can_round && found.score.merit() > poor && !stages.interrupted();
        if (const auto tamed = retries ? with_tamed_tails(samples, power) : std::nullopt) {
            std::ranges::fill(sweeps, 100);
            Result<Train<F>> other = search(Regression(*tamed, problem.training()));
            other.score = Sweep(other.train, problem, LassoUpdate{}).score();
            if (other.score.merit() < found.score.merit()) {
                found = std::move(other);
            }
        }
    }

    // Where few samples carry the weight, none can be spared, so the search runs again on all.
    constexpr double few_effective_samples = 60;
    if (found.score.merit() > nearly_exact && found.score.validation && !stages.interrupted() &&
        effective_size(samples.weights()) < few_effective_samples) {
        Result<Train<F>> again = search(Regression(samples));
        return stages.finish(stages.interrupted() ? found : std::move(again), found);
    }
    Sweep all(found.train, Regression(samples), LassoUpdate{options.lasso, 0});
    return stages.finish(stages.run(all, {.max_sweeps = 1}), found);
}

} // namespace

Result<SparseTrain> sals(const Data& data, const SparseOptions<SparseTrain>& options) {
    // First as in the paper, and with extra rows once that has stalled.
    const std::vector<GrowSupport> gauges{{.rows = 0}, {.engine = std::mt19937_64(options.fit.seed)}};
    auto result = fit_sparse(data, options, gauges, [](auto& /*sweep*/, const Score& /*score*/) {});
    // Drops the rows that the gauge added and nothing came to use.
    result.train = sparse_train(coefficients(result.train), result.train.format().omega);
    return result;
}

Result<OmegaTrain> ssals(const Data& data, const SparseOptions<OmegaTrain>& options) {
    detail::check_rank(options.max_rank, "the largest rank");
    // First at the ranks of the start, and with spare directions once that has stalled.
    const std::vector<Adapt> gauges{
        {{.max_rank = options.max_rank, .spare = 0}},
        {{.max_rank = options.max_rank, .spare = 2}, std::mt19937_64(options.fit.seed)}};
    return fit_sparse(data, options, gauges, [](auto& sweep, const Score& score) {
        sweep.gauge.truncation.tolerance = std::clamp(0.03 * score.merit(), 1e-13, 1e-3);
    });
}

} // namespace eintrain
