// A microstep of ALS at ranks 1 and 2. Without arguments it prints the times, and with those of another
// commit the ratios.
#include "harness.hpp"

#include <eintrain/solvers.hpp>

using namespace eintrain;

int main(int count, char** arguments) {
    openblas_set_num_threads(1);
    std::optional<bench::Report> report;
    if (count > 1) {
        report.emplace("Microsteps");
    }
    constexpr std::size_t order = 10;
    for (int given = 1; const std::size_t rank : {1, 2}) {
        for (const std::size_t dimension : {3, 5, 8}) {
            for (const std::size_t samples : {100, 250, 500}) {
                const auto points = bench::random_tensor(samples, order);
                const std::vector dictionaries(order, Dictionary::legendre(dimension));
                const auto values = bench::random_tensor(samples);
                const auto start =
                    constant_train(std::vector(order, dimension), 1) +
                    0.3 * random_train(std::vector(order, dimension), std::vector(order - 1, rank), 1);
                const Sweep first(round(start, {.max_rank = rank}),
                                  Regression(Samples({points, values, dictionaries})), LeastSquares{});
                double time = 1;
                for (int repeat = 0; repeat < 200; ++repeat) {
                    auto sweep = first;
                    time = std::min(time, (bench::seconds_of_sweep(sweep) + bench::seconds_of_sweep(sweep)) /
                                              (2 * (order - 1)));
                }
                if (report && given < count) {
                    const double ratio = report->add(fmt::format("rank {}, against the release", rank),
                                                     std::stod(arguments[given++]) / time);
                    fmt::print("rank {} dimension {} samples {}: {:.2f} µs, {:.2f}×\n", rank, dimension,
                               samples, time * 1e6, ratio);
                } else {
                    fmt::print("{:.4g}\n", time);
                }
            }
        }
    }
    if (report) {
        report->print();
    }
}
