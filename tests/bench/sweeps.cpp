// One sweep of ALS, against forming Φ and calling gelsd as paper B's code does; and a fit's memory.
#include "blas.hpp"

#include <eintrain/solvers.hpp>

using namespace eintrain;

namespace {

constexpr std::size_t order = 10;
constexpr std::size_t dimension = 6;

/// The baseline shares the driver and the stacks, and differs in the update alone.
struct ByGelsd {
    Vector operator()(const auto& local) const {
        using namespace indices;
        Tensor<double, 2> design = local.design(); // column-major, for LAPACK
        Vector values;
        values(n) = sqrt(local.weights()(n)) * local.values()(n);
        const int rows = static_cast<int>(local.samples());
        const int columns = static_cast<int>(local.size());
        std::vector<double> singular(local.size());
        std::vector<double> work(1);
        std::vector<int> integers(128 * local.size());
        for (const bool query : {true, false}) {
            int rank = 0;
            work.resize(static_cast<std::size_t>(work[0]) + 1);
            cxxlapack::gelsd<int>(rows, columns, 1, design.data(), rows, values.data(), rows, singular.data(),
                                  1e-14, rank, work.data(), query ? -1 : static_cast<int>(work.size()),
                                  integers.data());
        }
        values(s) = values(range(s, 0, columns));
        return values;
    }
};

Regression problem_of(std::size_t samples) {
    const auto points = bench::random_tensor(samples, order);
    const std::vector dictionaries(order, Dictionary::legendre(dimension));
    return Regression(Samples({points, bench::random_tensor(samples), dictionaries}));
}

void compare(bench::Report& report, const char* name, const auto& start) {
    const Regression problem = problem_of(10000);
    std::vector<double> losses;
    const auto time = [&](auto update) {
        const Sweep ready(start, problem, update);
        double least = std::numeric_limits<double>::infinity();
        for (double spent = 0; spent < 0.5;) {
            auto sweep = ready;
            const double seconds = bench::seconds_of_sweep(sweep);
            least = std::min(least, seconds);
            spent += seconds;
            losses = {losses.empty() ? sweep.score().loss : losses[0], sweep.score().loss};
        }
        return least;
    };
    const double ours = time(LeastSquares{});
    const double theirs = time(ByGelsd{});
    bench::require_equal({&losses[0], 1}, {&losses[1], 1});
    fmt::print("{}: {:.1f} ms, against {:.0f} ms\n", name, 1e3 * ours, 1e3 * theirs);
    report.add(fmt::format("{}, against gelsd", name), theirs / ours);
}

} // namespace

int main() {
    bench::Report report("Sweeps of order 10, dimension 6, on 10,000 samples");
    const std::vector dimensions(order, dimension);
    const TensorTrain dense = random_train(dimensions, full_ranks(dimensions, 8), 0);

    constexpr std::size_t samples = 100000;
    const Regression large = problem_of(samples);
    const double before = bench::peak_bytes();
    run(Sweep(dense, large, LeastSquares{}), {.max_sweeps = 2});
    const std::vector<std::size_t> ranks = dense.ranks();
    const auto stacks = static_cast<double>(8 * samples * std::reduce(ranks.begin(), ranks.end()));
    fmt::print("memory of two sweeps on 100,000 samples: {:.0f} MB; the stacks are {:.0f} MB, a Gram matrix "
               "1.2 MB, and Φ would be 307 MB\n",
               1e-6 * (bench::peak_bytes() - before), 1e-6 * stacks);

    compare(report, "dense, rank 8", dense);
    compare(report, "block-sparse, degree 5, ρ = 3",
            homogeneous_train({.order = order, .degree = dimension - 1, .max_group = 3}));
    report.print();
}
