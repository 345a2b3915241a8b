// The kernel of the weighted norm ‖·‖_ω with product weights, and how its evidence changes with them.
#pragma once

#include "../../rows.hpp"
#include "thresholds.hpp"

#include <eintrain/dsl/cholesky.hpp>

namespace eintrain::automatic::kernel {

/// K = Π Σ joint(e) φ(e) φ(e) + Σ Σ alone(e) φ(e) φ(e) + diag(noise), over the coordinates and their
/// functions. `joint` is ω⁻², and 1 for the constant. `alone` adds to a coordinate's own effect.
struct ProductKernel {
    struct Mode {
        Matrix functions; ///< (function, row)
        Vector joint;
        Vector alone;
    };
    std::vector<Mode> modes;
    Vector noise; ///< of each row
};

/// The Gaussian model of targets under a kernel, at the likeliest scale of that kernel.
class KernelFit {
public:
    KernelFit(ProductKernel kernel, const Vector& targets);

    /// Parameters that were fitted to the targets took some of their degrees of freedom. Each row of
    /// `effects` is what one standard deviation of such a parameter's prior does to the targets.
    /// They are integrated out by Laplace's method; else the noise would shrink to nothing.
    void integrate_out(const Matrix& effects);

    /// −log of the targets' density; infinite if the kernel is numerically singular.
    double cost() const { return cost_; }

    const ProductKernel& kernel() const { return kernel_; }
    const Cholesky& factor() const { return factor_; }
    const Vector& duals() const { return duals_; } ///< α = K⁻¹ targets
    double scale() const { return scale_; }
    double freedom() const { return misfit_ / scale_; } ///< the rows, less what the effects took

    /// The variance of a new target with this noise, at points where the modes have these functions.
    Vector variances(const std::vector<Matrix>& functions, double noise) const;

    /// For the logarithm of each variance of a mode: the cost's derivative, and the change of K α.
    struct Changes {
        Vector joint;
        Vector alone;
        Matrix joint_shift; ///< (function, row)
        Matrix alone_shift;

        /// For the coordinate at each row: the cost's derivative, and that of the fitted function.
        Vector position;
        Vector slope;
    };
    struct Derivatives {
        std::vector<Changes> modes;
        Vector noise;     ///< the cost's derivative in the logarithm of each row's noise
        Vector precision; ///< the diagonal of K⁻¹
    };

    /// `slopes` has the derivatives of each mode's functions.
    Derivatives derivatives(const std::vector<Matrix>& slopes) const;

private:
    Matrix assemble();

    ProductKernel kernel_;
    Matrix product_;
    Cholesky factor_;
    Vector duals_;
    double misfit_ = 0; ///< targetsᵀ K⁻¹ targets
    Matrix effects_;
    std::optional<Cholesky> effects_precision_;
    double scale_ = 1;
    double cost_ = std::numeric_limits<double>::infinity();
};

} // namespace eintrain::automatic::kernel
