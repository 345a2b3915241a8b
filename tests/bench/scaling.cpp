// One sweep of ALS as the samples and the order grow. Each case has a process of its own, for its memory.
#include "blas.hpp"

#include <eintrain/solvers.hpp>

#include <sys/wait.h>
#include <unistd.h>

using namespace eintrain;

namespace {

constexpr std::size_t dimension = 6;
constexpr std::size_t rank = 8;

double seconds_of_sweep(auto& sweep) {
    const auto start = std::chrono::steady_clock::now();
    while (!sweep.step()) {
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void time_sweep(std::size_t samples, std::size_t order, double peak) {
    std::fflush(stdout);
    if (const pid_t child = fork(); child != 0) {
        waitpid(child, nullptr, 0);
        return;
    }
    const std::vector dimensions(order, dimension);
    const TensorTrain start = random_train(dimensions, full_ranks(dimensions, rank), 0);
    const std::vector dictionaries(order, Dictionary::legendre(dimension));
    // Values that a train of these ranks can fit, so that the sweep is an ordinary one.
    const auto points = bench::random_tensor(samples, order);
    Vector values({samples});
    using namespace indices;
    values(n) = cos(sum(i, points(n, i)) / std::sqrt(static_cast<double>(order))) +
                0.01 * bench::random_tensor(samples)(n);
    Sweep sweep(constant_train(dimensions, 1) + 1e-2 * round(start, {.max_rank = rank - 1}),
                Regression(Samples({points, values, dictionaries})), LeastSquares{});
    const double alone = seconds_of_sweep(sweep);
    set_threads(2);
    const double shared = seconds_of_sweep(sweep);
    // A Gram matrix needs each unordered pair of left, function and right once, and the rest is four passes.
    double flops = 0;
    const auto pairs = [](std::size_t count) { return static_cast<double>(count * (count + 1)) / 2; };
    for (std::size_t site = 0; site + 1 < order; ++site) {
        flops += 2 * static_cast<double>(samples) *
                 (pairs(start.rank(site)) * pairs(dimension) * pairs(start.rank(site + 1)) +
                  4 * static_cast<double>(start.core(site).size()));
    }
    fmt::print("{} samples, order {}: {:.2f} s, {:.0f}% of the peak, {:.2f}× on two threads, {:.0f} MB\n",
               samples, order, alone, 100 * flops / alone / peak, alone / shared, 1e-6 * bench::peak_bytes());
    std::fflush(stdout);
    _exit(0);
}

} // namespace

int main() {
    const bench::Report report("A sweep of dimension 6 and rank 8");
    const double peak = bench::measure_peak();
    for (const auto& [samples, order] :
         {std::pair<std::size_t, std::size_t>{100'000, 20}, {1'000'000, 20}, {20'000, 20}, {20'000, 200}}) {
        time_sweep(samples, order, peak);
    }
}
