// The default fit as its input grows, and optimal against plain sampling.
#include "harness.hpp"

#include <eintrain/solvers.hpp>

#include <numeric>

using namespace eintrain;
using namespace eintrain::indices;

namespace {

using Function = std::function<double(const double*)>;

Vector values_of(const Function& function, const Tensor<double, 2>& points) {
    Vector values({points.extent(0)});
    std::ranges::generate(values.values(), [&, row = std::size_t{0}]() mutable {
        return function(points.data() + row++ * points.extent(1));
    });
    return values;
}

double error_of(const Model& model, const Function& function) {
    const Tensor<double, 2> points = draw(model.laws(), {20000, 99});
    return relative_error(column(model.predict(points), 0), values_of(function, points));
}

struct Run {
    double seconds;
    double error;
    Model model;
};

Run run_fit(const Function& function, std::size_t inputs, std::size_t rows, double noise) {
    const std::vector laws(inputs, Law::uniform());
    const Tensor<double, 2> points = draw(laws, {rows, rows});
    Vector values = values_of(function, points);
    values(n) += noise * draw({Law::normal()}, {rows, 1})(n, at(0));
    const auto start = std::chrono::steady_clock::now();
    Model model = fit(points, values, {.laws = {laws.begin(), laws.end()}});
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    Run run{time.count(), error_of(model, function), std::move(model)};
    fmt::print("{} rows of {} inputs, noise {}: error {:.2e} in {:.1f} s by {}, with {} inputs active\n",
               rows, inputs, noise, run.error, run.seconds, run.model.outputs[0].fit.route,
               run.model.bases[0].inputs.size());
    std::fflush(stdout);
    return run;
}

double coupled(const double* x) {
    return std::sin(2 * x[0] * x[1]) + std::exp(x[2] - x[3] * x[3]) / (2 + x[4]) + x[5] * x[6] * x[7] +
           std::cos(x[8] + x[9] / 2);
}

double peak(const double* x) {
    return 1 / (1.5 + std::inner_product(x, x + 8, x, 0.0) / 3 + x[0] * x[7] / 2);
}

void compare_rows() {
    for (const auto& [function, inputs] : {std::pair<Function, std::size_t>{coupled, 10}, {peak, 8}}) {
        const Run few = run_fit(function, inputs, 20000, 0.05);
        const Run many = run_fit(function, inputs, 200000, 0.05);
        fmt::print("-> 10× the rows: {:.1f}× the time, {:.2f}× the error\n", many.seconds / few.seconds,
                   many.error / few.error);
    }
    run_fit(peak, 8, 20000, 0);
}

void compare_idle_inputs() {
    const auto spread_out = [](const double* x) {
        std::array<double, 10> active{};
        std::ranges::generate(active, [&, place = 0]() mutable { return x[7 + 19 * place++]; });
        return coupled(active.data());
    };
    const Run alone = run_fit(coupled, 10, 2000, 0);
    fmt::print("-> 190 idle inputs: {:.1f}× the time\n",
               run_fit(spread_out, 200, 2000, 0).seconds / alone.seconds);
}

/// Medians of nine trials, on Hermite polynomials of total degree 5 in 3 inputs: 56 terms.
void compare_sampling() {
    const Function function = [](const double* x) {
        return std::cos(0.5 + 0.5 * x[0] + 0.3 * x[1]) * std::exp(0.2 * x[2]);
    };
    const std::vector laws(3, Law::normal());
    const std::vector dictionaries(3, Dictionary::hermite(6));
    const Tensor<double, 2> test = draw(laws, {100000, 99});
    for (const std::size_t rows : {112, 224, 448}) {
        std::array<std::vector<double>, 2> errors;
        for (std::uint64_t seed = 0; seed < 9; ++seed) {
            const std::array designs{Design{draw(laws, {rows, seed}), Vector({rows}, 1.0)},
                                     optimal_design(laws, 5, {rows, seed})};
            for (std::size_t which = 0; which < 2; ++which) {
                const auto& [points, weights] = designs[which];
                const SparseTrain fitted =
                    full_least_squares({points, values_of(function, points), dictionaries, weights}, {0, 5});
                errors[which].push_back(
                    relative_error(evaluate(fitted, dictionaries, test), values_of(function, test)));
            }
        }
        std::ranges::for_each(errors, std::ranges::sort);
        fmt::print(
            "Hermite least squares, {} rows: error {:.2e} by plain sampling, {:.2e} by optimal sampling\n",
            rows, errors[0][4], errors[1][4]);
    }
}

} // namespace

int main(int count, char** arguments) {
    const std::string_view only = count > 1 ? arguments[1] : "";
    fmt::print("\n== The default fit as its input grows\n");
    for (const auto& [name, compare] : {std::pair{"sampling", &compare_sampling},
                                        {"idle", &compare_idle_inputs},
                                        {"rows", &compare_rows}}) {
        if (only.empty() || only == name) {
            compare();
        }
    }
}
