// The methods of paper B with plain ALS, back and forth, inside `tuned_fit`.
#include <eintrain/solvers/paper/steppers.hpp>
#include <eintrain/solvers/tuned/extrapolated.hpp>
#include <eintrain/solvers/tuned/methods.hpp>
#include <eintrain/solvers/tuned/spectral_start.hpp>
#include <eintrain/solvers/tuned/tuned_fit.hpp>

namespace eintrain {
namespace {

constexpr auto ridge_als = [](const auto& start, Regression problem) {
    return paper::als_sweep(start, std::move(problem), Ridge{}, OneSite{});
};
constexpr auto extrapolated_als = [](const auto& start, Regression problem) {
    return Extrapolated(ridge_als(start, std::move(problem)));
};

PolynomialSpace space_of(const Data& data, const auto& options) {
    return detail::checked_space(data,
                                 {options.max_group, options.degree, options.locality, options.fit.seed});
}

PolynomialSpace reseeded(PolynomialSpace space, std::size_t attempt) {
    space.seed += 64 * attempt;
    return space;
}

Result<DirectSum> alternate(const Samples& samples, const PolynomialSpace& space, std::size_t degree,
                            const BlockSumOptions& options) {
    const auto start = [&](std::size_t attempt) {
        return detail::small_start(reseeded(space, attempt), degree, samples);
    };
    const auto alternation = [](const DirectSum& sum, Regression problem) {
        return paper::Alternation(sum, std::move(problem), ridge_als);
    };
    return tuned_fit<DirectSum>(samples, alternation, {start, options.start}, options.fit);
}

} // namespace

Result<TensorTrain> als(const Data& data, const AlsOptions& options) {
    detail::check_rank(options.rank, "the rank");
    Samples samples(data, options.fit.seed);
    const std::vector<std::size_t> dimensions = samples.dimensions();
    const std::vector<std::size_t> ranks =
        detail::checked_ranks(dimensions, options.start ? 1 : options.rank);
    const double mean = samples.weights()(indices::n) * samples.values()(indices::n);
    const double size = mean != 0 ? mean : 1e-9 * weighted_length(samples.values(), samples.weights());
    FitOptions limits = options.fit;
    Attempts<TensorTrain> plan{.earlier = options.start};
    if (auto found =
            options.start ? std::nullopt : detail::proven_spectral_start(samples, options.rank, limits)) {
        plan.earlier = std::move(found);
        plan.bases = {1}; // it is well determined, and need not be smooth
    }
    plan.start = [&](std::size_t attempt) {
        // The constant, and noise that fills the other ranks. Restarts are all noise.
        const bool restart = attempt >= plan.bases.size() + plan.powers.size();
        std::vector<Tensor<double, 3>> cores =
            random_train(dimensions, ranks, options.fit.seed * 16 + attempt).cores();
        for (Tensor<double, 3>& core : cores) {
            using namespace indices;
            core(l, e, r) = (restart ? 1 : 1e-2) * core(l, e, r);
            core[{0, 0, 0}] += restart ? 0 : 1;
        }
        return size * TensorTrain(std::move(cores));
    };
    return tuned_fit(std::move(samples), extrapolated_als, plan, limits);
}

Result<BlockTrain> block_als(const Data& data, const BlockOptions& options) {
    const PolynomialSpace space = space_of(data, options);
    const Samples samples(data, options.fit.seed);
    const auto start = [&](std::size_t attempt) {
        return detail::small_start(homogeneous_train(reseeded(space, attempt)), samples);
    };
    // All terms have one degree, so there is no base to choose.
    return tuned_fit<BlockTrain>(samples, extrapolated_als,
                                 {.start = start, .earlier = options.start, .bases = {1, 1, 1, 1}},
                                 options.fit);
}

Result<BlockTrain> block_augmented_als(const Data& data, const BlockOptions& options) {
    const PolynomialSpace space = space_of(data, options);
    const Samples real(data, options.fit.seed);
    const auto start = [&](std::size_t attempt) {
        return detail::small_start(augmented_train(reseeded(space, attempt)), real);
    };
    return tuned_fit<BlockTrain>(detail::with_shadow_mode(real), extrapolated_als,
                                 {.start = start, .earlier = options.start, .penalised_modes = real.order()},
                                 options.fit);
}

Result<DirectSum> block_sum_als(const Data& data, const BlockSumOptions& options) {
    if (options.raise_degree && (options.start || options.fit.validation == 0)) {
        detail::fail("raise_degree needs a validation share above 0, and no start");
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
        rest.fit.stop.seconds = clock.remaining_seconds();
        Result<DirectSum> higher = alternate(samples, space, ++degree, rest);
        misses = higher.score.merit() < 0.95 * best.score.merit() ? 0 : misses + 1;
        if (misses == 0) {
            best = std::move(higher);
        }
    }
    best.reason = options.raise_degree ? clock.interruption().value_or(best.reason) : best.reason;
    return best;
}

} // namespace eintrain
