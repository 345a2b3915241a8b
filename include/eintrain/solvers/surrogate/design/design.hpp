// Where to sample next: points from the density that makes weighted least squares stable with the fewest
// of them (paper B §3.1, paper W §1.1).
#pragma once

#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

namespace eintrain {

/// Points to simulate, and the weights to fit them with.
struct Design {
    Tensor<double, 2> points;  ///< (point, input)
    Tensor<double, 1> weights; ///< the laws' density over that of the points
};

/// For the polynomials of total degree up to `degree`.
Design optimal_design(const std::vector<Law>& laws, std::size_t degree, const Draws& draws);

/// For the spaces in which ALS would improve a model: the mean of their densities over all its cores.
/// A fifth of the points follow the laws, so that no weight is above 5.
Design optimal_design(const Model& model, const Draws& draws);

} // namespace eintrain
