#include "search.hpp"
#include "knob.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

// The kernel route costs rows³, so it looks at more of them the less it has to learn.
constexpr std::size_t rows_to_start = 150;
constexpr std::size_t rows_to_explore = 600;
constexpr std::size_t rows_to_learn = 1200;
constexpr std::size_t rows_to_solve = 3000;
constexpr std::size_t most_terms = 1500;

double error_of(const Candidate& candidate, const Rows& rows) {
    return weighted_norm(judging_weights(rows.weights), candidate.misses);
}

bool has_one_sign(const Rows& rows) {
    const auto [low, high] = std::ranges::minmax(rows.values.values());
    return low < high && (low > 0 || high < 0) && std::abs(std::log(high / low)) < 300;
}

/// Adds the true misses on the rows that a candidate has not seen.
Candidate tested_on(const Rows& rows, Candidate candidate) {
    const auto rest = range(n, candidate.misses.size(), rows.size());
    Matrix points;
    points(i, n) = rows.points(i, rest);
    Vector misses({rows.size()});
    misses(range(n, 0, candidate.misses.size())) = candidate.misses(n);
    misses(rest) = rows.values(rest) - candidate.function(points)(n);
    candidate.misses = std::move(misses);
    return candidate;
}

} // namespace

bool Search::settled(const Rows& rows, const Candidate& candidate) {
    return progress_.interruption() || error_of(candidate, rows) <= std::max(options_.good_enough, 1e-12 * spread_of(rows));
}

/// Returns whether that has ended the search.
bool Search::try_sparse(const Rows& rows) {
    const auto done = [&](const SparseRoute& route) { return route.exact() || settled(rows, route.candidate()); };
    if (sparse_.empty()) {
        // A short search in the values, and one in their logarithms, find most exact fits.
        constexpr std::size_t few_terms = 40;
        sparse_.emplace_back(Frame(rows)).search(rows, few_terms, progress_);
        if (done(sparse_[0])) {
            return true;
        }
        if (has_one_sign(rows)) {
            Frame frame(rows);
            frame.link.bend = frame.link.bend_of_logarithm();
            SparseRoute logarithmic(std::move(frame));
            logarithmic.search(rows, few_terms, progress_);
            if (error_of(logarithmic.candidate(), rows) < KNOB("LOGS", 0.5) * error_of(sparse_[0].candidate(), rows)) {
                sparse_[0] = std::move(logarithmic);
            }
        }
        if (done(sparse_[0]) || sparse_[0].finished()) {
            return done(sparse_[0]);
        }
    }
    for (SparseRoute& route : sparse_) {
        route.search(rows, most_terms, progress_);
    }
    return std::ranges::any_of(sparse_, done);
}

void Search::explore_kernels(const Rows& rows) {
    const Rows few = rows.first(std::max(rows_to_start, 3 * rows.inputs()));
    const auto started = [&](bool logarithm) {
        KernelRoute route(few, logarithm);
        route.learn(few, KNOB("N0", 8), progress_);
        return route;
    };
    KernelRoute route = started(false);
    KernelRoute ridge = route;
    if (has_one_sign(rows)) {
        if (KernelRoute logarithmic = started(true); logarithmic.cost() < route.cost()) {
            route = std::move(logarithmic);
        }
    }
    // A function of one sum would lead the warps astray, so it is looked for first.
    if (rows.inputs() > 1 && KNOB("RF", 1)) {
        ridge.add_ridge(few);
        ridge.learn(few, KNOB("NR", 12), progress_);
        TRACE(1, "ridge first {:.1f} against {:.1f}", ridge.cost(), route.cost());
        if (ridge.cost() < route.cost() - KNOB("RM", 0.5) * real(few.size())) {
            route = std::move(ridge);
        }
    }
    // Each stage goes on from the last, and all are candidates. Returns the error over that of the last.
    const auto stage = [&](std::size_t steps) {
        route.learn(rows, steps, progress_);
        const double before = kernels_.empty() ? 0 : error_of(kernels_.back().candidate(), rows);
        kernels_.push_back(route);
        TRACE(1, "kernel stage {} {:.2e}", route.candidate().route, error_of(route.candidate(), rows));
        return error_of(route.candidate(), rows) / before;
    };
    route.free_degrees();
    stage(KNOB("N1", 8));
    if (settled(rows, route.candidate())) {
        return;
    }
    route.free_link();
    route.free_inputs();
    stage(KNOB("N2", 12));
    for (std::size_t ridges = 0; ridges < std::min<std::size_t>(rows.inputs() - 1, KNOB("Q", 3)) && !settled(rows, route.candidate()); ++ridges) {
        route.add_ridge(rows);
        if (!(stage(KNOB("N3", 12)) < KNOB("RG", 0.75))) {
            break;
        }
    }
}

void Search::continue_kernels(const Rows& rows) {
    for (KernelRoute& route : kernels_) {
        route.learn(rows, rows.size() > rows_learned_ * 3 / 2 ? 6 : KNOB("NC", 3), progress_);
    }
}

std::vector<Candidate> Search::candidates(const Rows& rows) {
    const bool done = try_sparse(rows);
    TRACE(1, "sparse {:.2e}", error_of(sparse_[0].candidate(), rows));
    std::vector<Candidate> found;
    if (!done) {
        const Rows some = rows.first(rows_to_learn);
        const bool exploring = kernels_.empty();
        if (some.size() > rows_learned_) {
            exploring ? explore_kernels(some) : continue_kernels(some);
            rows_learned_ = some.size();
        }
        // Only those that may count go on to more rows.
        std::ranges::transform(kernels_, std::back_inserter(found), &KernelRoute::candidate);
        const std::vector<double> shares = blend_shares(found, judging_weights(some.weights));
        const std::size_t best = std::ranges::max_element(shares) - shares.begin();
        const Frame frame = found[best].function.frame;
        const bool beyond_kernel = rows.size() > rows_to_solve || (frame.coordinates.size() == rows.inputs() && error_of(found[best], some) < 1e-5 * spread_of(some));
        if (beyond_kernel && sparse_.size() == 1 && !progress_.interruption()) {
            sparse_.emplace_back(frame).search(rows, most_terms, progress_);
        }
        if (rows.size() > some.size()) {
            found = {tested_on(rows, progress_.interruption() ? found[best] : kernels_[best].extended(rows.first(rows_to_solve)))};
        }
        std::erase_if(kernels_, [&, place = std::size_t{0}](const KernelRoute& /*route*/) mutable { return shares[place++] == 0; });
    }
    std::ranges::transform(sparse_, std::back_inserter(found), &SparseRoute::candidate);
    return found;
}

Judged Search::distilled(const Rows& rows, const std::vector<Candidate>& candidates) {
    const Vector weights = judging_weights(rows.weights);
    const std::vector<double> shares = blend_shares(candidates, weights);
    Blend blend;
    Vector misses({rows.size()});
    std::string route;
    double finest = 1;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        if (const Candidate& part = candidates[place]; shares[place] > 0) {
            blend.parts.emplace_back(shares[place], &part.function);
            misses(n) += shares[place] * part.misses(n);
            route += (route.empty() ? "" : " + ") + part.route;
            finest = std::min(finest, part.resolved);
        }
    }
    const double error = std::min(weighted_norm(weights, misses), 2 * spread_of(rows));
    const double tolerance = std::max(KNOB("TOL", 0.2) * std::max(finest * error, options_.good_enough), 2e-15 * weighted_norm(weights, rows.values));
    order_ = options_.order.empty() ? input_order(blend, rows, tolerance, engine_) : options_.order;
    TRACE(1, "blend {} error {:.2e} resolved {:.2f}", route, error, finest);
    return {distil(blend, rows, {tolerance, order_, options_.bounds.max_size, progress_.interruption() ? std::min<std::size_t>(options_.bounds.max_rank, 24) : options_.bounds.max_rank}, engine_), error, route};
}

Judged Search::fit(const Rows& rows, const std::optional<Judged>& earlier) {
    // Many rows are taken in stages, so that most of the search runs on few.
    for (std::size_t count = rows_to_explore; count < rows.size() * 3 / 4; count *= 6) {
        if (count > rows_seen_) {
            const Rows some = rows.first(count);
            count <= rows_to_explore ? void(candidates(some)) : void(fit(some));
        }
    }
    rows_seen_ = rows.size();
    const std::vector<Candidate> found = candidates(rows);
    Judged best = distilled(rows, found);
    TRACE(1, "distilled");
    if (std::ranges::any_of(found, [&](const Candidate& own) { return settled(rows, own); }) || std::ranges::any_of(sparse_, &SparseRoute::exact)) {
        return best;
    }
    const Judged blended = best;
    const auto refine = [&](const Judged& start, bool coarsen) {
        std::optional<Judged> refined = low_rank_fit(rows, start, coarsen, best.error, options_.bounds, progress_);
        if (refined && refined->error < (rows.size() > rows_to_solve ? 1 : KNOB("LW", 0.6)) * best.error) {
            best = *refined;
        }
        return refined;
    };
    if (low_rank_) {
        low_rank_ = refine(*low_rank_, false);
    }
    if (!low_rank_is_hopeless_ && !(best.error < 0.1 * blended.error)) {
        low_rank_ = refine(blended, true);
        low_rank_is_hopeless_ = low_rank_ && low_rank_->error > 5 * best.error && rows.size() > rows_to_start && rows.size() <= rows_to_explore;
    }
    if (earlier) {
        refine(*earlier, true);
    }
    low_rank_ = best.error < blended.error ? std::optional(best) : std::nullopt;
    return best;
}

} // namespace eintrain::automatic
