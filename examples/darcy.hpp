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
            stiffness[element] += parameters[m - 1] * (m % 2 == 1 ? std::cos(angle) : std::sin(angle)) /
                                  static_cast<double>(m * m);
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

constexpr std::size_t inner = nodes - 2;

/// u at the inner nodes of the unit square, for f = 1 and the coefficient `shape(Σ y(m) m^−decay sin sin)`.
/// On right triangles with the coefficient at the edges' midpoints, the elements give a five-point stencil.
inline std::vector<double> solve_on_square(std::span<const double> parameters, double decay,
                                           const auto& shape) {
    // The sines at the nodes and halfway between them.
    static const std::vector<double> sines = [] {
        std::vector<double> table(4 * (nodes - 1));
        for (std::size_t k = 0; k < table.size(); ++k) {
            table[k] = std::sin(std::numbers::pi * spacing * static_cast<double>(k) / 2);
        }
        return table;
    }();
    std::vector<double> amplitudes(parameters.size() + 1);
    for (std::size_t m = 1; m <= parameters.size(); ++m) {
        amplitudes[m] = parameters[m - 1] * std::pow(static_cast<double>(m), -decay);
    }
    const auto coefficient = [&](std::size_t half_x, std::size_t half_y) {
        double field = 0;
        for (std::size_t m = 1; m < amplitudes.size(); ++m) {
            field += amplitudes[m] * sines[(m + 1) / 2 * half_x % sines.size()] *
                     sines[(m + 2) / 2 * half_y % sines.size()];
        }
        return shape(field);
    };
    // Row k of the band holds the matrix's entries (k, k) … (k, k + inner).
    constexpr std::size_t unknowns = inner * inner;
    constexpr std::size_t width = inner + 1;
    std::vector<double> band((unknowns + inner) * width);
    std::vector<double> u(unknowns + inner);
    for (std::size_t k = 0; k < unknowns; ++k) {
        const std::size_t x = 2 * (k % inner + 1);
        const std::size_t y = 2 * (k / inner + 1);
        const double east = coefficient(x + 1, y);
        const double north = coefficient(x, y + 1);
        band[k * width] = east + north + coefficient(x - 1, y) + coefficient(x, y - 1);
        band[k * width + 1] = k % inner + 1 < inner ? -east : 0;
        band[k * width + inner] = k + inner < unknowns ? -north : 0;
        u[k] = spacing * spacing;
    }
    for (std::size_t k = 0; k < unknowns; ++k) {
        const double* pivot = &band[k * width];
        for (std::size_t below = 1; below < width; ++below) {
            const double ratio = pivot[below] / pivot[0];
            double* __restrict row = &band[(k + below) * width];
            for (std::size_t column = below; column < width; ++column) {
                row[column - below] -= ratio * pivot[column];
            }
            u[k + below] -= ratio * u[k];
        }
    }
    for (std::size_t k = unknowns; k-- > 0;) {
        for (std::size_t column = 1; column < width; ++column) {
            u[k] -= band[k * width + column] * u[k + column];
        }
        u[k] /= band[k * width];
    }
    u.resize(unknowns);
    return u;
}

} // namespace darcy
