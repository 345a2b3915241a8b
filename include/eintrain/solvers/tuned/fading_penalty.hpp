// A ridge penalty that starts strong, which makes the first sweeps a power iteration towards the dominant
// part of the values, and then fades.
#pragma once

#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain {

/// A rule for `Steered`, on a sweep or an alternation whose update has a `penalty`, as `Ridge` does.
struct FadingPenalty {
    double first = 0.1; ///< small against 1 on orthonormal dictionaries
    double decay = 0.6; ///< in each sweep; the penalty also stays below the squared error

    /// The penalty of each sweep so far, and last that of the next.
    std::vector<double> penalties;

    void operator()(auto& stepper, const Score& score) {
        penalties.push_back(
            penalties.empty() ? first : std::min(decay * penalties.back(), score.merit() * score.merit()));
        if constexpr (requires { stepper.parts; }) {
            for (auto& part : stepper.parts) {
                part.update.penalty = penalties.back();
            }
        } else {
            stepper.update.penalty = penalties.back();
        }
    }
};

} // namespace eintrain
