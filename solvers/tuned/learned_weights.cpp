#include <eintrain/solvers/tuned/learned_weights.hpp>

namespace eintrain {

Weights learned_weights(std::vector<Vector> energies, double power) {
    using namespace indices;
    constexpr double least_share = 1e-24; // less is rounding
    for (Vector& mode : energies) {
        const double largest = std::ranges::max(mode.values());
        mode(e) = pow(map([=](double energy) { return std::fmax(energy / largest, least_share); }, mode(e)),
                      -power);
    }
    return Weights(std::move(energies));
}

} // namespace eintrain
