// The three block-sparse methods of paper B.
#include "alternation.hpp"
#include "fading_penalty.hpp"

namespace eintrain {
namespace {

constexpr std::size_t max_degree = 40;

/// The space of a block method. Throws if the dictionaries cannot span it.
PolynomialSpace space_of(const Data& data, const auto& options) {
    detail::check_rank(options.max_group, "the largest group");
    const std::size_t size = data.dictionaries.empty() ? 1 : data.dictionaries.front().size();
    const std::size_t degree = options.degree.value_or(size - 1);
    if (degree > max_degree) {
        detail::fail("the block methods take degrees up to {}, not {}", max_degree, degree);
    }
    for (std::size_t mode = 0; mode < data.dictionaries.size(); ++mode) {
        if (data.dictionaries[mode].size() != degree + 1) {
            detail::fail("degree {} needs {} functions in each mode, but mode {} has {}", degree, degree + 1,
                         mode, data.dictionaries[mode].size());
        }
    }
    // About half the pairs of two bonds' positions are stored. The augmented space has the largest bonds.
    const auto bonds =
        full_groups(BlockSparse::of_degree(std::vector(data.dictionaries.size() + 1, degree + 1),
                                           static_cast<int>(degree)),
                    [&](std::size_t /*bond*/, int /*charge*/) { return options.max_group; });
    for (std::size_t site = 0; site + 1 < bonds.size() && !options.locality; ++site) {
        detail::check_unknowns(bonds[site].size() * bonds[site + 1].size() / 2);
    }
    return {data.dictionaries.size(), degree, options.max_group, options.locality, options.fit.seed * 1024};
}

PolynomialSpace reseeded(PolynomialSpace space, std::size_t attempt) {
    space.seed += 64 * attempt;
    return space;
}

Result<DirectSum> alternate(const Samples& samples, const PolynomialSpace& space, std::size_t degree,
                            const BlockSumOptions& options) {
    const auto start = [&](std::size_t attempt) {
        DirectSum sum{direct_sum_trains(reseeded(space, attempt))};
        sum.parts.erase(sum.parts.begin() + static_cast<std::ptrdiff_t>(degree) + 1, sum.parts.end());
        for (BlockTrain& part : sum.parts) {
            part = detail::small_start(part, samples);
        }
        return options.start.value_or(sum);
    };
    return detail::fit_with_fading_penalty<DirectSum>(
        samples, {.start = start, .warm = options.start.has_value()}, options.fit,
        [](const DirectSum& sum, const Regression& problem, Ridge update) {
            return detail::Alternation(sum, problem, update);
        });
}

} // namespace

Result<BlockTrain> block_als(const Data& data, const BlockOptions& options) {
    const PolynomialSpace space = space_of(data, options);
    const Samples samples(data, options.fit.seed);
    const auto start = [&](std::size_t attempt) {
        return options.start.value_or(
            detail::small_start(homogeneous_train(reseeded(space, attempt)), samples));
    };
    // All terms have one degree, so there is no base to choose.
    return detail::fit_with_fading_penalty<BlockSparse>(
        samples, {.start = start, .bases = {1, 1, 1, 1}, .warm = options.start.has_value()}, options.fit);
}

Result<BlockTrain> block_augmented_als(const Data& data, const BlockOptions& options) {
    const PolynomialSpace space = space_of(data, options);
    const Samples real(data, options.fit.seed);
    std::vector<Tensor<double, 2>> features;
    for (std::size_t mode = 0; mode <= real.order(); ++mode) {
        features.push_back(mode < real.order() ? real.features(mode)
                                               : Tensor<double, 2>({space.degree + 1, real.size()}, 1.0));
    }
    const auto start = [&](std::size_t attempt) {
        return options.start.value_or(detail::small_start(augmented_train(reseeded(space, attempt)), real));
    };
    return detail::fit_with_fading_penalty<BlockSparse>(
        Samples(std::move(features), real.values(), real.weights()),
        {.start = start, .penalised_modes = real.order(), .warm = options.start.has_value()}, options.fit);
}

Result<DirectSum> block_sum_als(const Data& data, const BlockSumOptions& options) {
    if (options.raise_degree && (options.start || options.fit.validation == 0)) {
        detail::fail("raise_degree needs a validation share above 0, and no start");
    }
    if (options.start && options.start->parts.empty()) {
        detail::fail("the start has no part");
    }
    const PolynomialSpace space = space_of(data, options);
    const Samples samples(data, options.fit.seed);
    const Monitor clock(options.fit.stop);
    std::size_t degree = options.raise_degree ? std::min<std::size_t>(1, space.degree) : space.degree;
    Result<DirectSum> best = alternate(samples, space, degree, options);
    // An even or odd function gains nothing from every other degree, so one miss is allowed.
    for (int misses = 0;
         degree < space.degree && misses < 2 && best.score.merit() > 1e-11 && !clock.interruption();) {
        BlockSumOptions rest = options;
        rest.fit.stop.seconds = std::max(0.0, rest.fit.stop.seconds - clock.seconds());
        Result<DirectSum> higher = alternate(samples, space, ++degree, rest);
        misses = higher.score.merit() < 0.95 * best.score.merit() ? 0 : misses + 1;
        best = misses == 0 ? std::move(higher) : std::move(best);
    }
    best.reason = options.raise_degree ? clock.interruption().value_or(best.reason) : best.reason;
    return best;
}

} // namespace eintrain
