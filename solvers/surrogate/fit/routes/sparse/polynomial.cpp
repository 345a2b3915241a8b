#include "polynomial.hpp"
#include "stepwise.hpp"

#include <eintrain/solvers/sweep/updates/least_squares.hpp>

namespace eintrain::automatic::sparse {

using namespace indices;

PolynomialRegression::PolynomialRegression(const Frame& frame, const Rows& rows)
    : frame_(frame), rows_(rows), columns_(frame, rows.points, rows.roots()) {
    targets_(n) = columns_.roots()(n) * frame.targets(rows)(n);
    // The values are rounded once, and the sums some tens of times.
    const double of_values = norm(n, columns_.roots()(n) * rows.values(n) * exp(frame.log_slopes(rows)(n)));
    floor_ = std::pow(rounding * (0.4 * of_values + 4 * norm(targets_)) + tiny, 2);
}

std::optional<Polynomial> PolynomialRegression::fit(std::vector<Term> terms, Matrix gram) const {
    const std::size_t count = terms.size();
    if (gram.size() == 0) {
        gram = Matrix({count, count});
        columns_.in_runs(terms, [&](const Matrix& design, std::size_t /*first*/) {
            gram(s, t) += design(s, n) * design(t, n);
        });
    }
    const Cholesky factor(gram);
    if (!(factor.least_pivot() > thresholds.least_pivot)) {
        return std::nullopt;
    }
    Polynomial fit{std::move(terms), std::move(gram), Vector({count}), targets_};
    const auto descent_at = [&](const Vector& coefficients) {
        Vector descent({count});
        columns_.in_runs(fit.terms, [&](const Matrix& design, std::size_t first) {
            const auto part = range(n, first, first + design.extent(1));
            fit.residual(part) = targets_(part) - coefficients(t) * design(t, n);
            descent(t) += design(t, n) * fit.residual(part);
        });
        return Descent{std::move(descent), norm(fit.residual)};
    };
    solve_by_corrections(factor, {norm(targets_)}, fit.coefficients, descent_at);
    fit.squares = std::pow(descent_at(fit.coefficients).misfit, 2);
    fit.optimism = optimism(fit, factor.inverse_diagonal());
    fit.risk =
        std::sqrt(std::max(fit.squares, floor_) * real(rows_.size())) / spare_rows(count) * fit.optimism;
    return fit;
}

/// A term that only just paid its penalty may have been chosen by chance, and with few heavy rows chance has
/// less to fit.
double PolynomialRegression::optimism(const Polynomial& fit, const Vector& variances) const {
    const double spare = spare_rows(fit.terms.size());
    std::vector<double> penalties(fit.terms.size());
    std::ranges::transform(fit.terms, penalties.begin(), Penalties(fit.terms, frame_.coordinates.size()));
    const double weight = thresholds.chance_weight / (spare * rows_.effective_share());
    double factor = std::exp(thresholds.most_optimism);
    for (int round = 0; round < thresholds.optimism_rounds; ++round) {
        const double noise = std::max(fit.squares, floor_) / spare * factor * factor;
        double chance = 0;
        for (std::size_t place = 1; place < fit.terms.size(); ++place) {
            const double gain = std::pow(fit.coefficients[place], 2) / (2 * variances[place] * noise);
            chance += penalties[place] * std::min(1.0, thresholds.sure_gain * penalties[place] / gain);
        }
        factor = std::exp(std::min(weight * chance, thresholds.most_optimism));
    }
    return factor;
}

std::optional<Polynomial> PolynomialRegression::improved(const Polynomial& now,
                                                         const std::vector<Term>& offered, std::size_t most,
                                                         double share) const {
    std::vector<Term> terms = now.terms;
    terms.insert(terms.end(), offered.begin(), offered.end());
    const std::size_t active = now.terms.size();
    StepwiseProblem problem{Matrix({terms.size(), terms.size()}),
                            active,
                            now.coefficients,
                            Vector({offered.size()}),
                            now.squares,
                            floor_,
                            rows_.size()};
    const auto fresh = range(s, active, terms.size());
    Matrix border({offered.size(), terms.size()});
    columns_.in_runs(terms, [&](const Matrix& design, std::size_t first) {
        border(s, t) += design(fresh, n) * design(t, n);
        problem.correlations(s) += design(fresh, n) * now.residual(range(n, first, first + design.extent(1)));
    });
    problem.gram(range(s, 0, active), range(t, 0, active)) = now.gram(s, t);
    problem.gram(fresh, t) = border(s, t);
    problem.gram(t, fresh) = border(s, t);
    const Penalties penalties(now.terms, frame_.coordinates.size());
    std::ranges::transform(terms, std::back_inserter(problem.penalties),
                           [&](const Term& term) { return share * penalties(term); });
    const std::vector<std::size_t> chosen = stepwise(problem, most);
    if (chosen.size() == active && chosen.back() == active - 1) {
        return std::nullopt;
    }
    std::vector<Term> kept(chosen.size());
    std::ranges::transform(chosen, kept.begin(), [&](std::size_t column) { return terms[column]; });
    return fit(std::move(kept), principal(problem.gram, chosen));
}

std::vector<Term> PolynomialRegression::neighbours(const Polynomial& now, std::size_t room) const {
    std::set<Term> stems(now.terms.begin(), now.terms.end());
    for (const Term& term : now.terms) {
        for (const Factor factor : term) {
            Term stem = term;
            std::erase(stem, factor);
            stems.insert(std::move(stem));
        }
    }

    const std::size_t count =
        thresholds.least_offer + std::min(now.terms.size() / 2, thresholds.spare_offer + 4 * room);
    return columns_.promising({stems.begin(), stems.end()}, now.terms,
                              now.terms.size() < thresholds.early_terms ? thresholds.early_degree : 2,
                              now.residual, count);
}

std::vector<Term> PolynomialRegression::distant_terms(const Polynomial& now, std::size_t degree) const {
    const auto limit =
        static_cast<std::size_t>(thresholds.distant_work / real(rows_.size() * frame_.inputs()));
    const std::vector<Term> stems = total_degree(frame_, degree, std::min(limit, thresholds.most_stems));
    return stems.empty() ? stems
                         : columns_.promising(stems, now.terms, 2, now.residual, thresholds.few_terms);
}

Candidate PolynomialRegression::conclude(const Polynomial& fit) const {
    const std::size_t count = fit.terms.size();
    Products function{frame_, {}, fit.coefficients};
    for (const std::size_t size : sizes_for(fit.terms, frame_.coordinates.size())) {
        Matrix& factor = function.factors.emplace_back(Matrix({size > 1 ? size : 0, count}));
        std::fill_n(factor.data(), size > 1 ? count : 0, 1.0);
    }
    for (std::size_t place = 0; place < count; ++place) {
        for (const auto [coordinate, degree] : fit.terms[place]) {
            function.factors[coordinate][{0, place}] = 0;
            function.factors[coordinate][{degree, place}] = 1;
        }
    }
    const Vector& roots = columns_.roots();
    const double noise = fit.optimism * std::sqrt(std::max(fit.squares, floor_) / spare_rows(count));
    LeaveOneOut left_out =
        leave_one_out([frame = frame_, terms = fit.terms](
                          const Matrix& points, const Vector& scales,
                          const DesignVisitor& work) { Columns(frame, points, scales).in_runs(terms, work); },
                      Cholesky(fit.gram), rows_.points, roots, noise);
    Vector unseen;
    unseen(n) = fit.optimism * fit.residual(n) / (roots(n) * left_out.spare(n));
    function.error = norm(unseen) / std::sqrt(real(rows_.size()));
    unseen(n) = targets_(n) / roots(n) - unseen(n);
    return {frame_.link.bend == 0 ? "sparse" : "warped sparse",
            std::move(function),
            rows_,
            unseen,
            std::move(left_out.uncertainty),
            std::sqrt(real(count) / real(rows_.size()))};
}

} // namespace eintrain::automatic::sparse
