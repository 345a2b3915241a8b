// The update of plain and of ridge ALS.
#pragma once

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/local_regression.hpp>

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
    Vector operator()(const Local& local) const {
        if (!(penalty >= 0 && std::isfinite(penalty))) {
            detail::fail("a ridge penalty must be finite and 0 or more, not {}", penalty);
        }
        Vector unknowns = local.start();
        if ((penalty > 0 || local.samples() >= unknowns.size()) && by_normal_equations(local, unknowns)) {
            return unknowns;
        }
        detail::OrthogonalLeastSquares rows(unknowns.size(), penalty);
        const std::size_t chunk = std::max<std::size_t>(2 * unknowns.size(), 256);
        for (std::size_t first = 0; first < local.samples(); first += chunk) {
            const auto part = local.subset(first, std::min(chunk, local.samples() - first));
            rows.add(part.design(), part.values(), part.weights());
        }
        return rows.solve();
    }

private:
    /// The Gram matrix squares the condition number, so each solve is a correction against the true
    /// residual. Returns false if the corrections do not shrink.
    template <class Local>
    bool by_normal_equations(const Local& local, Vector& unknowns) const {
        using namespace indices;
        const Cholesky factor(local.gram(), Vector(unknowns.shape(), penalty));
        const double contraction = 1e-14 / factor.least_pivot();
        double previous = std::numeric_limits<double>::infinity();
        for (int round = 0; round < 5 && contraction < 0.1; ++round) {
            const Vector residual = local.residual(unknowns);
            Vector correction = local.adjoint(residual);
            correction(s) -= penalty * unknowns(s);
            correction = factor.solve(std::move(correction));
            unknowns(s) += correction(s);
            const double step = norm(correction);
            const double misfit = norm(n, sqrt(local.weights()(n)) * residual(n));
            if (contraction * step <=
                std::max(1e-16 * norm(unknowns), std::min(1e-7 * misfit, 1e-13 * norm(unknowns)))) {
                return true;
            }
            if (!(step < previous / 2)) {
                return step <= 1e-6 * norm(unknowns); // the floor that rounding sets
            }
            previous = step;
        }
        return contraction < 0.1;
    }
};

/// `Ridge{.penalty = 1e-6}`
using Ridge = LeastSquares;

} // namespace eintrain
