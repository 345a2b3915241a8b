// The stabilised microstep of Grasedyck and Krämer, "Stable ALS approximation in the TT-format for
// rank-adaptive tensor completion".
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>
#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain {

/// Least squares with the penalty ω² (‖Σ_left⁻¹ C‖² + ‖C Σ_right⁻¹‖²), where the neighbouring bonds'
/// singular values are floored. Both numbers are relative to the size of the values.
struct Stabilised {
    double omega = 0.5;
    double floor = 0.1;
    static constexpr auto loss = relative_error;

    template <class Unknowns>
    Vector operator()(const LocalRegression<Unknowns>& local) const;
};

/// SALSA's parameters, as a rule for `Steered` on a sweep with `Stabilised` and `Adapt`. ω and the floor fall
/// with the residual, and ω also by itself, until a spare direction can rise above the floor.
struct SalsaSchedule {
    double omega_decay = 1.05; ///< in each sweep
    double omega_share = 1;    ///< of the residual, at most
    double floor_share = 0.1;

    void operator()(auto& sweep, const Score& score) const {
        const double residual = std::clamp(score.merit(), 1e-15, 1.0);
        sweep.update.omega = std::min(sweep.update.omega / omega_decay, omega_share * residual);
        sweep.update.floor = sweep.gauge.truncation.tolerance = floor_share * residual;
    }
};

} // namespace eintrain
