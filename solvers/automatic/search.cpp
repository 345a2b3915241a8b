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
    return merit_of(judging_weights(rows.weights), candidate.misses);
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
    return progress_.interruption() || weighted_norm(judging_weights(rows.weights), candidate.misses) <= std::max(options_.good_enough, 1e-10 * spread_of(rows));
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
    if (route.candidate().resolved > KNOB("KR", 0.5) && error_of(route.candidate(), rows) > KNOB("KE", 0.02) * spread_of(rows)) {
        KernelRoute noisy = route;
        noisy.assume_noise();
        noisy.learn(rows, 6, progress_);
        TRACE(1, "noisy {:.1f} against {:.1f}, resolved {:.2f} {:.2f}", noisy.cost(), route.cost(), noisy.candidate().resolved, route.candidate().resolved);
        if (noisy.cost() < route.cost()) {
            kernels_.back() = route = std::move(noisy);
        }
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
        const Frame frame = kernels_[best].frame_without_idle_inputs();
        const bool has_ridges = frame.coordinates.size() > rows.inputs();
        const auto idle = static_cast<std::size_t>(std::ranges::count(frame.coordinates, 1, &Coordinate::most));
        // The sparse route gets further in that frame where the kernel is short of rows or digits, or has cleared the way.
        const bool promising = rows.size() > rows_to_solve || (!has_ridges && (error_of(found[best], some) < 1e-5 * spread_of(some) || idle > 10 + rows.inputs() / 2));
        if (promising && sparse_.size() == 1 && !progress_.interruption()) {
            sparse_.emplace_back(frame).search(rows, most_terms, progress_);
        }
        if (rows.size() > some.size()) {
            found = {tested_on(rows, progress_.interruption() ? found[best] : kernels_[best].extended(rows.first(rows_to_solve)))};
        }
        std::vector<KernelRoute> kept;
        for (std::size_t place = 0; place < kernels_.size(); ++place) {
            const bool last_without_ridges = frame.coordinates.size() > rows.inputs() + 1 && place == 1;
            if (shares[place] > 0 || last_without_ridges) {
                kept.push_back(std::move(kernels_[place]));
            }
        }
        kernels_ = std::move(kept);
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
    const double tolerance = std::max(KNOB("TOL", 0.2) * std::max(finest * std::min(error, KNOB("TM2", 3) * merit_of(weights, misses)), options_.good_enough), 2e-15 * weighted_norm(weights, rows.values));
    order_ = options_.order.empty() ? input_order(blend, rows, tolerance, engine_) : options_.order;
    TRACE(1, "blend {} error {:.2e} resolved {:.2f}", route, error, finest);
    const std::size_t max_rank = std::min(options_.bounds.max_rank, progress_.interruption() ? 24 : unlimited);
    Judged result{distil(blend, rows, {tolerance, order_, options_.bounds.max_size, max_rank}, engine_), error, merit_of(weights, misses), route};

    const Rows some = rows.first(rows_to_learn);
    const double lost = norm(n, sqrt(judging_weights(some.weights)(n)) * (result.surrogate(rows.laws, some.points)(n) - blend(some.points)(n)));
    const double growth = std::hypot(1, lost / (error + tolerance));
    result.error *= growth;
    result.merit *= growth;
    // Where the rows leave a region empty, ridges may be too wild there for a train of modest rank.
    std::vector<Candidate> simpler = candidates;
    const auto coordinates = [](const Candidate& own) { return own.function.frame.coordinates.size(); };
    const std::size_t most = coordinates(candidates[std::ranges::max_element(shares) - shares.begin()]);
    std::erase_if(simpler, [&](const Candidate& own) { return coordinates(own) >= most; });
    if (growth > 1.2 && !simpler.empty() && !progress_.interruption() &&
        std::ranges::any_of(simpler, [&](const Candidate& own) { return error_of(own, rows) < result.merit; })) {
        if (Judged other = distilled(rows, simpler); other.merit < result.merit) {
            return other;
        }
    }

    // The train is as uncertain as the blend, and differs from it too.
    const auto with_difference = [parts = std::make_shared<const std::vector<Candidate>>(candidates), shares, train = result.surrogate,
                                  laws = rows.laws](const Matrix& points, const auto& deviations_of) {
        Vector difference = train(laws, points);
        Vector deviations(difference.shape());
        for (std::size_t place = 0; place < shares.size(); ++place) {
            if (shares[place] > 0) {
                difference(n) -= shares[place] * (*parts)[place].function(points)(n);
                deviations(n) += shares[place] * deviations_of((*parts)[place].uncertainty)(range(n, 0, deviations.size()));
            }
        }
        deviations(n) = sqrt(deviations(n) * deviations(n) + difference(n) * difference(n));
        return deviations;
    };
    result.uncertainty = {[with_difference](const Matrix& points) { return with_difference(points, [&](const Uncertainty& own) { return own.at(points); }); },
                          with_difference(some.points, [](const Uncertainty& own) { return own.at_rows; })};
    return result;
}

Judged Search::fit(const Rows& rows, const std::optional<Judged>& earlier) {
    // Many rows are taken in stages, so that most of the search runs on few.
    for (std::size_t count = rows_to_explore; count < rows.size() * 3 / 4; count *= 6) {
 low_rank_is_hopeless_ = false;
        if (count > rows_seen_) {
            const Rows some = rows.first(count);
            count <= rows_to_explore ? void(candidates(some)) : void(fit(some));
        }
    }
    const bool many_more = 2 * rows.size() > 3 * std::exchange(rows_seen_, rows.size());
    const auto refined = [&](const Judged& start, bool coarsen, double rival) {
        return low_rank_fit(rows, start, coarsen, rival, options_.bounds, progress_);
    };
    if (low_rank_) {
        low_rank_ = refined(*low_rank_, false, blended_merit_);
    }
    if (low_rank_ && low_rank_->merit < 0.03 * blended_merit_) { // the other routes are too far behind
        return *low_rank_;
    }
    const std::vector<Candidate> found = candidates(rows);
    Judged blended = distilled(rows, found);
    blended_merit_ = blended.merit;
    TRACE(1, "distilled");
    if (std::ranges::any_of(found, [&](const Candidate& own) { return settled(rows, own); }) || std::ranges::any_of(sparse_, &SparseRoute::exact)) {
        return blended;
    }
    const auto keep_better = [this](std::optional<Judged> other) {
        if (other && (!low_rank_ || other->merit < low_rank_->merit)) {
            low_rank_ = std::move(other);
        }
    };
    if (!low_rank_is_hopeless_ && (!low_rank_ || many_more)) {
        keep_better(refined(blended, true, blended.error));
        low_rank_is_hopeless_ = low_rank_ && low_rank_->merit > 4 * blended.merit && rows.size() <= rows_to_explore;
    }
    if (earlier) {
        keep_better(refined(*earlier, true, blended.error));
    }
    // On few rows, its leave-one-out errors are the more hopeful ones.
    if (low_rank_ && low_rank_->merit < (rows.size() > rows_to_solve ? 1 : KNOB("LW", 0.6)) * blended.merit) {
        return *low_rank_;
    }
    low_rank_.reset();
    return blended;
}

} // namespace eintrain::automatic
