// A tree network, fitted by ALS to samples of a function of four variables.
#include "../sampling.hpp"
#include "alternate.hpp"

#include <eintrain/formats.hpp>

using namespace eintrain;
using namespace eintrain::indices;

int main() {
    const Table table =
        sample([](auto at) { return at[0] * at[1] * at[2] + at[1] * at[1] + at[3]; }, 300, 4, 1);
    Features phi;
    for (std::size_t input = 0; input < 4; ++input) {
        phi.push_back(Dictionary::legendre(3)(column(table.points, input)));
    }
    auto left = random_tensor({3, 3, 3}, 1), right = random_tensor({3, 3, 3}, 2);
    auto root = random_tensor({3, 3}, 3);
    const auto tree = left(i, j, a) * phi[0](i, n) * phi[1](j, n) * root(a, b) * right(k, l, b) *
                      phi[2](k, n) * phi[3](l, n);
    const auto loss = sum(n, pow(table.values(n) - tree, 2));
    return alternate("tree", 100, loss, left, right, root) ? 0 : 1;
}
