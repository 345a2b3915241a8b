// ALS for any network, from `gradient` alone.
#pragma once

#include <eintrain/dsl.hpp>

#include <fmt/format.h>

/// Minimises a squared error over one tensor, by conjugate gradients. The gradient of a quadratic is affine,
/// so the difference of two is a product with the normal matrix, which is never formed.
void minimise(const auto& loss, auto& tensor, int steps = 20) {
    using namespace eintrain;
    using indices::s;
    auto slope = gradient(loss, tensor), direction = slope;
    const auto x = flat(tensor)(s), g = flat(slope)(s), p = flat(direction)(s);
    for (double squares = g * g; steps-- > 0 && squares > 1e-24;) {
        const double reach = 1 / norm(direction);
        x -= reach * p;
        const auto beyond = gradient(loss, tensor);
        const double share = (g * p) / double((g - flat(beyond)(s)) * p);
        x += (1 - share) * reach * p;
        g += share * (flat(beyond)(s) - g);
        const double before = std::exchange(squares, g * g);
        p = g + squares / before * p;
    }
}

/// Sweeps over the tensors, and returns whether the squared error has all but vanished.
bool alternate(const char* name, int sweeps, const auto& loss, auto&... tensors) {
    const double start = loss;
    for (; sweeps > 0 && loss > 1e-16 * start; --sweeps) {
        (minimise(loss, tensors), ...);
    }
    fmt::print("{}: squared error {:.1e}, from {:.1e}\n", name, double(loss), start);
    return loss < 1e-12 * start;
}
