// Weights ω on the functions of each mode: a train in their units, and the ω that a fit itself suggests.
#pragma once

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/stacking.hpp>
#include <eintrain/solvers/tuned/methods.hpp>

namespace eintrain::detail {

/// Multiplies each function's coefficients by a power of its weight.
template <class F>
Train<F> reweighted(const Train<F>& train, const Weights& omega, double power) {
    using namespace indices;
    std::vector<std::size_t> dimensions(omega.order());
    for (std::size_t mode = 0; mode < omega.order(); ++mode) {
        dimensions[mode] = omega[mode].size();
    }
    check_dimensions(train.dimensions(), dimensions);
    std::vector<typename F::Core> cores = train.cores();
    for (std::size_t site = 0; site < train.order(); ++site) {
        cores[site](l, e, r) = cores[site](l, e, r) * pow(omega[site](e), power);
    }
    return Train<F>(std::move(cores), train.format(), train.bonds());
}

inline DirectSum reweighted(DirectSum sum, const Weights& omega, double power) {
    for (BlockTrain& part : sum.parts) {
        part = reweighted(part, omega, power);
    }
    return sum;
}

/// Adds the squared norm of the tensor's slice at each function of each mode, in a unit that keeps it finite.
template <class F>
void add_energies(std::vector<Vector>& energies, Train<F> train, double unit) {
    using namespace indices;
    train.scale(1 / unit);
    for (std::size_t site = 0; site < train.order(); ++site) {
        train.move_centre(site);
        energies[site](e) = energies[site](e) + train.core(site)(l, e, r) * train.core(site)(l, e, r);
    }
}

inline void add_energies(std::vector<Vector>& energies, const DirectSum& sum, double unit) {
    std::ranges::for_each(sum.parts, [&](const BlockTrain& part) { add_energies(energies, part, unit); });
}

/// Weights that make each function about as costly as the fit has found it to be small. A power of 0.5 takes
/// the energies at their word.
template <class Model>
Weights learned_weights(const Model& fit, const Samples& samples, double power) {
    std::vector<Vector> energies;
    for (const std::size_t size : samples.dimensions()) {
        energies.push_back(Vector({size}));
    }
    add_energies(energies, fit, norm(samples.values()));
    return {samples.dimensions(), [&](std::size_t mode, std::size_t degree) {
                const double share =
                    energies[mode].data()[degree] / std::ranges::max(energies[mode].values());
                return std::pow(share > 1e-24 ? share : 1e-24, -power);
            }};
}

} // namespace eintrain::detail
