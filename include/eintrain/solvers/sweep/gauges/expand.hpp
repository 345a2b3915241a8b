// The gauge that lets operator problems reach couplings at any distance.
#pragma once

#include <eintrain/solvers/sweep/problems/operators.hpp>

#include <random>

namespace eintrain {

/// Truncates the bond ahead, and then widens it by the directions in which the operator and the fixed trains
/// leave its basis (Dolgov and Savostyanov's AMEn, 2014; Hubig et al.'s subspace expansion, 2015). Where
/// those run out, it takes random ones. The tensor does not change. For one site or two.
struct Expand {
    Truncation truncation{.tolerance = 1e-12};
    std::size_t extra = 4;      ///< new directions, and one more for every four that are kept
    std::size_t least_rank = 0; ///< more still, to fill a bond up to this size
    std::mt19937_64 engine{0};  // NOLINT(cert-msc*): results are reproducible

    template <class F>
        requires F::takes_any_basis
    void operator()(Train<F>& train, Window window, typename F::Unknowns tensor,
                    const OperatorProblem& problem);
};

} // namespace eintrain
