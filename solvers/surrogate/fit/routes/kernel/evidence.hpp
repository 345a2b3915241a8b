// The evidence of the values under a product kernel, and its derivatives in the hyperparameters.
#pragma once

#include "../../frame.hpp"
#include "hyperparameters.hpp"
#include "product_kernel.hpp"

namespace eintrain::automatic::kernel {

/// A kernel fit at some hyperparameters.
struct Evidence {
    Frame frame;
    std::vector<Vector> positions; ///< each coordinate at the rows
    Vector targets;
    KernelFit fit;
    double log_slopes;

    double cost() const { return fit.cost() - log_slopes; } ///< without the prior
    std::vector<std::size_t> sizes() const;                 ///< of the dictionaries
};

/// The cost's gradient, and the average information in place of its Hessian.
struct Newton {
    std::vector<std::size_t> free; ///< the parameters that have an effect
    Vector gradient;
    Matrix information;
    Vector prior;     ///< precisions
    Matrix shifts;    ///< (parameter, row): information = shifts K⁻¹ shiftsᵀ
    Vector precision; ///< the diagonal of K⁻¹
    Matrix gradients; ///< (input, row) of the fitted function
    Matrix effects;   ///< see `KernelFit::integrate_out`
};

/// The variances of the first `sizes` functions of each coordinate.
std::vector<ProductKernel::Mode> spectra(const Hyperparameters& parameters,
                                         const std::vector<std::size_t>& sizes, std::size_t inputs);

/// Each dictionary grows a little from `sizes`, or shrinks, to the functions of more variance than
/// `resolution`. Nothing if the kernel is singular or overflows.
std::optional<Evidence> evidence_of(const Rows& rows, const Frame& start, const Hyperparameters& parameters,
                                    const std::vector<std::size_t>& sizes, double resolution);

Newton linearise(const Rows& rows, const Evidence& state, const Hyperparameters& parameters);

} // namespace eintrain::automatic::kernel
