#include "product_kernel.hpp"

namespace eintrain::automatic::kernel {

using namespace indices;

namespace {

/// Calls `work(first, end)` on runs of rows of a square matrix, a few of which fit into the cache.
void in_slabs(std::size_t order, const auto& work) {
    const std::size_t height = 12 * std::max<std::size_t>(1, 1200 / order);
    for (std::size_t first = 0; first < order; first += height) {
        work(first, std::min(first + height, order));
    }
}

std::vector<Matrix> times_joint(const ProductKernel& kernel) {
    std::vector<Matrix> scaled(kernel.modes.size());
    for (std::size_t own = 0; own < scaled.size(); ++own) {
        scaled[own](e, n) = kernel.modes[own].joint(e) * kernel.modes[own].functions(e, n);
    }
    return scaled;
}

} // namespace

KernelFit::KernelFit(ProductKernel kernel, const Vector& targets)
    : kernel_(std::move(kernel)), factor_(assemble(), kernel_.noise) {
    if (factor_.definite()) {
        duals_ = factor_.solve(targets);
        misfit_ = std::max(double(duals_(n) * targets(n)), tiny);
        integrate_out(Matrix({0, targets.size()}));
    }
}

void KernelFit::integrate_out(const Matrix& effects) {
    const double rows = real(duals_.size());
    scale_ = misfit_ / rows;
    effects_ = effects;
    effects_precision_.reset();
    cost_ = factor_.log_determinant() / 2;
    if (effects.size() > 0) {
        const Matrix whitened = factor_.whiten_rows(effects);
        Matrix information;
        information(a, b) = whitened(a, n) * whitened(b, n);
        information(a, a) = (1 + thresholds.jitter) * information(a, a);
        const double count = real(effects.extent(0));
        for (int round = 0; round < 3; ++round) {
            if (round > 0) {
                const double taken = count - scale_ * sum(a, effects_precision_->inverse_diagonal()(a));
                scale_ = misfit_ / std::max(rows - taken, 1.0);
            }
            if (!effects_precision_.emplace(information, Vector({effects.extent(0)}, scale_)).definite()) {
                return integrate_out(Matrix({0, duals_.size()}));
            }
        }
        cost_ += (effects_precision_->log_determinant() - count * std::log(scale_)) / 2;
    }
    cost_ += (rows * std::log(scale_) + misfit_ / scale_) / 2;
}

Matrix KernelFit::assemble() {
    const std::size_t order = kernel_.noise.size();
    const std::vector<Matrix> scaled = times_joint(kernel_);
    std::size_t count = 0;
    for (const auto& mode : kernel_.modes) {
        count += mode.alone.size();
    }
    Matrix alone({count, order});
    for (std::size_t first = 0; const auto& mode : kernel_.modes) {
        alone(range(e, first, first + mode.alone.size()), n) = sqrt(mode.alone(e)) * mode.functions(e, n);
        first += mode.alone.size();
    }
    product_ = Matrix({order, order});
    in_slabs(order, [&](std::size_t first, std::size_t end) {
        const auto rows = range(n, first, end);
        const auto columns = range(m, first, order);
        Matrix product({end - first, order - first}, 1.0);
        Matrix factor;
        for (std::size_t own = 0; own < scaled.size(); ++own) {
            if (scaled[own].extent(0) > 1) {
                factor(n, m) = scaled[own](e, rows) * kernel_.modes[own].functions(e, columns);
                product(n, m) = product(n, m) * factor(n, m);
            }
        }
        product_(rows, columns) = product(n, m);
        product_(columns, rows) = product(n, m);
    });
    Matrix whole;
    whole(n, m) = alone(e, n) * alone(e, m);
    whole(n, m) += product_(n, m);
    return whole;
}

Vector KernelFit::variances(const std::vector<Matrix>& functions, double noise) const {
    const std::size_t count = functions[0].extent(1);
    Matrix cross({count, duals_.size()}, 1.0);
    Matrix factor;
    Vector own({count}, 1.0);
    for (std::size_t mode = 0; mode < functions.size(); ++mode) {
        if (const auto& [known, joint, alone] = kernel_.modes[mode]; joint.size() > 1) {
            factor(p, n) = (joint(e) * functions[mode](e, p)) * known(e, n);
            cross(p, n) = cross(p, n) * factor(p, n);
            own(p) = own(p) * joint(e) * functions[mode](e, p) * functions[mode](e, p);
        }
    }
    for (std::size_t mode = 0; mode < functions.size(); ++mode) {
        const auto& [known, joint, alone] = kernel_.modes[mode];
        cross(p, n) += alone(e) * functions[mode](e, p) * known(e, n);
        own(p) += alone(e) * functions[mode](e, p) * functions[mode](e, p);
    }
    cross = factor_.whiten_rows(std::move(cross));
    own(p) = scale_ * (abs(own(p) - cross(p, n) * cross(p, n)) + noise + rounding * own(p));
    return own;
}

KernelFit::Derivatives KernelFit::derivatives(const std::vector<Matrix>& slopes) const {
    const std::size_t order = duals_.size();
    const std::vector<Matrix> scaled = times_joint(kernel_);
    Derivatives result;

    // d cost = ½ tr(sensitivity dK)
    Matrix sensitivity = factor_.inverse();
    result.precision(n) = sensitivity(n, n);
    if (effects_precision_) {
        Matrix taken;
        taken(n, a) = effects_(a, m) * sensitivity(m, n);
        taken = effects_precision_->whiten_rows(std::move(taken));
        sensitivity(n, m) -= taken(n, a) * taken(m, a);
    }
    sensitivity(n, m) -= (1 / scale_) * duals_(n) * duals_(m);
    result.noise(n) = sensitivity(n, n) * kernel_.noise(n) / 2;

    // With a mode's own factor divided out, the rest of the product meets its functions.
    std::vector<Matrix> fitted(scaled.size());
    std::vector<Matrix> weighed(scaled.size());
    std::vector<Matrix> weighed_alone(scaled.size());
    std::vector<Matrix> times_duals(scaled.size());
    for (std::size_t own = 0; own < scaled.size(); ++own) {
        fitted[own] = weighed[own] = weighed_alone[own] = Matrix(scaled[own].shape());
        times_duals[own](e, n) = kernel_.modes[own].functions(e, n) * duals_(n);
    }
    in_slabs(order, [&](std::size_t first, std::size_t end) {
        const auto rows = range(n, first, end);
        Matrix factor;
        Matrix rest;
        for (std::size_t own = 0; own < scaled.size(); ++own) {
            const Matrix& functions = kernel_.modes[own].functions;
            if (functions.extent(0) > 1) {
                factor(n, m) = scaled[own](e, rows) * functions(e, m);
                rest(n, m) = product_(rows, m) / factor(n, m);
                fitted[own](e, rows) = rest(n, m) * times_duals[own](e, m);
                factor(n, m) = rest(n, m) * sensitivity(rows, m);
                weighed[own](e, rows) = factor(n, m) * functions(e, m);
            }
            weighed_alone[own](e, rows) = sensitivity(rows, m) * functions(e, m);
        }
    });
    for (std::size_t own = 0; own < scaled.size(); ++own) {
        const auto& [functions, joint, alone] = kernel_.modes[own];
        Vector effects;
        effects(e) = alone(e) * functions(e, n) * duals_(n);
        Changes& changes = result.modes.emplace_back();
        changes.joint(e) = scaled[own](e, n) * weighed[own](e, n) / 2;
        changes.alone(e) = alone(e) * functions(e, n) * weighed_alone[own](e, n) / 2;
        changes.joint_shift(e, n) = scaled[own](e, n) * fitted[own](e, n);
        changes.alone_shift(e, n) = functions(e, n) * effects(e);
        changes.position(n) =
            slopes[own](e, n) * (joint(e) * weighed[own](e, n) + alone(e) * weighed_alone[own](e, n));
        changes.slope(n) = slopes[own](e, n) * (joint(e) * fitted[own](e, n) + effects(e));
    }
    return result;
}

} // namespace eintrain::automatic::kernel
