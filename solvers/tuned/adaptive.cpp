// The methods whose ranks adapt: SALSA, and least squares on two sites.
#include "stages.hpp"

#include <eintrain/solvers/sweep/updates/least_squares.hpp>
#include <eintrain/solvers/sweep/updates/stabilised.hpp>

namespace eintrain {
namespace {

/// Too few samples to hold any out are too few to find ranks from, and leave the start as it is.
std::size_t sweeps_for(const Samples& samples) {
    return samples.training_size(0.1) < samples.size() ? unlimited : 0;
}

/// The largest rank at which a step on this many sites stays within the limit on unknowns.
std::size_t affordable_rank(const Samples& samples, int sites) {
    const double functions = std::pow(std::ranges::max(samples.dimensions()),
                                      std::min<double>(sites, static_cast<double>(samples.order())));
    detail::check_unknowns(static_cast<std::size_t>(functions));
    return static_cast<std::size_t>(std::sqrt(detail::max_unknowns / functions));
}

/// Drops the ranks that lie below the error, and fits all samples with the others.
template <class F>
Result<Train<F>> settle(detail::Stages& stages, const Result<Train<F>>& found, const Samples& samples) {
    const double error = found.score.merit();
    const Train<F> rounded =
        round(found.train, {.tolerance = error < 1e-8 ? 1e-7 : std::min(error / 4, 0.1)});
    Sweep sweep(rounded, Regression(samples),
                Ridge{std::min(error * error, 1.0) * static_cast<double>(rounded.parameters()) /
                      static_cast<double>(samples.size()) / 100});
    return stages.finish(
        stages.run(sweep, {.max_sweeps = std::min<std::size_t>(sweeps_for(samples), error < 1e-8 ? 20 : 2)}),
        found.score, found.reason);
}

template <class F>
Result<Train<F>> run_salsa(const Samples& samples, Train<F> start, const AdaptiveOptions<Train<F>>& options) {
    detail::Stages stages(options.fit);
    Sweep sweep(options.start.value_or(std::move(start)),
                Regression(samples, samples.training_size(options.fit.validation)), Stabilised{},
                Adapt{{.spare = 2, .max_group = options.max_rank}, std::mt19937_64(options.fit.seed)});
    sweep.gauge.truncation.max_rank =
        F::Core::storage == Storage::dense ? affordable_rank(samples, 1) : unlimited;
    // ω and the floor fall with the residual, and ω also by itself, until a spare direction can rise.
    const auto follow = [&](const Score& score) {
        const double residual = std::clamp(score.merit(), 1e-15, 1.0);
        sweep.update.omega = std::min(sweep.update.omega / 1.2, 0.3 * residual);
        sweep.update.floor = sweep.gauge.truncation.tolerance = 0.1 * residual;
    };
    follow(sweep.score());
    return settle(stages, stages.run(sweep, {.max_sweeps = sweeps_for(samples), .patience = 26}, follow),
                  samples);
}

} // namespace

Result<TensorTrain> salsa(const Data& data, const AdaptiveOptions<TensorTrain>& options) {
    detail::check_rank(options.max_rank, "the largest rank");
    const Samples samples(data, options.fit.seed);
    return run_salsa(samples, constant_train(samples.dimensions(), detail::mean_of(samples)), options);
}

Result<BlockTrain> salsa(const Data& data, const BlockSparse& format,
                         const AdaptiveOptions<BlockTrain>& options) {
    detail::check_rank(options.max_rank, "the largest group");
    const Samples samples(data, options.fit.seed);
    return run_salsa(samples, detail::small_start(random_train(format, 1, options.fit.seed), samples),
                     options);
}

Result<TensorTrain> two_site_als(const Data& data, const AdaptiveOptions<TensorTrain>& options) {
    detail::check_rank(options.max_rank, "the largest rank");
    const Samples samples(data, options.fit.seed);
    detail::Stages stages(options.fit);
    Sweep sweep(options.start.value_or(constant_train(samples.dimensions(), detail::mean_of(samples))),
                Regression(samples, samples.training_size(options.fit.validation)), Ridge{1},
                Truncate{{.tolerance = 1, .max_rank = 1}}, TwoSite{});
    // A bond grows by one position a sweep, and keeps what stands out of the error.
    const auto follow = [&](const Score& score) {
        const double error = std::clamp(score.merit(), 1e-14, 1.0);
        const std::vector<std::size_t> ranks = sweep.train().ranks();
        sweep.update.penalty = std::min(0.7 * sweep.update.penalty, error * error);
        sweep.gauge.truncation.tolerance = std::min(0.9 * sweep.gauge.truncation.tolerance, 0.3 * error);
        sweep.gauge.truncation.max_rank = std::min({options.max_rank, affordable_rank(samples, 2),
                                                    (ranks.empty() ? 0 : std::ranges::max(ranks)) + 1});
    };
    follow(sweep.score());
    return settle(stages, stages.run(sweep, {.max_sweeps = sweeps_for(samples), .patience = 16}, follow),
                  samples);
}

} // namespace eintrain
