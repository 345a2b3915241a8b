// The algorithms of paper B. The comments are its lines; steppers.hpp has those inside the loop.
#include <eintrain/solvers/paper/methods.hpp>

namespace eintrain::paper {
namespace {

/// Groups stay within ρ. Noise only supplies directions where a bond has none to spare, so it can be slight.
Adapt salsa_gauge(const auto& options) {
    return {{.max_group = options.max_group}, std::mt19937_64(options.loop.seed), 1e-8};
}

/// The error rests while ω falls by an order of magnitude, and only then can a spare direction rise.
Loop salsa_loop(Loop loop) {
    constexpr std::size_t times = 10;
    loop.stop.patience = times * std::min(loop.stop.patience, unlimited / times);
    return loop;
}

/// Algorithm 1, from where Ξ is known.
Result<BlockTrain> algorithm_1(const Samples& samples, const BlockTrain& random,
                               const BlockOptions& options) {
    const BlockTrain start = options.start.value_or(detail::small_start(random, samples)); // initialise c
    const Regression problem = options.loop.problem(samples);
    return options.variant == Variant::salsa // while not converged; return c
               ? salsa_loop(options.loop)(salsa_sweep(start, problem, salsa_gauge(options)))
               : options.loop(als_sweep(start, problem));
}

} // namespace

Result<TensorTrain> als(const Data& data, const AlsOptions& options) {
    const Samples samples(data, options.loop.seed); // Ξ_k, Eq. 15
    const std::vector<std::size_t> dimensions = samples.dimensions();
    const TensorTrain start =
        options.start
            ? *options.start
            : random_train(dimensions, detail::checked_ranks(dimensions, options.rank), options.loop.seed);
    return options.loop(als_sweep(start, options.loop.problem(samples)));
}

Result<BlockTrain> block_als(const Data& data, const BlockOptions& options) {
    const BlockTrain random = homogeneous_train(options.space(data));      // in B_ρ(W), Eq. 23
    return algorithm_1(Samples(data, options.loop.seed), random, options); // Ξ_k, Eq. 15
}

Result<BlockTrain> block_augmented_als(const Data& data, const BlockOptions& options) {
    const BlockTrain random = augmented_train(options.space(data), options.groups);                  // Eq. 27
    return algorithm_1(detail::with_shadow_mode(Samples(data, options.loop.seed)), random, options); // Eq. 28
}

Result<DirectSum> block_sum_als(const Data& data, const BlockSumOptions& options) {
    if (options.variant == Variant::plain_als) {
        return block_sum_als(data, options, LeastSquares{});
    }
    const PolynomialSpace space = options.space(data);
    const Samples samples(data, options.loop.seed);
    const auto salsa = [&](const BlockTrain& part, const Regression& problem) {
        return salsa_sweep(part, problem, salsa_gauge(options));
    };
    // Initialise each c^(g̃); while not converged, give each degree its turn.
    return salsa_loop(options.loop)(
        Alternation(options.start.value_or(detail::small_start(space, space.degree, samples)),
                    options.loop.problem(samples), salsa, options.inner_sweeps));
}

} // namespace eintrain::paper
