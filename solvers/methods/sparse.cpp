// SALS and SSALS of paper W: a LASSO at each site, between sparse or ω-orthogonal QC decompositions.
#include "stages.hpp"

#include <eintrain/solvers/grow_support.hpp>

namespace eintrain {
namespace {

using namespace indices;

/// `follow(sweep, score)` adapts the gauge after each sweep.
template <class F>
Result<Train<F>> fit_sparse(const Data& data, const SparseOptions<Train<F>>& options, auto gauge,
                            const auto& follow) {
    if (options.start && options.omega) {
        detail::fail("a start brings its own weights, so omega cannot be given with it");
    }
    const Samples samples(data, options.fit.seed);
    Train<F> start = options.start
                         ? *options.start
                         : with_weights<F>(constant_train(samples.dimensions(), detail::mean_of(samples)),
                                           options.omega ? *options.omega : default_weights(data));
    detail::Stages stages(options.fit);
    Sweep search(std::move(start), Regression(samples, samples.training_size(options.fit.validation)),
                 LassoUpdate{options.lasso}, gauge);
    follow(search, search.score());
    const auto found = stages.run(search, {.max_sweeps = 30, .min_gain = 0.02},
                                  [&](const Score& score) { follow(search, score); });

    Sweep all(found.train, Regression(samples), search.update, gauge);
    follow(all, found.score);
    return stages.finish(stages.run(all, {.max_sweeps = 2}), found.score, found.reason);
}

} // namespace

Weights default_weights(const Data& data) {
    check_dictionaries(Samples(data).dimensions(), data.dictionaries);
    struct Spread {
        Law sampling;
        double low;
        double high;
    };
    std::vector<Spread> spreads;
    for (std::size_t mode = 0; mode < data.dictionaries.size(); ++mode) {
        Vector points;
        points(n) = column(data.points, mode)(n);
        const auto count = static_cast<double>(points.size());
        const double mean = sum(n, points(n)) / count;
        const double width = data.dictionaries[mode].law().width();
        const auto [low, high] = std::ranges::minmax(points.values());
        spreads.push_back({Law::normal(mean, std::max(norm(points(n) - mean) / std::sqrt(count), width)),
                           low - width, high + width});
    }
    return Weights::sup_norm(data.dictionaries, [&](std::size_t mode, double x) {
        const Law& law = data.dictionaries[mode].law();
        const auto& [sampling, low, high] = spreads[mode];
        if (std::isfinite(law.high())) {
            return 1.0;
        }
        return x < low || x > high
                   ? 0
                   : (data.weights.extent(0) == 0 ? 1 : std::min(law.density(x) / sampling.density(x), 1e6));
    });
}

Result<SparseTrain> sals(const Data& data, const SparseOptions<SparseTrain>& options) {
    auto result = fit_sparse(data, options, GrowSupport{.engine = std::mt19937_64(options.fit.seed)},
                             [](auto& /*sweep*/, const Score& /*score*/) {});
    // Drops the rows that the gauge added and nothing came to use.
    result.train = sparse_train(coefficients(result.train), result.train.format().omega);
    return result;
}

Result<OmegaTrain> ssals(const Data& data, const SparseOptions<OmegaTrain>& options) {
    detail::check_rank(options.max_rank, "the largest rank");
    return fit_sparse(data, options,
                      Adapt{{.max_rank = options.max_rank, .spare = 2}, std::mt19937_64(options.fit.seed)},
                      [](auto& sweep, const Score& score) {
                          sweep.gauge.truncation.tolerance = std::clamp(0.03 * score.merit(), 1e-13, 1e-3);
                      });
}

} // namespace eintrain
