// A problem of your own: fit values and gradients, which adjoint solvers give almost for free.
#include "../sampling.hpp"

#include <eintrain/solvers.hpp>

#include <numbers>
#include <numeric>

using namespace eintrain;
using namespace eintrain::indices;

/// Each partial derivative is a regression in which one mode has the dictionary's derivatives.
/// The environment is the stacks of them all, and the local problem the sum of theirs.
struct ValuesAndGradients {
    std::vector<Regression> parts;

    void check(const std::vector<std::size_t>& dimensions) const { parts.front().check(dimensions); }
    void refresh(const TensorTrain& train, std::size_t site, Direction direction) {
        std::ranges::for_each(parts, [&](Regression& part) { part.refresh(train, site, direction); });
    }
    Score score(const TensorTrain& train) const {
        double squares = 0;
        std::ranges::for_each(
            parts, [&](const Regression& part) { squares += std::pow(part.score(train).loss, 2); });
        return {std::sqrt(squares)};
    }

    struct Local : LocalUnknowns<Tensor<double, 3>> {
        Tensor<double, 2> gram;
        Vector right_side;
    };
    Local local(const TensorTrain& train, Window window) const {
        const auto first = parts.front().local(train, window);
        Local total{first, first.gram(), first.right_side()};
        for (const Regression& part : std::span(parts).subspan(1)) {
            const auto one = part.local(train, window);
            total.gram(s, t) += one.gram()(s, t);
            total.right_side(s) += one.right_side()(s);
        }
        return total;
    }
};

int main() {
    constexpr std::size_t inputs = 6;
    const auto wave = [](auto x, double phase) {
        return std::sin(std::reduce(x.begin(), x.end()) / 2 + 1 + phase);
    };
    const Table values = sample([&](auto x) { return wave(x, 0); }, 80, inputs, 1);
    const Table slopes = sample([&](auto x) { return wave(x, std::numbers::pi / 2) / 2; }, 80, inputs, 1);
    const std::vector dictionaries(inputs, Dictionary::legendre(6));

    ValuesAndGradients problem{{Regression(Samples({values.points, values.values, dictionaries}))}};
    for (std::size_t input = 0; input < inputs; ++input) {
        std::vector<Tensor<double, 2>> features;
        for (std::size_t mode = 0; mode < inputs; ++mode) {
            const VectorView x = column(values.points, mode);
            features.push_back(mode == input ? dictionaries[mode].derivatives(x) : dictionaries[mode](x));
        }
        problem.parts.emplace_back(Samples(features, slopes.values, Vector({80}, 1.0)));
    }
    const auto update = [](const auto& local) { return lstsq(local.gram(s, t), s | t, local.right_side(s)); };
    const std::vector<std::size_t> dimensions(inputs, 6);
    const TensorTrain start = round(
        constant_train(dimensions, 1) + 1e-3 * random_train(dimensions, full_ranks(dimensions, 1), 1), {});
    const auto result = run(Sweep(start, problem, update));

    const Table test = sample([&](auto x) { return wave(x, 0); }, 500, inputs, 2);
    const double error = relative_error(evaluate(result.train, dictionaries, test.points), test.values);
    fmt::print("{} parameters from 80 points with gradients: error {:.1e}\n", result.train.parameters(),
               error);
    return error < 1e-4 ? 0 : 1;
}
