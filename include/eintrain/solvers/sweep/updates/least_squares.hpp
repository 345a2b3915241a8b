// The update of plain and of ridge ALS.
#pragma once

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>

#include <functional>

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

/// Of a least-squares problem at some unknowns x.
struct Descent {
    Vector direction; ///< Φᵀ W (y − Φ x), less the penalty's part
    double misfit;    ///< ‖y − Φ x‖ under the weights
};

/// What is known of a least-squares problem before it is solved.
struct CorrectionScales {
    double size;              ///< ‖y‖ under the weights
    double precision = 1e-14; ///< of the Gram matrix, as in `ApproximateGram`
    double distortion = 0;
};

/// Solves normal equations from the factor of their matrix, starting at `unknowns`. A Gram matrix squares the
/// condition number, so each solve is a correction against the true residual. Returns false if the
/// corrections do not shrink fast.
bool solve_by_corrections(const Cholesky& factor, const CorrectionScales& scales, Vector& unknowns,
                          const std::function<Descent(const Vector&)>& descent_at);

/// The descent of a local problem without a penalty.
template <LeastSquaresProblem Local>
Descent descent_of(const Local& local, const Vector& unknowns) {
    const Vector residual = local.residual(unknowns);
    return {local.adjoint(residual), weighted_length(residual, local.weights())};
}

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
    static constexpr auto loss = relative_error;

    template <LeastSquaresProblem Local>
    Vector operator()(const Local& local) const;
};

/// `Ridge{.penalty = 1e-6}`
using Ridge = LeastSquares;

template <LeastSquaresProblem Local>
Vector LeastSquares::operator()(const Local& local) const {
    if (!(penalty >= 0 && std::isfinite(penalty))) {
        detail::fail("a ridge penalty must be finite and 0 or more, not {}", penalty);
    }
    Vector unknowns = local.start();
    const auto refine = [&](ApproximateGram gram) {
        using namespace indices;
        return solve_by_corrections(
            Cholesky(std::move(gram.matrix), penalty > 0 ? Vector(unknowns.shape(), penalty) : Vector()),
            {weighted_length(local.values(), local.weights()), gram.precision, gram.distortion}, unknowns,
            [&](const Vector& x) {
                Descent descent = descent_of(local, x);
                if (penalty > 0) {
                    descent.direction(s) -= penalty * x(s);
                }
                return descent;
            });
    };
    // With many samples for each unknown, the problem is usually well conditioned.
    if constexpr (requires { local.approximate_gram(); }) {
        if (unknowns.size() >= 64 && local.samples() >= 10 * unknowns.size() &&
            refine(local.approximate_gram())) {
            return unknowns;
        }
    }
    if ((penalty > 0 || local.samples() >= unknowns.size()) && refine({local.gram()})) {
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

extern template Vector LeastSquares::operator()(const LocalRegression<Tensor<double, 3>>&) const;
extern template Vector LeastSquares::operator()(const LocalRegression<BlockTensor<double, 3>>&) const;

} // namespace eintrain
