// A schedule of your own: each microstep sees the next batch of samples only.
#include "../sampling.hpp"

#include <eintrain/solvers.hpp>

using namespace eintrain;

struct MiniBatch {
    std::size_t size;
    std::size_t next = 0;

    auto pose(const auto& problem, const auto& train, Direction direction) {
        const auto all = OneSite::pose(problem, train, direction);
        next = next + size > all.samples() ? 0 : next;
        return all.subset(std::exchange(next, next + size), size);
    }
};

int main() {
    const auto truth = [](auto x) { return (1 + x[0] * x[1]) * (2 + x[2] * x[2] * x[3]) + x[4]; };
    const Table table = sample(truth, 20000, 5, 1);
    const std::vector dictionaries(5, Dictionary::legendre(3));
    const Regression problem(Samples({table.points, table.values, dictionaries}));

    const auto result = run(Sweep(random_train({3, 3, 3, 3, 3}, {3, 4, 4, 3}, 1), problem, LeastSquares{},
                                  Canonical{}, MiniBatch{500}));
    fmt::print("batches of 500: error {:.1e} on all 20,000 samples, after {} sweeps\n", result.score.loss,
               result.sweeps);
    return result.score.loss < 1e-10 ? 0 : 1;
}
