// A tensor ring, fitted by ALS. Its bonds close a loop, so it has no canonical form.
#include "alternate.hpp"

using namespace eintrain;
using namespace eintrain::indices;

int main() {
    const auto cores = [](std::uint64_t seed) {
        return std::array{random_tensor({2, 6, 2}, seed), random_tensor({2, 7, 2}, seed + 1),
                          random_tensor({2, 8, 2}, seed + 2)};
    };
    const auto ring = [](const auto& core) {
        return sum(a * b * c, core[0](a, i, b) * core[1](b, j, c) * core[2](c, k, a));
    };
    Tensor<double, 3> X;
    X(i, j, k) = ring(cores(1));
    // Rings have local minima, so it takes a few starts.
    for (std::uint64_t seed = 4; seed < 100; seed += 3) {
        auto fitted = cores(seed);
        if (alternate("ring", 200, sum(i * j * k, pow(X(i, j, k) - ring(fitted), 2)), fitted[0], fitted[1],
                      fitted[2])) {
            return 0;
        }
    }
    return 1;
}
