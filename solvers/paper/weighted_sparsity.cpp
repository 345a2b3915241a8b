// The algorithms of paper W. The comments are its lines; steppers.hpp has those inside the loop.
#include <eintrain/solvers/paper/methods.hpp>

namespace eintrain::paper {

Result<SparseTrain> sals(const Data& data, const SalsOptions& options) {
    const Samples samples(data, options.loop.seed); // F and E, Eq. 4.5
    const SparseTrain start = detail::sparse_start(options.start, options.omega, data, samples); // line 1
    return options.loop(
        sals_sweep(start, options.loop.problem(samples), PlainLasso{options.lasso})); // lines 2 to 9
}

Result<OmegaTrain> ssals(const Data& data, const SsalsOptions& options) {
    detail::check_rank(options.max_rank, "the largest rank");
    const Samples samples(data, options.loop.seed); // F and E, Eq. 4.5
    const OmegaTrain start = detail::sparse_start(options.start, options.omega, data, samples); // line 1
    const Regression problem = options.loop.problem(samples);
    if (options.spare == 0) {
        return options.loop(sals_sweep(start, problem, PlainLasso{options.lasso}));
    }
    // §5.2: a second group of singular values, of fixed size, explores at random. The paper takes the border
    // between the groups from SALSA.
    const Adapt two_groups{{.max_rank = options.max_rank, .spare = options.spare},
                           std::mt19937_64(options.loop.seed)};
    const auto border = [](auto& sweep, const Score& score) {
        sweep.gauge.truncation.tolerance = SalsaSchedule{}.floor_share * std::clamp(score.loss, 1e-12, 1.0);
    };
    return options.loop(Steered(sals_sweep(start, problem, PlainLasso{options.lasso}, two_groups), border));
}

} // namespace eintrain::paper
