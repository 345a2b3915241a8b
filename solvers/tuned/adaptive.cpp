// The methods whose ranks adapt: SALSA, and least squares on two sites.
#include <eintrain/solvers/paper/steppers.hpp>
#include <eintrain/solvers/tuned/learned_weights.hpp>
#include <eintrain/solvers/tuned/methods.hpp>
#include <eintrain/solvers/tuned/spectral_start.hpp>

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
Result<Train<F>> settle(Stages& stages, const Result<Train<F>>& found, const Samples& samples) {
    const double error = found.score.merit();
    const Train<F> rounded =
        round(found.train, {.tolerance = error < 1e-8 ? 1e-7 : std::min(error / 4, 0.1)});
    Sweep sweep(rounded, Regression(samples),
                Ridge{std::min(error * error, 1.0) * static_cast<double>(rounded.parameters()) /
                      static_cast<double>(samples.size()) / 100});
    return stages.finish(
        stages.run(sweep, {.max_sweeps = std::min<std::size_t>(sweeps_for(samples), error < 1e-8 ? 20 : 2)}),
        found);
}

template <class F>
Result<Train<F>> run_salsa(const Samples& samples, Train<F> start, const AdaptiveOptions<Train<F>>& options) {
    Stages stages(options.fit);
    const Adapt adapt{
        {.max_rank = F::Core::storage == Storage::dense ? affordable_rank(samples, 1) : unlimited,
         .max_group = options.max_rank},
        std::mt19937_64(options.fit.seed)};
    auto sweep = paper::salsa_sweep(std::move(start),
                                    Regression(samples, samples.training_size(options.fit.validation)), adapt,
                                    {.omega_decay = 1.2, .omega_share = 0.3}, OneSite{});
    return settle(stages, stages.run(sweep, {.max_sweeps = sweeps_for(samples), .patience = 26}), samples);
}

Result<TensorTrain> run_two_sites(const Samples& samples, TensorTrain start,
                                  const AdaptiveOptions<TensorTrain>& options) {
    Stages stages(options.fit);
    // A bond grows by one position a sweep, and keeps what stands out of the error.
    const auto grow = [&](auto& sweep, const Score& score) {
        const double error = std::clamp(score.merit(), 1e-14, 1.0);
        const std::vector<std::size_t> ranks = sweep.train().ranks();
        sweep.update.penalty = std::min(0.7 * sweep.update.penalty, error * error);
        sweep.gauge.truncation.tolerance = std::min(0.9 * sweep.gauge.truncation.tolerance, 0.3 * error);
        sweep.gauge.truncation.max_rank = std::min({options.max_rank, affordable_rank(samples, 2),
                                                    (ranks.empty() ? 0 : std::ranges::max(ranks)) + 1});
    };
    Steered sweep(Sweep(std::move(start), Regression(samples, samples.training_size(options.fit.validation)),
                        Ridge{1}, Truncate{{.tolerance = 1, .max_rank = 1}}, TwoSite{}),
                  grow);
    return settle(stages, stages.run(sweep, {.max_sweeps = sweeps_for(samples), .patience = 16}), samples);
}

/// The penalties take a train's norm for that of its function. So `method` works on dictionaries that are
/// scaled until that holds for the constant, as it does for all that start with 1.
Result<TensorTrain> from_constant(const Data& data, AdaptiveOptions<TensorTrain> options,
                                  const auto& method) {
    detail::check_rank(options.max_rank, "the largest rank");
    Samples samples(data, options.fit.seed);
    const TensorTrain one = constant_fit(samples.with_values(Vector({samples.size()}, 1.0)));
    const Weights omega(samples.dimensions(), [&](std::size_t mode, std::size_t /*function*/) {
        return std::isnormal(norm(one.core(mode))) ? 1 / norm(one.core(mode)) : 1;
    });
    const std::optional<TensorTrain> given =
        options.start ? options.start
                      : detail::adaptive_spectral_start(samples, options.max_rank, options.fit);
    const TensorTrain start = reweighted(given.value_or(constant_fit(samples)), omega, 1);
    Result<TensorTrain> result = method(std::move(samples).divided_by(omega), start, options);
    result.train = reweighted(result.train, omega, -1);
    return result;
}

} // namespace

Result<TensorTrain> salsa(const Data& data, const AdaptiveOptions<TensorTrain>& options) {
    return from_constant(data, options, run_salsa<Dense>);
}

Result<BlockTrain> salsa(const Data& data, const BlockSparse& format,
                         const AdaptiveOptions<BlockTrain>& options) {
    detail::check_rank(options.max_rank, "the largest group");
    const Samples samples(data, options.fit.seed);
    return run_salsa(
        samples,
        options.start.value_or(detail::small_start(random_train(format, 1, options.fit.seed), samples)),
        options);
}

Result<TensorTrain> two_site_als(const Data& data, const AdaptiveOptions<TensorTrain>& options) {
    return from_constant(data, options, run_two_sites);
}

} // namespace eintrain
