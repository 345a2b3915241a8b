// The path of λ, and the choice on it.
#include "lasso_folds.hpp"

#include <eintrain/dsl/functions.hpp>

#include <numeric>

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

/// The unknowns that a window's LASSO sees. The support of its start comes first.
struct Candidates {
    std::vector<std::size_t> unknowns;
    std::size_t support;
};

Candidates candidates(const LocalRegression<Tensor<double, 3>>& local, const VectorView& beta,
                      std::size_t count) {
    std::vector<std::size_t> order(local.size());
    std::iota(order.begin(), order.end(), 0);
    const Vector start = local.start();
    const Vector residual = local.residual(start);
    // An SVD leaves no entry at 0, so the support is what stands out from a third of the standard error.
    const double negligible =
        0.3 * weighted_length(residual, local.weights()) / std::sqrt(static_cast<double>(local.samples()));
    auto rest = std::partition(order.begin(), order.end(), [&](std::size_t unknown) {
        return std::abs(start.data()[unknown]) * beta[unknown] > negligible;
    });
    const auto support = static_cast<std::size_t>(rest - order.begin());
    if (order.size() - support <= count) {
        return {std::move(order), support};
    }
    const Vector slopes = count > 0 ? local.adjoint(residual) : start;
    const auto take = [&](const auto& cost) {
        std::ranges::nth_element(rest, rest + static_cast<std::ptrdiff_t>(count / 2), order.end(), {}, cost);
        rest += static_cast<std::ptrdiff_t>(count / 2);
    };
    take([&](std::size_t unknown) { return beta[unknown]; });
    take([&](std::size_t unknown) { return -std::abs(slopes.data()[unknown]) / beta[unknown]; });
    order.erase(rest, order.end());
    return {std::move(order), support};
}

/// The design has a row for each unknown, and the values have norm 1.
LassoFit walk_path(const MatrixView& design, const Vector& values, const Vector& beta,
                   const LassoOptions& options, std::size_t most_folds) {
    const auto rows = static_cast<double>(values.size());
    const bool validates = !options.lambda && !options.budget && values.size() > 1;
    const std::size_t parts = std::min(options.folds, values.size());
    detail::LassoFolds folds(design, values, beta,
                             validates ? detail::FoldCount{parts, std::min(parts, most_folds)}
                                       : detail::FoldCount{});
    const double largest = folds.largest_lambda();
    LassoFit fit{Vector(beta.shape()), options.lambda.value_or(largest)};
    LassoFit::Point best{largest, 0, std::numeric_limits<double>::infinity()};
    for (std::size_t step = 0; step < options.steps && largest > 0; ++step) {
        const double on_path =
            largest *
            std::pow(options.least_ratio, static_cast<double>(step) / static_cast<double>(options.steps - 1));
        const bool last = options.lambda && (on_path <= *options.lambda || step + 1 == options.steps);
        const double lambda = last ? *options.lambda : on_path;
        folds.solve(lambda);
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
    return fit;
}

/// Only the first `most_folds` folds validate.
LassoFit checked_lasso(const MatrixView& design, const VectorView& values, const VectorView& beta,
                       const LassoOptions& options, std::size_t most_folds) {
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
    LassoFit fit = walk_path(transposed(design), scaled, penalties, relative, most_folds);
    fit.coefficients(s) = scale * fit.coefficients(s);
    fit.lambda *= scale;
    for (LassoFit::Point& point : fit.path) {
        point.lambda *= scale;
    }
    return fit;
}

/// As many folds as hold out a few hundred effective samples. More would hardly change the choice of λ.
std::size_t folds_needed(const VectorView& weights, std::size_t folds) {
    constexpr double enough = 300;
    const double effective = std::pow(double(sum(n, weights(n))) / norm(weights(n)), 2);
    const double share = effective > enough ? enough / effective : 1;
    return std::max<std::size_t>(2, std::lround(share * static_cast<double>(folds)));
}

} // namespace

LassoFit lasso(const MatrixView& design, const VectorView& values, const VectorView& beta,
               const LassoOptions& options) {
    return checked_lasso(design, values, beta, options, options.folds);
}

Vector LassoUpdate::solve(const LocalRegression<Tensor<double, 3>>& local,
                          const Tensor<double, 3>& beta) const {
    Vector values;
    values(n) = sqrt(local.weights()(n)) * local.values()(n);
    const std::size_t folds = folds_needed(local.weights(), options.folds);
    const auto fit_on = [&](const std::vector<std::size_t>& chosen) {
        std::vector<double> weights(chosen.size());
        std::ranges::transform(chosen, weights.begin(),
                               [&](std::size_t unknown) { return beta.data()[unknown]; });

        LassoFit fit =
            checked_lasso(transposed(local.restricted(chosen).design()), values, weights, options, folds);
        const Vector found = std::exchange(fit.coefficients, Vector({local.size()}));
        for (std::size_t place = 0; place < chosen.size(); ++place) {
            fit.coefficients.data()[chosen[place]] = found.data()[place];
        }
        return fit;
    };
    auto [unknowns, support] = candidates(local, flat(beta), max_candidates);
    const LassoFit fresh = fit_on(unknowns);
    if (support == 0 || support == unknowns.size() || std::isnan(fresh.merit)) {
        return fresh.coefficients;
    }
    // A fresh choice among many unknowns is often worse than the support at hand.
    unknowns.resize(support);
    const LassoFit kept = fit_on(unknowns);
    return (kept.merit < fresh.merit ? kept : fresh).coefficients;
}

} // namespace eintrain
