// One sweep of ALS as the samples and the order grow. Each case has a process of its own, for its memory.
#include "blas.hpp"

#include <eintrain/solvers.hpp>

#include <sys/wait.h>
#include <unistd.h>

using namespace eintrain;

namespace {

constexpr std::size_t dimension = 6;
constexpr std::size_t rank = 8;

/// The longer a random train, the smaller it is at most points, and the worse its local problems are
/// conditioned.
enum class Start : unsigned char { near_constant, random, constant_plus_random };

TensorTrain start_of(Start kind, const TensorTrain& random) {
    using namespace indices;
    if (kind == Start::constant_plus_random) {
        return constant_train(random.dimensions(), 1) + 1e-2 * round(random, {.max_rank = rank - 1});
    }
    std::vector<Tensor<double, 3>> cores = random.cores();
    for (Tensor<double, 3>& core : std::span(cores).first(kind == Start::near_constant ? cores.size() : 0)) {
        core(l, e, r) = 1e-2 * core(l, e, r); // as `als` starts
        core(at(0), at(0), at(0)) += 1;
    }
    return TensorTrain(std::move(cores));
}

void time_sweep(std::size_t samples, std::size_t order, Start kind, double peak) {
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
    const TensorTrain first = start_of(kind, start);
    Sweep sweep(first, Regression(Samples({points, values, dictionaries})), LeastSquares{});
    const double alone = bench::seconds_of_sweep(sweep);
    sweep = Sweep(first, std::move(sweep.problem), LeastSquares{});
    set_threads(2);
    const double shared = bench::seconds_of_sweep(sweep);
    // The cheapest step known: a Gram matrix in single precision, which runs at twice the peak, on unordered
    // pairs of the bonds and 2d − 1 products of functions; then two corrections and the stack, in five
    // passes.
    double flops = 0;
    double exact_flops = 0;
    const auto pairs = [](std::size_t count) { return static_cast<double>(count * (count + 1)) / 2; };
    for (std::size_t site = 0; site + 1 < order; ++site) {
        const double bonds =
            2 * static_cast<double>(samples) * pairs(start.rank(site)) * pairs(start.rank(site + 1));
        const double passes = 10 * static_cast<double>(samples * start.core(site).size());
        flops += bonds * (2 * dimension - 1) / 2 + passes;
        exact_flops += bonds * pairs(dimension) + passes;
    }
    fmt::print(
        "{} samples, order {}: {:.2f} s, {:.0f}% of the peak ({:.0f}% on the flops of an exact Gram matrix), "
        "{:.2f}× on two threads, {:.0f} MB\n",
        samples, order, alone, 100 * flops / alone / peak, 100 * exact_flops / alone / peak, alone / shared,
        1e-6 * bench::peak_bytes());
    std::fflush(stdout);
    _exit(0);
}

} // namespace

int main() {
    const bench::Report report("A sweep of dimension 6 and rank 8");
    const double peak = bench::measure_peak();
    for (const auto& [kind, name] : {std::pair{Start::near_constant, "each core near the constant"},
                                     {Start::random, "a random train"},
                                     {Start::constant_plus_random, "the constant plus a random train"}}) {
        fmt::print("From {}:\n", name);
        for (const std::size_t order : {20, 200}) {
            time_sweep(20'000, order, kind, peak);
        }
        if (kind == Start::near_constant) {
            time_sweep(100'000, 20, kind, peak);
            time_sweep(1'000'000, 20, kind, peak);
        }
    }
}
