// Alternating steepest descent with exact line search, after Tanner and Wei, "Low rank matrix completion by
// alternating steepest descent methods" (2016). It forms no Gram matrix.
#include "../sampling.hpp"

#include <eintrain/solvers.hpp>

#include <fmt/format.h>

using namespace eintrain;
using namespace eintrain::indices;

struct SteepestDescent {
    /// One step is the paper's update. Further steps take conjugate directions.
    std::size_t steps = 1;

    Vector operator()(const auto& local) const {
        Vector unknowns = local.start(), residual = local.residual(unknowns), direction({local.size()}, 0.0);
        double previous = 1;
        for (std::size_t step = 0; step < steps; ++step) {
            const Vector descent = local.adjoint(residual);
            const double slope = descent(s) * descent(s);
            direction(s) = descent(s) + slope / previous * direction(s);
            const Vector change = local.apply(direction);
            const double curvature = local.weights()(n) * change(n) * change(n);
            if (curvature == 0) {
                break;
            }
            unknowns(s) += slope / curvature * direction(s);
            residual(n) -= slope / curvature * change(n);
            previous = slope;
        }
        return unknowns;
    }
};

int main() {
    const auto function = [](std::span<const double> at) {
        return 2 + at[0] * at[1] + at[2] + at[3] * at[3];
    };
    const Table table = sample(function, 400, 4, 1), test = sample(function, 400, 4, 2);
    const std::vector dictionaries(4, Dictionary::legendre(3));
    const Samples samples({table.points, table.values, dictionaries});
    const TensorTrain start = random_train({3, 3, 3, 3}, {2, 2, 2}, 1);

    bool recovered = true;
    for (const std::size_t steps : {1, 3}) {
        const auto result = run(Sweep(start, Regression(samples), SteepestDescent{steps}),
                                {.max_sweeps = 500, .target = 1e-10});
        const double error = relative_error(evaluate(result.train, dictionaries, test.points), test.values);
        fmt::print("steps per site {}: test error {:.1e} after {} sweeps\n", steps, error, result.sweeps);
        recovered = recovered && error < 1e-8;
    }
    return recovered ? 0 : 1;
}
