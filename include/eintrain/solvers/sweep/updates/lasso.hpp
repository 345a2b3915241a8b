// The weighted LASSO, on its own and as the update of SALS and SSALS (paper W, Eq. 4.7).
#pragma once

#include <eintrain/formats/weighted.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>

namespace eintrain {

/// How λ is chosen. See `TruncationWith` for the type's parameter.
template <class Defaults>
struct LassoOptionsWith {
    /// Folds are runs of rows, so rows should be in random order.
    std::size_t folds = 10;

    /// The path has this many values of λ, evenly on a log scale, from the first that keeps an unknown
    /// down to `least_ratio` times that. It ends early once the cross-validation error has clearly risen.
    std::size_t steps = Defaults::steps;
    double least_ratio = Defaults::least_ratio;

    /// Solves the least-squares problem on the support, without the penalty, where that validates better.
    bool refit = Defaults::refit;

    /// Multiplies each validation error by exp(caution · (support / rows)²). Use it where the columns were
    /// themselves chosen on these rows, which makes cross-validation favour large supports.
    double caution = Defaults::caution;

    /// Takes the geometric mean of the folds' errors, so that one extreme row cannot decide alone.
    bool robust = Defaults::robust;

    /// Instead of cross-validation: this λ, or the least one on the path that keeps Σ β² over the
    /// support within a budget (§4.3). At most one of them may be set.
    std::optional<double> lambda;
    std::optional<double> budget;

    template <class Other>
    operator LassoOptionsWith<Other>() const {
        return {folds, steps, least_ratio, refit, caution, robust, lambda, budget};
    }
};

/// The defaults of the textbook's LASSO.
struct LassoDefaults {
    static constexpr std::size_t steps = 100;
    static constexpr double least_ratio = 1e-6;
    static constexpr bool refit = false;
    static constexpr double caution = 0;
    static constexpr bool robust = false;
};
using LassoOptions = LassoOptionsWith<LassoDefaults>;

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

/// The LASSO of a whole window as in paper W, Eq. 4.8, with the train's local weights β and λ by
/// cross-validation. It forms only the columns of Φ that the optimality conditions of some fold call for, and
/// of more than 4,096 those that they call for most.
struct PlainLasso {
    LassoOptions options;
    static constexpr auto loss = relative_error;

    template <std::derived_from<WeightedFormat> F>
    Vector operator()(const LocalRegression<Tensor<double, 3>>& local, const Train<F>& train) const {
        return solve(local, local_weights(train, local.window()));
    }

    /// The same with any weights.
    Vector solve(const LocalRegression<Tensor<double, 3>>& local, const Tensor<double, 3>& beta) const;
};

/// The same, tuned: it refits the support, and keeps the old support unless a new one validates better. On
/// many samples, only as many of the folds validate as hold out about 300.
struct LassoUpdate {
    struct Defaults {
        static constexpr std::size_t steps = 60;
        static constexpr double least_ratio = 1e-9;
        static constexpr bool refit = true;
        static constexpr double caution = 8;
        static constexpr bool robust = true;
    };
    using Options = LassoOptionsWith<Defaults>;
    Options options;

    /// A larger window is cut down to its support and this many more unknowns: half of them those of
    /// least weight, and half those along which the residual falls most steeply for their weight.
    std::size_t max_candidates = 256;

    static constexpr auto loss = relative_error;

    template <std::derived_from<WeightedFormat> F>
    Vector operator()(const LocalRegression<Tensor<double, 3>>& local, const Train<F>& train) const {
        return solve(local, local_weights(train, local.window()));
    }

    /// The same with any weights.
    Vector solve(const LocalRegression<Tensor<double, 3>>& local, const Tensor<double, 3>& beta) const;
};

} // namespace eintrain
