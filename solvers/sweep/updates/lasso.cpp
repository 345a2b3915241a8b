// The path of λ, and the choice on it.
#include "lasso_folds.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain {
namespace {

using namespace indices;

void check_options(const LassoOptions& options) {
    if (options.lambda && options.budget) {
        detail::fail("the LASSO takes lambda or budget, not both");
    }
    if (options.folds < 2 || options.steps < 2 || !(options.least_ratio > 0 && options.least_ratio < 1)) {
        detail::fail("the LASSO needs 2 or more folds, 2 or more steps, and a least_ratio between 0 and 1");
    }
    if (!(options.lambda.value_or(0) >= 0) || !(options.budget.value_or(0) >= 0)) {
        detail::fail("the LASSO needs a lambda or budget of 0 or more");
    }
}

/// The path ends once the support has grown well past the best one, and the error has not followed.
bool is_past_best(const LassoFit::Point& last, const LassoFit::Point& best) {
    const bool grown = last.support >= best.support + 8 + best.support / 4;
    return best.validation < 1e-14 ||
           (grown && (last.validation > 1.01 * best.validation || last.lambda < best.lambda / 10)) ||
           last.lambda < 1e-6 * best.lambda;
}

/// The design has a row for each unknown, and the values have norm 1.
LassoFit walk_path(const MatrixView& design, const Vector& values, const Vector& beta,
                   const LassoOptions& options, std::size_t most_folds, Tensor<double, 2>* duals) {
    const auto rows = static_cast<double>(values.size());
    const bool validates = !options.lambda && !options.budget && values.size() > 1;
    const std::size_t parts = std::min(options.folds, values.size());
    detail::LassoFolds folds(design, values, beta,
                             validates ? detail::FoldCount{parts, std::min(parts, most_folds)}
                                       : detail::FoldCount{});
    const double largest = folds.largest_lambda();
    LassoFit fit{Vector(beta.shape()), options.lambda.value_or(largest)};
    LassoFit::Point best{largest, 0, std::numeric_limits<double>::infinity()};
    double solved = largest;
    for (std::size_t step = 0; step < options.steps && largest > 0; ++step) {
        const double on_path =
            largest *
            std::pow(options.least_ratio, static_cast<double>(step) / static_cast<double>(options.steps - 1));
        const bool last = options.lambda && (on_path <= *options.lambda || step + 1 == options.steps);
        const double lambda = last ? *options.lambda : on_path;
        folds.solve(solved = lambda);
        const Vector penalised = folds.solution(false);
        if (options.budget && weighted_norm(penalised.values(), beta.values(), 0) > *options.budget) {
            break;
        }
        const auto [with_penalty, without] =
            validates ? folds.validation_errors(options.robust) : std::array{std::nan(""), std::nan("")};
        const bool refit = options.refit && !(with_penalty < without);
        const double error = refit ? without : with_penalty;
        const auto support =
            beta.size() - static_cast<std::size_t>(std::ranges::count(penalised.values(), 0.0));
        fit.path.push_back({lambda, support, error});
        const double merit =
            error * std::exp(options.caution * std::pow(static_cast<double>(support) / rows, 2));
        if (!(merit >= best.validation)) {
            fit.coefficients = refit ? folds.solution(true) : penalised;
            fit.lambda = lambda;
            fit.refitted = refit;
            fit.merit = merit;
            best = {lambda, support, merit};
        }
        if (last || (validates && is_past_best({lambda, support, merit}, best))) {
            break;
        }
    }
    if (duals != nullptr && !fit.path.empty()) {
        *duals = folds.duals(solved);
    }
    return fit;
}

} // namespace

LassoFit detail::checked_lasso(const MatrixView& design, const VectorView& values, const VectorView& beta,
                               const LassoOptions& options, std::size_t most_folds,
                               Tensor<double, 2>* duals) {
    check_options(options);
    const auto [rows, columns] = design.shape();
    if (values.extent(0) != rows || (beta.extent(0) != 0 && beta.extent(0) != columns)) {
        detail::fail("a design of {} × {} does not fit {} values and {} weights", rows, columns,
                     values.extent(0), beta.extent(0));
    }
    Vector penalties({columns}, 1.0);
    if (beta.extent(0) > 0) {
        penalties(s) = beta(s);
    }
    if (!std::ranges::all_of(penalties.values(),
                             [](double weight) { return weight > 0 && std::isfinite(weight); })) {
        detail::fail("the LASSO's weights must be positive and finite");
    }
    const double size = norm(values(n));
    if (!std::isfinite(size) || !std::isfinite(double(design(n, s) * design(n, s)))) {
        detail::fail("the LASSO's design and values must be finite");
    }
    const double scale = size > 0 ? size : 1;
    Vector scaled;
    scaled(n) = values(n) / scale;
    LassoOptions relative = options;
    relative.lambda = options.lambda ? std::optional(*options.lambda / scale) : std::nullopt;
    LassoFit fit = walk_path(transposed(design), scaled, penalties, relative, most_folds, duals);
    fit.coefficients(s) = scale * fit.coefficients(s);
    fit.lambda *= scale;
    for (LassoFit::Point& point : fit.path) {
        point.lambda *= scale;
    }
    return fit;
}

LassoFit lasso(const MatrixView& design, const VectorView& values, const VectorView& beta,
               const LassoOptions& options) {
    return detail::checked_lasso(design, values, beta, options, options.folds);
}

} // namespace eintrain
