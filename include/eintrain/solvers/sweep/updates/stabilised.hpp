// The stabilised microstep of Grasedyck and Krämer, "Stable ALS approximation in the TT-format for
// rank-adaptive tensor completion".
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>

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

} // namespace eintrain
