// Weights ω on the functions of each mode: a train in their units, and the ω that a fit itself suggests.
#pragma once

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/direct_sum.hpp>
#include <eintrain/formats/weights.hpp>
#include <eintrain/solvers/tuned/restarts.hpp>

namespace eintrain {

/// Multiplies each function's coefficients by a power of its weight. Power 1 gives the train for
/// `samples.divided_by(omega)`, and power −1 brings a fit to those back.
template <class F>
Train<F> reweighted(const Train<F>& train, const Weights& omega, double power) {
    using namespace indices;
    std::vector<std::size_t> dimensions(omega.order());
    for (std::size_t mode = 0; mode < omega.order(); ++mode) {
        dimensions[mode] = omega[mode].size();
    }
    detail::check_dimensions(train.dimensions(), dimensions);
    std::vector<typename F::Core> cores = train.cores();
    for (std::size_t site = 0; site < train.order(); ++site) {
        cores[site](l, e, r) = cores[site](l, e, r) * pow(omega[site](e), power);
    }
    return Train<F>(std::move(cores), train.format(), train.bonds());
}

/// The same for each part.
inline DirectSum reweighted(DirectSum sum, const Weights& omega, double power) {
    for (BlockTrain& part : sum.parts) {
        part = reweighted(part, omega, power);
    }
    return sum;
}

/// For each mode, the share of the tensor's squared norm that each function has. All are 0 for the tensor 0.
template <class F>
std::vector<Vector> energies(Train<F> train) {
    using namespace indices;
    const double size = norm(train);
    train.scale(std::isnormal(size) ? 1 / size : 0);
    std::vector<Vector> shares(train.order());
    for (std::size_t site = 0; site < train.order(); ++site) {
        train.move_centre(site);
        shares[site](e) = train.core(site)(l, e, r) * train.core(site)(l, e, r);
    }
    return shares;
}

/// The same for a sum.
inline std::vector<Vector> energies(const DirectSum& sum) {
    return energies(to_dense(sum));
}

/// Weights that make each function about as costly as a fit has found it to be small. A power of 0.5 takes
/// the energies at their word.
Weights learned_weights(std::vector<Vector> energies, double power);

/// Calls `fit(omega)` with the weights that the best result so far suggests, once for each power, and returns
/// the best.
template <FitResult R, std::invocable<const Weights&> Fit>
R with_learned_weights(R best, Fit fit, const std::vector<double>& powers = {0.3, 0.42}) {
    for (const double power : powers) {
        best = with_restarts(
            best, [&](std::size_t /*number*/) { return fit(learned_weights(energies(best.train), power)); },
            {.attempts = 1});
    }
    return best;
}

} // namespace eintrain
