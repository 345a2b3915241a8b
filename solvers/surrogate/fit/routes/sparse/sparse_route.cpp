#include "sparse_route.hpp"
#include "subset.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

/// Of the judging weights, scaled to a mean of 1.
Vector roots_of(const Rows& rows) {
    Vector roots;
    roots(n) = sqrt(rows.judging(n) / (sum(m, rows.judging(m)) / real(rows.size())));
    return roots;
}

} // namespace

/// Least squares on some terms.
struct SparseRoute::Fit {
    std::vector<Term> terms;
    Matrix gram;
    Vector coefficients;
    Vector residual;
    double squares = 0;
    double optimism = 1; ///< by which choosing the terms has lowered the residual
    double risk = 0;     ///< the expected error on new rows
};

class SparseRoute::Search {
public:
    Search(const Frame& frame, const Rows& rows)
        : frame_(frame), rows_(rows), columns_(frame, rows.points, roots_of(rows)),
          evenness_(rows.evenness()) {
        targets_(n) = columns_.roots()(n) * frame.targets(rows)(n);
        // The values are rounded, and so are the sums.
        Vector rounding;
        rounding(n) = columns_.roots()(n) * 4e-16 * abs(rows.values(n)) * exp(frame.log_slopes(rows)(n));
        floor_ = std::pow(norm(rounding) + 4e-15 * norm(targets_) + 1e-100, 2);
    }

    bool is_exact(const Fit& fit) const { return fit.squares <= floor_; }

    /// Nothing if the terms are not independent on these rows.
    std::optional<Fit> fit(std::vector<Term> terms, Matrix gram = {}) const {
        if (gram.size() == 0) {
            gram = Matrix({terms.size(), terms.size()});
            columns_.in_runs(terms, [&](const Matrix& design, std::size_t /*first*/) {
                gram(s, t) += design(s, n) * design(t, n);
            });
        }
        const Cholesky factor(gram);
        if (!(factor.least_pivot() > 1e-11)) {
            return std::nullopt;
        }
        const std::size_t count = terms.size();
        Fit fit{std::move(terms), std::move(gram), Vector({count}), targets_};
        // The Gram matrix squares the condition number, so each solve is a correction to the true residual.
        for (int round = 0; round < 5; ++round) {
            Vector descent({fit.terms.size()});
            columns_.in_runs(fit.terms, [&](const Matrix& design, std::size_t first) {
                const auto part = range(n, first, first + design.extent(1));
                fit.residual(part) = targets_(part) - fit.coefficients(t) * design(t, n);
                descent(t) += design(t, n) * fit.residual(part);
            });
            fit.squares = fit.residual(n) * fit.residual(n);
            const Vector correction = factor.solve(descent);
            if (round == 4 || !(double(correction(t) * descent(t)) > 1e-3 * fit.squares + 1e-4 * floor_)) {
                break;
            }
            fit.coefficients(t) += correction(t);
        }
        // A term that only just paid its price may have been chosen by chance.
        const double spare = spare_rows(count);
        const Prices prices(fit.terms, frame_.coordinates.size());
        const Vector variances = factor.inverse_diagonal();
        std::vector<double> term_prices(fit.terms.size());
        std::ranges::transform(fit.terms, term_prices.begin(), std::cref(prices));
        fit.optimism = 1e6;
        for (int round = 0; round < 8; ++round) {
            const double noise = std::max(fit.squares, floor_) / spare * fit.optimism * fit.optimism;
            double chance = 0;
            for (std::size_t place = 1; place < fit.terms.size(); ++place) {
                const double worth =
                    std::pow(fit.coefficients.data()[place], 2) / (2 * variances.data()[place] * noise);
                chance += term_prices[place] * std::min(1.0, 4 * term_prices[place] / worth);
            }
            fit.optimism = std::exp(std::min(1.2 * chance / (spare * evenness_), 14.0));
        }
        fit.risk = std::sqrt(std::max(fit.squares, floor_) * real(rows_.size())) / spare * fit.optimism;
        return fit;
    }

    /// One round of stepwise regression at a share of the usual prices. Nothing if it changes nothing.
    std::optional<Fit> improved(const Fit& now, const std::vector<Term>& offered, std::size_t most,
                                double share) const {
        std::vector<Term> terms = now.terms;
        terms.insert(terms.end(), offered.begin(), offered.end());
        const std::size_t active = now.terms.size();
        Offer offer{Matrix({terms.size(), terms.size()}),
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
            offer.correlations(s) +=
                design(fresh, n) * now.residual(range(n, first, first + design.extent(1)));
        });
        offer.gram(range(s, 0, active), range(t, 0, active)) = now.gram(s, t);
        offer.gram(fresh, t) = border(s, t);
        offer.gram(t, fresh) = border(s, t);
        const Prices prices(now.terms, frame_.coordinates.size());
        std::ranges::transform(terms, std::back_inserter(offer.prices),
                               [&](const Term& term) { return share * prices(term); });
        const std::vector<std::size_t> chosen = stepwise(offer, most);
        if (chosen.size() == active && chosen.back() == active - 1) {
            return std::nullopt;
        }
        std::vector<Term> kept(chosen.size());
        std::ranges::transform(chosen, kept.begin(), [&](std::size_t column) { return terms[column]; });
        return fit(std::move(kept), principal(offer.gram, chosen));
    }

    /// Terms that differ from an active one in one factor. There is `room` for so many more.
    std::vector<Term> neighbours(const Fit& now, std::size_t room) const {
        std::set<Term> stems(now.terms.begin(), now.terms.end());
        for (const Term& term : now.terms) {
            for (const Factor factor : term) {
                Term stem = term;
                std::erase(stem, factor);
                stems.insert(std::move(stem));
            }
        }
        // Each one offered costs a row of the Gram matrix, which is wasted if few can be taken.
        const std::size_t count = 24 + std::min(now.terms.size() / 2, 100 + 4 * room);
        return columns_.promising({stems.begin(), stems.end()}, now.terms, now.terms.size() < 20 ? 6 : 2,
                                  now.residual, count);
    }

    /// Terms anywhere, of as high a degree as a fixed amount of work allows.
    std::vector<Term> strangers(const Fit& now, std::size_t degree) const {
        const auto limit = static_cast<std::size_t>(2e8 / real(rows_.size() * frame_.inputs() * 2));
        const std::vector<Term> stems = total_degree(frame_, degree, std::min<std::size_t>(limit, 30000));
        return stems.empty() ? stems : columns_.promising(stems, now.terms, 2, now.residual, 40);
    }

    Candidate conclude(const Fit& fit) const {
        const std::size_t count = fit.terms.size();
        Products function{frame_, {}, fit.coefficients};
        for (const std::size_t size : sizes_for(fit.terms, frame_.coordinates.size())) {
            Matrix& factor = function.factors.emplace_back(Matrix({size > 1 ? size : 0, count}));
            std::fill_n(factor.data(), size > 1 ? count : 0, 1.0);
        }
        for (std::size_t place = 0; place < count; ++place) {
            for (const auto [coordinate, degree] : fit.terms[place]) {
                function.factors[coordinate].array()(0, place) = 0;
                function.factors[coordinate].array()(degree, place) = 1;
            }
        }
        const Vector& roots = columns_.roots();
        const double noise = fit.optimism * std::sqrt(std::max(fit.squares, floor_) / spare_rows(count));
        LeaveOneOut left_out =
            leave_one_out([frame = frame_, terms = fit.terms](
                              const Matrix& points, const Vector& scales,
                              const RunWork& work) { Columns(frame, points, scales).in_runs(terms, work); },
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

private:
    double spare_rows(std::size_t terms) const { return std::max(real(rows_.size()) - real(terms), 0.1); }

    const Frame& frame_;
    const Rows& rows_;
    Columns columns_;
    Vector targets_;  ///< times the roots
    double evenness_; ///< with few heavy rows, chance has less to fit
    double floor_;
};

void SparseRoute::search(const Rows& rows, std::size_t most, Progress& progress) {
    frame_.cover(rows);
    const Search search(frame_, rows);
    std::optional<Fit> now = search.fit(terms_);
    now = now ? now : search.fit({{}});
    const std::size_t usable = rows.size() - std::min<std::size_t>(rows.size() / 8 + 1, 20);
    if (!search.is_exact(*now) &&
        (!candidate_ || (rows.size() > candidate_->misses.size() && candidate_->misses.size() < 1500))) {
        // Where no term stands out, as in a dense quadratic, only all of them together show an exact fit.
        std::vector<Term> dense;
        for (std::size_t degree = 1; degree <= 3; ++degree) {
            const std::vector<Term> more =
                total_degree(frame_, degree, std::min<std::size_t>(usable, degree < 3 ? 1200 : 130));
            dense = more.empty() ? dense : more;
        }
        if (std::optional<Fit> full = dense.empty() ? std::nullopt : search.fit(dense);
            full && search.is_exact(*full)) {
            now = std::move(full);
        }
    }
    most = std::min(most, rows.size() * 3 / 4);
    Fit best = *now;
    // At lower prices, terms come in that pay only together.
    double share = 1;
    for (std::size_t round = 0, stale = 0;
         round < 60 && stale < 4 && !search.is_exact(*now) && now->terms.size() < most; ++round) {
        if ((round > 0 || candidate_) && progress.interruption()) {
            break;
        }
        const std::size_t count = now->terms.size();
        const std::size_t batch = std::min(most - count, 3 + count / (share < 1 ? 8 : 2));
        std::optional<Fit> next = search.improved(*now, search.neighbours(*now, most - count), batch, share);
        for (std::size_t degree = 1; degree <= 4 && count < std::min<std::size_t>(rows.size() / 3, 40) &&
                                     !(next && next->risk < 0.97 * now->risk);
             ++degree) {
            if (const std::vector<Term> offered = search.strangers(*now, degree); !offered.empty()) {
                std::optional<Fit> other = search.improved(*now, offered, 3, share);
                if (other && (!next || other->risk < next->risk)) {
                    next = std::move(other);
                }
            }
        }
        const bool gained = next && next->risk < 0.99 * best.risk;
        stale = gained ? 0 : stale + 1;
        share = gained ? std::min(1.0, share / 0.85) : share * 0.7;
        if (next) {
            now = std::move(next);
        }
        if (now->risk < best.risk) {
            best = *now;
        }
    }
    exact_ = search.is_exact(*now) && now->terms.size() <= usable;
    if (exact_) {
        const std::optional<Fit> pruned = search.improved(*now, {}, 0, 1);
        best = pruned && pruned->risk <= 4 * now->risk ? *pruned : *now;
    }
    finished_ = now->terms.size() < most;
    terms_ = best.terms;
    candidate_ = search.conclude(best);
    progress.step(rows.rms(candidate_->misses) / (rows.rms(rows.values) + 1e-300));
}

} // namespace eintrain::automatic
