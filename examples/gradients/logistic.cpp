// A train that classifies points, by descent on the logistic loss in all its cores at once.
#include "../sampling.hpp"

#include <eintrain/formats.hpp>

#include <fmt/format.h>

using namespace eintrain;
using namespace eintrain::indices;

int main() {
    const auto side = [](auto at) { return at[0] * at[1] + at[2] * at[2] > 0.3 ? 1.0 : -1.0; };
    const Table table = sample(side, 1000, 3, 1), test = sample(side, 1000, 3, 2);
    const std::vector dictionaries(3, Dictionary::legendre(3));
    const auto phi = [&](std::size_t input) { return dictionaries[input](column(table.points, input)); };
    auto cores = random_train({3, 3, 3}, {3, 3}, 1).cores();
    const auto train = cores[0](at(0), e, l) * phi(0)(e, n) * cores[1](l, f, r) * phi(1)(f, n) *
                       cores[2](r, g, at(0)) * phi(2)(g, n);
    const auto loss = sum(n, log(1 + exp(-table.values(n) * train))) / 1000;
    for (int step = 0; step < 500; ++step) {
        const auto [first, second, third] = gradient(loss, cores[0], cores[1], cores[2]);
        for (std::size_t site = 0; const auto* slope : {&first, &second, &third}) {
            cores[site++](l, e, r) -= 0.5 * (*slope)(l, e, r);
        }
    }
    const Vector scores = evaluate(TensorTrain(cores), dictionaries, test.points);
    const double right =
        sum(n, map([](double margin) { return margin > 0 ? 1e-3 : 0; }, scores(n) * test.values(n)));
    fmt::print("logistic loss {:.3f}; {:.1f}% of new points are classed right\n", double(loss), 100 * right);
    return right > 0.95 ? 0 : 1;
}
