// The Darcy problems of the two papers, −div(a grad u) = f with u = 0 on the boundary, by linear finite
// elements on a uniform grid.
#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <vector>

namespace darcy {

constexpr std::size_t nodes = 50; ///< along each side
constexpr double spacing = 1.0 / (nodes - 1);

/// Paper W §6.1: the integral of u over [0, 1], for f = 10 and an affine coefficient.
inline double affine_integral(std::span<const double> parameters) {
    using std::numbers::pi;
    // Each element's stiffness, with the coefficient at its midpoint.
    std::vector<double> stiffness(nodes - 1, 0.1 + pi * pi / 3);
    for (std::size_t element = 0; element < stiffness.size(); ++element) {
        const double x = (static_cast<double>(element) + 0.5) * spacing;
        for (std::size_t m = 1; m <= parameters.size(); ++m) {
            const double angle = std::ceil(static_cast<double>(m) / 2) * pi * x;
            stiffness[element] += parameters[m - 1] * (m % 2 == 1 ? std::cos(angle) : std::sin(angle)) / static_cast<double>(m * m);
        }
        stiffness[element] /= spacing;
    }
    // With the tridiagonal matrix L D Lᵀ and equal loads b, the integral is h·1ᵀu = bᵀ(L D Lᵀ)⁻¹b / f.
    constexpr double force = 10;
    double energy = 0;
    double pivot = 0;
    double load = 0;
    for (std::size_t node = 1; node + 1 < nodes; ++node) {
        const double ratio = node == 1 ? 0 : stiffness[node - 1] / pivot;
        pivot = stiffness[node - 1] + stiffness[node] - ratio * stiffness[node - 1];
        load = force * spacing + ratio * load;
        energy += load * load / pivot;
    }
    return energy / force;
}

} // namespace darcy
