// The weighted LASSO, on its own and as the update of SALS and SSALS (paper W, Eq. 4.7).
#pragma once

#include <eintrain/formats/weighted.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain {

/// How λ is chosen.
struct LassoOptions {
    /// Folds are runs of rows, so rows should be in random order.
    std::size_t folds = 10;

    /// The path has this many values of λ, evenly on a log scale, from the first that keeps an unknown
    /// down to `least_ratio` times that. It ends early once the cross-validation error has clearly risen.
    std::size_t steps = 100;
    double least_ratio = 1e-6;

    /// Solves the least-squares problem on the support, without the penalty, where that validates better.
    bool refit = false;

    /// Multiplies each validation error by exp(caution · (support / rows)²). Use it where the columns were
    /// themselves chosen on these rows, which makes cross-validation favour large supports.
    double caution = 0;

    /// Takes the geometric mean of the folds' errors, so that one extreme row cannot decide alone.
    bool robust = false;

    /// Instead of cross-validation: this λ, or the least one on the path that keeps Σ β² over the
    /// support within a budget (§4.3). At most one of them may be set.
    std::optional<double> lambda;
    std::optional<double> budget;
};

/// The chosen solution, and the path that led to it.
struct LassoFit {
    Vector coefficients;
    double lambda = 0;
    bool refitted = false;
    double merit = 0; ///< what it was chosen by: its validation error, with caution

    struct Point {
        double lambda;
        std::size_t support;
        double validation; ///< the relative cross-validation error, or NaN without folds
    };
    std::vector<Point> path;
};

/// Minimises ½ ‖values − design x‖² + λ Σ β |x|, where `design` has a row for each value.
/// Empty `beta` stands for 1. With a single row there is nothing to validate on, and the path's end is taken.
LassoFit lasso(const MatrixView& design, const VectorView& values, const VectorView& beta = {},
               const LassoOptions& options = {});

/// The LASSO of a window, with the train's local weights β. On many samples, only as many of the folds
/// validate as hold out about 300.
struct LassoUpdate {
    LassoOptions options{.steps = 60, .least_ratio = 1e-9, .refit = true, .caution = 8, .robust = true};

    /// A larger window is cut down to its support and this many more unknowns: half of them those of
    /// least weight, and half those along which the residual falls most steeply for their weight.
    std::size_t max_candidates = 256;

    template <std::derived_from<WeightedFormat> F>
    Vector operator()(const LocalRegression<Tensor<double, 3>>& local, const Train<F>& train) const {
        return solve(local, local_weights(train, local.window()));
    }

    /// The same with any weights.
    Vector solve(const LocalRegression<Tensor<double, 3>>& local, const Tensor<double, 3>& beta) const;
};

} // namespace eintrain
