// Eigenpairs and linear systems with default options: random ones against the full matrix, and the time of
// large ones.
#include "../spin_operators.hpp"
#include "blas.hpp"

#include <xflens/cxxlapack/cxxlapack.cxx> // NOLINT(bugprone-suspicious-include): this is its header

using namespace eintrain;
using namespace eintrain::indices;

namespace {

Vector eigenvalues(spins::Matrix matrix) {
    const auto order = static_cast<int>(matrix.extent(0));
    Vector values({matrix.extent(0)});
    std::vector<double> work(70 * values.size());
    cxxlapack::syev<int>('N', 'L', order, matrix.data(), order, values.data(), work.data(),
                         static_cast<int>(work.size()));
    return values;
}

OperatorTrain laplacian(std::size_t order, std::size_t points) {
    spins::Matrix stencil({points, points});
    stencil(i, i) = 2;
    stencil(range(i, 1, points), range(i, 0, points - 1)) = -1;
    stencil(range(i, 0, points - 1), range(i, 1, points)) = -1;
    spins::Terms terms;
    for (std::size_t site = 0; site < order; ++site) {
        terms.push_back({1, {{site, stencil}}});
    }
    return {std::vector(order, points), terms};
}

void count_within(const char* name, std::uint64_t cases, double bound, const auto& error_of) {
    std::size_t within = 0;
    double worst = 0;
    for (std::uint64_t seed = 0; seed < cases; ++seed) {
        const double error = error_of(8 + seed * 5 / cases, seed);
        within += error <= bound ? 1 : 0;
        worst = std::max(worst, error);
    }
    fmt::print("-> {}: {} of {} converged within {:g}; at worst {:.2g}\n", name, within, cases, bound, worst);
}

} // namespace

int main() {
    const bench::Report report("Operator problems");
    for (const std::size_t points : {32, 128}) {
        const TensorTrain load(std::vector(20, Tensor<double, 3>({1, points, 1}, 1.0)));
        double residual = 0;
        const double time = bench::seconds([&] {
            residual = solve(laplacian(20, points), load, load, {.stop = {.target = 1e-6}}).score.loss;
        });
        fmt::print("-> Poisson in 20 dimensions, {} points each: residual {:.1e} in {:.3g} s\n", points,
                   residual, time);
    }
    const auto observer = [](const SweepDone& done) {
        fmt::print(
            "Heisenberg, 100 spins in blocks, sweep {}: {:.1e} above the ground energy after {:.2f} s\n",
            done.sweep, done.score.loss + 44.1277398932, done.seconds);
    };
    lowest_eigenpairs(spins::operator_of(100, spins::chain(100)),
                      random_train(BlockSparse::of_degree(std::vector<std::size_t>(100, 2), 50), 1, 1), 1,
                      {.observer = observer});
    count_within("definite systems on 8–12 spins", 100, 1e-10, spins::system_residual);
    count_within("five lowest levels on 8–12 spins", 200, 1e-8, [](std::size_t count, std::uint64_t seed) {
        return spins::level_error(count, seed, eigenvalues);
    });
}
