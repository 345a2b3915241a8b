// Linear systems and lowest eigenpairs.
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/tuned/operator_methods.hpp>

namespace eintrain {
namespace {

template <class F>
Result<Train<F>> sweep_with(const Train<F>& start, const auto& problem, auto update,
                            const OperatorOptions& options) {
    const auto observer = [&](const SweepDone& done) {
        return options.observer ? options.observer(done) : void();
    };
    return options.two_site ? run(Sweep(start, problem, update, Truncate{options.truncation}, TwoSite{}),
                                  options.stop, observer)
                            : run(Sweep(start, problem, update), options.stop, observer);
}

} // namespace

template <class F>
    requires F::takes_any_basis
Result<Train<F>> solve(const OperatorTrain& map, const TensorTrain& right_side, const Train<F>& start,
                       const OperatorOptions& options) {
    OperatorOptions rule = options;
    rule.stop.min_gain = std::max(rule.stop.min_gain, 1e-3); // a residual that falls more slowly has stalled
    return sweep_with(start, LinearSystem(map, right_side), SolveLinear{}, rule);
}

template <class F>
    requires F::takes_any_basis
std::vector<Result<Train<F>>> lowest_eigenpairs(const OperatorTrain& map, const Train<F>& start,
                                                std::size_t count, const OperatorOptions& options) {
    OperatorOptions rule = options;
    rule.stop.target = 0; // an energy near 0 says nothing of its error
    const Monitor clock(options.stop);
    std::vector<Result<Train<F>>> pairs;
    std::vector<TensorTrain> known;
    while (pairs.size() < count) {
        rule.stop.seconds = clock.remaining_seconds();
        Result<Train<F>>& pair =
            pairs.emplace_back(sweep_with(start, Eigenproblem(map, known), LowestEigenvector{}, rule));
        if (!std::isfinite(pair.score.loss)) {
            if (clock.interruption()) {
                pairs.pop_back();
                break;
            }
            detail::fail(
                "no eigenvector {} was found beside the lower ones; the space or the ranks are too small",
                pairs.size());
        }
        pair.train.scale(1 / norm(pair.train));
        known.push_back(to_dense(pair.train));
    }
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
