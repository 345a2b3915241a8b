// ALS with fixed ranks, on a dense train.
#include "fading_penalty.hpp"

namespace eintrain {

Result<TensorTrain> als(const Data& data, const AlsOptions& options) {
    detail::check_rank(options.rank, "the rank");
    Samples samples(data, options.fit.seed);
    const std::vector<std::size_t> dimensions = samples.dimensions();
    const std::vector<std::size_t> ranks = full_ranks(dimensions, options.rank);
    for (std::size_t site = 0; site < dimensions.size() && !options.start; ++site) {
        detail::check_unknowns((site > 0 ? ranks[site - 1] : 1) * dimensions[site] *
                               (site < ranks.size() ? ranks[site] : 1));
    }
    const double size = norm(samples.values()) / std::sqrt(static_cast<double>(samples.size()));
    const auto start = [&, mean = detail::mean_of(samples)](std::size_t attempt) {
        // The constant, and noise that fills the other ranks. Restarts are all noise.
        const bool restart = attempt >= detail::Fading<TensorTrain>{}.attempts();
        std::vector<Tensor<double, 3>> cores =
            random_train(dimensions, ranks, options.fit.seed * 16 + attempt).cores();
        for (Tensor<double, 3>& core : cores) {
            using namespace indices;
            core(l, e, r) = (restart ? 1 : 1e-2) * core(l, e, r);
            core(at(0), at(0), at(0)) += restart ? 0 : 1;
        }
        return options.start.value_or((mean == 0 ? 1e-9 * size : mean) * TensorTrain(std::move(cores)));
    };
    return detail::fit_with_fading_penalty<Dense>(
        std::move(samples), {.start = start, .warm = options.start.has_value()}, options.fit);
}

} // namespace eintrain
