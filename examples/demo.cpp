// Learns a quantity of a differential equation as a function of its 20 parameters, from 1,000 solutions.
#include "darcy.hpp"
#include "sampling.hpp"

#include <eintrain/solvers.hpp>

#include <fmt/ranges.h>

int main() {
    using namespace eintrain;
    constexpr std::size_t inputs = 20;
    const Table training = sample(darcy::affine_integral, 1000, inputs, 1);
    const Table test = sample(darcy::affine_integral, 2000, inputs, 2);
    const std::vector dictionaries(inputs, Dictionary::legendre(5));

    const auto start = std::chrono::steady_clock::now();
    const Result<TensorTrain> result = als({training.points, training.values, dictionaries}, {.rank = 4});
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

    const double error = relative_error(evaluate(result.train, dictionaries, test.points), test.values);
    fmt::print("The affine Darcy problem: {} inputs, {} finite-element solutions\n", inputs,
               training.values.size());
    fmt::print("ranks       {}\n", fmt::join(result.train.ranks(), " "));
    fmt::print("parameters  {}\n", result.train.parameters());
    fmt::print("test error  {:.2e} on {} new samples\n", error, test.values.size());
    fmt::print("time        {:.2f} s for {} sweeps\n\n", time.count(), result.sweeps);

    using namespace eintrain::indices;
    const Tensor<double, 3>& core = result.train.core(inputs / 2);
    const Tensor<double, 2> left({core.extent(0), training.values.size()});
    const Tensor<double, 2> phi = dictionaries.front()(column(training.points, inputs / 2));
    Tensor<double, 2> next;
    fmt::print("The plan of the stack update next(r,n) = left(l,n) * phi(e,n) * core(l,e,r):\n{}",
               explain(next(r, n), left(l, n) * phi(e, n) * core(l, e, r)));
    return error < 1e-3 ? 0 : 1;
}
