// The update of plain and of ridge ALS.
#pragma once

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain {

/// What least-squares updates ask of a local problem. See `LocalRegression`.
template <class L>
concept LeastSquaresProblem = requires(const L& local, const Vector& unknowns, std::size_t count) {
    { local.start() } -> std::same_as<Vector>;
    { local.samples() } -> std::same_as<std::size_t>;
    { local.adjoint(local.residual(unknowns)) } -> std::same_as<Vector>;
    { local.gram() } -> std::same_as<Tensor<double, 2>>;
    { local.subset(count, count).design() } -> std::same_as<Tensor<double, 2>>;
    { local.values() } -> std::convertible_to<VectorView>;
    { local.weights() } -> std::convertible_to<VectorView>;
};

namespace detail {

/// A least-squares problem by orthogonal factorisation, fed a few rows at a time.
class OrthogonalLeastSquares {
public:
    OrthogonalLeastSquares(std::size_t unknowns, double penalty);

    /// `design` has a column for each sample.
    void add(const Tensor<double, 2>& design, const VectorView& values, const VectorView& weights);

    /// The solution of least norm.
    Vector solve() const;

private:
    Tensor<double, 2> rows_; ///< [Φ y], or its triangular factor
};

} // namespace detail

/// Minimises Σ weights · (Φ x − values)² + penalty · ‖x‖², and takes the solution of least norm.
struct LeastSquares {
    double penalty = 0;

    template <LeastSquaresProblem Local>
    Vector operator()(const Local& local) const;

private:
    /// A Gram matrix squares the condition number. So each solve with it is a correction against the true
    /// residual. Returns false if the corrections do not shrink fast.
    template <class Local>
    bool refine(const Local& local, ApproximateGram gram, Vector& unknowns) const;
};

/// `Ridge{.penalty = 1e-6}`
using Ridge = LeastSquares;

template <LeastSquaresProblem Local>
Vector LeastSquares::operator()(const Local& local) const {
    if (!(penalty >= 0 && std::isfinite(penalty))) {
        detail::fail("a ridge penalty must be finite and 0 or more, not {}", penalty);
    }
    Vector unknowns = local.start();
    // With many samples for each unknown, the problem is usually well conditioned.
    if constexpr (requires { local.approximate_gram(); }) {
        if (unknowns.size() >= 64 && local.samples() >= 10 * unknowns.size() &&
            refine(local, local.approximate_gram(), unknowns)) {
            return unknowns;
        }
    }
    if ((penalty > 0 || local.samples() >= unknowns.size()) && refine(local, {local.gram()}, unknowns)) {
        return unknowns;
    }
    detail::OrthogonalLeastSquares rows(unknowns.size(), penalty);
    const std::size_t chunk = std::max<std::size_t>(8 * unknowns.size(), 256);
    for (std::size_t first = 0; first < local.samples(); first += chunk) {
        const auto part = local.subset(first, std::min(chunk, local.samples() - first));
        rows.add(part.design(), part.values(), part.weights());
    }
    return rows.solve();
}

template <class Local>
bool LeastSquares::refine(const Local& local, ApproximateGram gram, Vector& unknowns) const {
    using namespace indices;
    const Cholesky factor(std::move(gram.matrix), Vector(unknowns.shape(), penalty));
    double contraction = gram.distortion + gram.precision / factor.least_pivot();
    const double size = weighted_length(local.values(), local.weights());
    double previous = 0;
    for (int round = 0; round < 8 && contraction < 0.1; ++round) {
        const Vector residual = local.residual(unknowns);
        const double misfit = weighted_length(residual, local.weights());
        const double unit = std::max({size, misfit, std::numeric_limits<double>::min()});
        Vector descent = local.adjoint(residual);
        descent(s) = (descent(s) - penalty * unknowns(s)) / unit;
        const Vector correction = factor.solve(descent);
        // How far the correction moves the values.
        const double step = unit * std::sqrt(std::abs(double(correction(s) * descent(s))));
        contraction = round == 0 ? contraction : step / previous;
        if (contraction < 1) {
            unknowns(s) += unit * correction(s);
        }
        if (contraction * step <= 1e-8 * misfit || (round > 0 && step <= 2e-15 * size)) {
            return true;
        }
        previous = step;
    }
    return previous > 0 && previous <= 1e-13 * size; // the floor that rounding sets
}

extern template Vector LeastSquares::operator()(const LocalRegression<Tensor<double, 3>>&) const;
extern template Vector LeastSquares::operator()(const LocalRegression<BlockTensor<double, 3>>&) const;

} // namespace eintrain
