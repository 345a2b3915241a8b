// The LASSO as an update: which unknowns of a window it sees.
#include "lasso_folds.hpp"

#include <eintrain/dsl/functions.hpp>

#include <numeric>

namespace eintrain {
namespace {

using namespace indices;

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

/// As many folds as hold out a few hundred effective samples. More would hardly change the choice of λ.
std::size_t folds_needed(const VectorView& weights, std::size_t folds) {
    constexpr double enough = 300;
    const double effective = effective_size(weights);
    const double share = effective > enough ? enough / effective : 1;
    return std::max<std::size_t>(2, std::lround(share * static_cast<double>(folds)));
}

/// The LASSO on some unknowns of a window. Its coefficients are those of all.
LassoFit lasso_on(const LocalRegression<Tensor<double, 3>>& local, const VectorView& beta,
                  const std::vector<std::size_t>& chosen, const LassoOptions& options, std::size_t most_folds,
                  Tensor<double, 2>* duals = nullptr) {
    Vector values;
    values(n) = sqrt(local.weights()(n)) * local.values()(n);
    std::vector<double> weights(chosen.size());
    std::ranges::transform(chosen, weights.begin(), [&](std::size_t unknown) { return beta[unknown]; });
    LassoFit fit = detail::checked_lasso(transposed(local.restricted(chosen).design()), values, weights,
                                         options, most_folds, duals);
    const Vector found = std::exchange(fit.coefficients, Vector({local.size()}));
    for (std::size_t place = 0; place < chosen.size(); ++place) {
        fit.coefficients[chosen[place]] = found[place];
    }
    return fit;
}

/// For each unknown, the largest |Φᵀ √W dual| / β over the rows of `duals`. Above 1, it must not stay 0.
Vector pressures(const LocalRegression<Tensor<double, 3>>& local, const VectorView& beta,
                 const Tensor<double, 2>& duals) {
    Vector roots;
    roots(n) = sqrt(local.weights()(n));
    const auto rooted = local.reweighted(std::move(roots));
    Vector largest({local.size()});
    for (std::size_t problem = 0; problem < duals.extent(0); ++problem) {
        const Vector slopes = rooted.adjoint(column(transposed(duals), problem));
        std::ranges::transform(largest.values(), slopes.values(), largest.data(),
                               [](double most, double slope) { return std::max(most, std::abs(slope)); });
    }
    largest(s) = largest(s) / beta(s);
    return largest;
}

} // namespace

Vector PlainLasso::solve(const LocalRegression<Tensor<double, 3>>& local,
                         const Tensor<double, 3>& beta) const {
    // The folds keep a Gram matrix each, which for ten folds then take 1.5 GB.
    constexpr std::size_t most_columns = 4096;
    // A support has at most a column for each sample. A few times that cost less than a second walk down the
    // path.
    const std::size_t first_columns = std::clamp<std::size_t>(6 * local.samples(), 512, most_columns / 2);
    // The steepest unknown at 0 sets the path's first λ, so it is among them.
    Tensor<double, 2> duals({1, local.samples()});
    duals(at(0), n) = sqrt(local.weights()(n)) * local.values()(n);
    Vector pressure = pressures(local, flat(beta), duals);
    std::vector<std::size_t> chosen = candidates(local, flat(beta), first_columns).unknowns;
    if (const std::size_t steepest = std::ranges::max_element(pressure.values()) - pressure.values().begin();
        std::ranges::count(chosen, steepest) == 0) {
        chosen.push_back(steepest);
    }
    while (true) {
        std::ranges::sort(chosen);
        const LassoFit fit = lasso_on(local, flat(beta), chosen, options, options.folds, &duals);
        if (chosen.size() >= std::min(local.size(), most_columns) || fit.path.empty()) {
            return fit.coefficients;
        }
        pressure = pressures(local, flat(beta), duals);
        std::ranges::for_each(chosen, [&](std::size_t unknown) { pressure[unknown] = 0; });
        if (std::ranges::max(pressure.values()) <= 1) {
            return fit.coefficients;
        }
        // The nearest misses come along, since the solution will move.
        std::vector<std::size_t> order(local.size());
        std::iota(order.begin(), order.end(), 0);
        const auto near = std::ranges::count_if(pressure.values(), [](double own) { return own > 0.7; });
        const auto end =
            order.begin() +
            std::min({near, std::ssize(chosen), static_cast<std::ptrdiff_t>(most_columns - chosen.size())});
        std::ranges::nth_element(order, end, std::greater{},
                                 [&](std::size_t unknown) { return pressure[unknown]; });
        chosen.insert(chosen.end(), order.begin(), end);
    }
}

Vector LassoUpdate::solve(const LocalRegression<Tensor<double, 3>>& local,
                          const Tensor<double, 3>& beta) const {
    const std::size_t folds = folds_needed(local.weights(), options.folds);
    auto [unknowns, support] = candidates(local, flat(beta), max_candidates);
    const LassoFit fresh = lasso_on(local, flat(beta), unknowns, options, folds);
    if (support == 0 || support == unknowns.size() || std::isnan(fresh.merit)) {
        return fresh.coefficients;
    }
    // A fresh choice among many unknowns is often worse than the support at hand.
    unknowns.resize(support);
    const LassoFit kept = lasso_on(local, flat(beta), unknowns, options, folds);
    return (kept.merit < fresh.merit ? kept : fresh).coefficients;
}

} // namespace eintrain
