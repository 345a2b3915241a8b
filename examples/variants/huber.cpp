// An update of your own: Huber's loss, which outliers cannot pull far. It runs on any format.
#include "../sampling.hpp"

#include <eintrain/solvers.hpp>

using namespace eintrain;
using namespace eintrain::indices;

/// Least squares, with each sample's weight cut in proportion to how far its residual passes the median.
struct Huber {
    Vector operator()(const auto& local) const {
        Vector weights;
        weights(n) = abs(local.residual(local.start())(n));
        std::vector<double> sizes(weights.values().begin(), weights.values().end());
        std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
        const double knee = sizes[sizes.size() / 2] + 1e-300;
        weights(n) =
            local.weights()(n) * map([knee](double size) { return knee / std::max(size, knee); }, weights(n));
        return LeastSquares{}(local.reweighted(weights));
    }

    /// What `run` stops and chooses by. The knee shrinks with the residuals, so the loss tends to their mean
    /// size.
    static double loss(const VectorView& predicted, const VectorView& values, const VectorView& weights) {
        return weights(n) * abs(values(n) - predicted(n));
    }
};

int main() {
    const auto truth = [](auto x) { return x[0] * x[1] + x[1] * x[2] + 2 * x[2] * x[3]; };
    Table table = sample(truth, 600, 4, 1);
    table.values(range(n, 0, 600, 20)) += 5.0;
    const std::vector dictionaries(4, Dictionary::legendre(3));
    const Regression problem(Samples({table.points, table.values, dictionaries}));
    const Table test = sample(truth, 500, 4, 2);

    const auto recovers = [&](const char* format, auto start) {
        const auto result = run(Sweep(start, problem, Huber{}), {.min_gain = 1e-9});
        const double error = relative_error(evaluate(result.train, dictionaries, test.points), test.values);
        fmt::print("{}: error {:.1e}, with every twentieth value wrong\n", format, error);
        return error < 1e-6;
    };
    const TensorTrain dense = random_train({3, 3, 3, 3}, {3, 3, 3}, 1);
    const bool all =
        recovers("dense", dense) && recovers("block-sparse", homogeneous_train({.order = 4, .degree = 2})) &&
        recovers("ω-orthogonal", with_weights<OmegaOrthogonal>(dense, Weights::sup_norm(dictionaries)));
    return all ? 0 : 1;
}
