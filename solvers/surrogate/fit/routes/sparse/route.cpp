// The sparse route: a polynomial of few terms, by stepwise regression among products of any inputs.
#include "polynomial.hpp"

namespace eintrain::automatic {
namespace sparse {
namespace {

/// Where no term stands out, as in a dense quadratic, only all of them together show an exact fit.
std::optional<Polynomial> exact_dense_fit(const PolynomialRegression& regression, const Frame& frame,
                                          std::size_t most) {
    for (std::size_t degree = 3; degree > 0; --degree) {
        const std::vector<Term> terms = total_degree(
            frame, degree, std::min(most, degree > 2 ? thresholds.most_cubic : thresholds.most_quadratic));
        if (!terms.empty()) {
            const std::optional<Polynomial> fit = regression.fit(terms);
            return fit && regression.is_exact(*fit) ? fit : std::nullopt;
        }
    }
    return std::nullopt;
}

/// One round among the neighbours of the terms, and if that gains little, among distant terms.
std::optional<Polynomial> next_round(const PolynomialRegression& regression, const Polynomial& now,
                                     std::size_t rows, std::size_t most, double share) {
    const std::size_t count = now.terms.size();
    const std::size_t batch = std::min(most - count, thresholds.least_batch + count / (share < 1 ? 8 : 2));
    std::optional<Polynomial> next =
        regression.improved(now, regression.neighbours(now, most - count), batch, share);
    const auto is_slow = [&] { return !next || !(next->risk < (1 - thresholds.slow_gain) * now.risk); };
    for (std::size_t degree = 1;
         degree <= thresholds.distant_degree && count < std::min(rows / 3, thresholds.few_terms) && is_slow();
         ++degree) {
        const std::vector<Term> offered = regression.distant_terms(now, degree);
        std::optional<Polynomial> other =
            offered.empty() ? std::nullopt : regression.improved(now, offered, thresholds.least_batch, share);
        if (other && (!next || other->risk < next->risk)) {
            next = std::move(other);
        }
    }
    return next;
}

/// The search in one frame.
struct TermSearch {
    Frame frame;
    std::vector<Term> terms{{}};
    std::optional<Candidate> candidate;
    bool exact = false;    ///< it has matched the rows to rounding, with rows to spare
    bool finished = false; ///< it ended before its limit

    /// Goes on from the terms that it has, to at most `most`. The rows may be more than last time.
    void extend(const Rows& rows, std::size_t most, Progress& progress);

    bool suffices(const Rows& rows, const Findings& found) const {
        return exact || found.suffices(rows, *candidate);
    }

    void report(Findings& found) const {
        found.candidates.push_back(*candidate);
        found.exact = found.exact || exact;
    }
};

void TermSearch::extend(const Rows& rows, std::size_t most, Progress& progress) {
    frame.cover(rows);
    const PolynomialRegression regression(frame, rows);
    std::optional<Polynomial> now = regression.fit(terms);
    now = now ? now : regression.fit({{}});
    const std::size_t usable = rows.size() - std::min(rows.size() / 8 + 1, thresholds.proving_rows);
    const std::size_t rows_seen = candidate ? candidate->residuals.size() : 0;
    if (!regression.is_exact(*now) && rows_seen < std::min(rows.size(), thresholds.most_terms)) {
        now = exact_dense_fit(regression, frame, usable).value_or(*now);
    }
    most = std::min(most, static_cast<std::size_t>(thresholds.terms_per_row * real(rows.size())));
    Polynomial best = *now;
    double share = 1;
    for (std::size_t round = 0, stale = 0;
         round < thresholds.most_rounds && stale < thresholds.stale_rounds && !regression.is_exact(*now) &&
         now->terms.size() < most && !((round > 0 || candidate) && progress.interruption());
         ++round) {
        std::optional<Polynomial> next = next_round(regression, *now, rows.size(), most, share);
        const bool gained = next && next->risk < (1 - thresholds.least_gain) * best.risk;
        stale = gained ? 0 : stale + 1;
        share = gained ? std::min(1.0, share / thresholds.recovery) : share * thresholds.discount;
        if (next) {
            now = std::move(next);
        }
        if (now->risk < best.risk) {
            best = *now;
        }
    }
    exact = regression.is_exact(*now) && now->terms.size() <= usable;
    finished = now->terms.size() < most;
    if (exact) { // without the terms that only led there
        const std::optional<Polynomial> pruned = regression.improved(*now, {}, 0, 1);
        best = pruned && pruned->risk <= thresholds.pruning_slack * now->risk ? *pruned : *now;
    }
    terms = best.terms;
    candidate = regression.conclude(best);
    progress.step(rows.rms(candidate->residuals) / (rows.rms(rows.values) + tiny));
}

/// A short search in the values, or one in their logarithms if that is far better.
TermSearch first_search(const Rows& rows, const Findings& found) {
    TermSearch plain{Frame(rows)};
    plain.extend(rows, thresholds.few_terms, found.progress);
    if (plain.suffices(rows, found) || !rows.has_one_sign()) {
        return plain;
    }
    TermSearch logarithmic{Frame(rows, true)};
    logarithmic.extend(rows, thresholds.few_terms, found.progress);
    return 2 * rows.robust_error(logarithmic.candidate->residuals) <
                   rows.robust_error(plain.candidate->residuals)
               ? logarithmic
               : plain;
}

} // namespace
} // namespace sparse

Route sparse_route() {
    return [search = std::optional<sparse::TermSearch>()](const Rows& rows, Findings& found) mutable {
        const bool first = !search;
        if (first) {
            search = sparse::first_search(rows, found);
        }
        if (!first || !(search->finished || search->suffices(rows, found))) {
            search->extend(rows, sparse::thresholds.most_terms, found.progress);
        }
        search->report(found);
    };
}

Route warped_sparse_route() {
    return [search = std::optional<sparse::TermSearch>()](const Rows& rows, Findings& found) mutable {
        if (!search && found.candidates.size() > 1 && !found.progress.interruption()) {
            // It gains by the kernel's frame where the kernel lacks rows or digits.
            const auto error = [&](const Candidate& own) { return rows.robust_error(own.residuals); };
            const Candidate& best =
                *std::ranges::min_element(found.candidates.begin() + 1, found.candidates.end(), {}, error);
            const Frame& frame = best.function->frame;
            const bool precise = frame.coordinates.size() == rows.inputs() &&
                                 error(best) < sparse::thresholds.precise * rows.spread();
            if (precise || rows.size() > thresholds.many_rows) {
                search = {frame};
            }
        }
        if (search) {
            search->extend(rows, sparse::thresholds.most_terms, found.progress);
            search->report(found);
        }
    };
}

} // namespace eintrain::automatic
