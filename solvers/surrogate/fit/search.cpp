#include "search.hpp"
#include "routes/low_rank/low_rank.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

// The kernel route costs rows³, so it looks at more of them the less it has to learn.
constexpr std::size_t rows_to_start = 150;
constexpr std::size_t rows_to_explore = 600;
constexpr std::size_t rows_to_learn = 1200;
constexpr std::size_t rows_to_solve = 3000;
constexpr std::size_t most_terms = 1500;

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
    misses(rest) = rows.values(rest) - (*candidate.function)(points)(n);
    candidate.misses = std::move(misses);
    return candidate;
}

} // namespace

bool Search::settled(const Rows& rows, const Candidate& candidate) {
    return progress_.interruption() ||
           rows.rms(candidate.misses) <= std::max(options_.good_enough, 1e-10 * rows.spread());
}

/// Returns whether that has ended the search.
bool Search::try_sparse(const Rows& rows) {
    const auto done = [&](const SparseRoute& route) {
        return route.exact() || settled(rows, route.candidate());
    };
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
            if (rows.merit(logarithmic.candidate().misses) <
                0.5 * rows.merit(sparse_[0].candidate().misses)) {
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
        KernelRoute route(rows, logarithm);
        route.learn(few, 8, progress_);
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
    if (rows.inputs() > 1) {
        ridge.add_ridge(few);
        ridge.learn(few, 12, progress_);
        const auto ridge_wins = [&] { return ridge.cost() < route.cost() - 0.5 * real(few.size()); };
        if (ridge_wins()) { // unless a link is all it takes, which extrapolates better
            route.free_link();
            route.learn(few, 20, progress_);
        }
        if (ridge_wins()) {
            route = std::move(ridge);
        }
    }
    // Each stage goes on from the last, and all are candidates. Returns the error over that of the last.
    const auto stage = [&](std::size_t steps) {
        route.learn(rows, steps, progress_);
        const double before = kernels_.empty() ? 0 : rows.merit(kernels_.back().candidate().misses);
        kernels_.push_back(route);
        return rows.merit(route.candidate().misses) / before;
    };
    route.free_degrees();
    stage(8);
    if (settled(rows, route.candidate())) {
        return;
    }
    if (route.candidate().resolved > 0.5 && rows.merit(route.candidate().misses) > 0.02 * rows.spread()) {
        KernelRoute noisy = route;
        noisy.assume_noise();
        noisy.learn(rows, 6, progress_);
        if (noisy.cost() < route.cost()) {
            kernels_.back() = route = std::move(noisy);
        }
    }
    route.free_link();
    route.free_inputs();
    stage(12);
    for (std::size_t ridges = 0;
         ridges < std::min<std::size_t>(rows.inputs() - 1, 3) && !settled(rows, route.candidate());
         ++ridges) {
        route.add_ridge(rows);
        if (!(stage(12) < 0.75)) {
            break;
        }
    }
}

void Search::continue_kernels(const Rows& rows) {
    for (KernelRoute& route : kernels_) {
        route.learn(rows, rows.size() > rows_learned_ * 3 / 2 ? 6 : 3, progress_);
    }
}

std::vector<Candidate> Search::candidates(const Rows& rows) {
    const bool done = try_sparse(rows);
    std::vector<Candidate> found;
    if (!done) {
        const Rows some = rows.first(rows_to_learn);
        if (some.size() > rows_learned_) {
            kernels_.empty() ? explore_kernels(some) : continue_kernels(some);
            rows_learned_ = some.size();
        }

        std::ranges::transform(kernels_, std::back_inserter(found), &KernelRoute::candidate);
        const std::vector<double> shares = blend_shares(found, some);
        const std::size_t best = std::ranges::max_element(shares) - shares.begin();
        const Frame frame = kernels_[best].frame_without_idle_inputs();
        const bool has_ridges = frame.coordinates.size() > rows.inputs();
        const auto idle =
            static_cast<std::size_t>(std::ranges::count(frame.coordinates, true, &Coordinate::idle));
        // The sparse route gains by that frame if the kernel lacks rows or digits, or found idle inputs.
        const bool precise = some.merit(found[best].misses) < 1e-5 * some.spread();
        const bool promising =
            rows.size() > rows_to_solve || (!has_ridges && (precise || idle > 10 + rows.inputs() / 2));
        if (promising && sparse_.size() == 1 && !progress_.interruption()) {
            sparse_.emplace_back(frame).search(rows, most_terms, progress_);
        }
        if (rows.size() > some.size()) {
            found = {tested_on(rows, progress_.interruption()
                                         ? found[best]
                                         : kernels_[best].extended(rows.first(rows_to_solve)))};
        }
        std::vector<KernelRoute> kept; // for more rows
        for (std::size_t place = 0; place < kernels_.size(); ++place) {
            // Several ridges may not distil, so the stage before them stays too.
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

Judged Search::fit(const Rows& rows, const std::optional<Judged>& earlier) {
    // Many rows are taken in stages, so that most of the search runs on few.
    for (std::size_t count = rows_to_explore; count < rows.size() * 3 / 4; count *= 6) {
        low_rank_is_hopeless_ = false;
        if (count > rows_seen_ && !(rows_seen_ > 0 && progress_.interruption())) {
            const Rows some = rows.first(count);
            if (count <= rows_to_explore) {
                candidates(some);
            } else {
                fit(some);
            }
            rows_seen_ = count;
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
    SearchOptions options = options_;
    options.bounds.max_rank = std::min(options.bounds.max_rank, progress_.interruption() ? 24 : unlimited);
    auto [blend, order] = blended(rows, found, options, engine_);
    order_ = std::move(order);
    blended_merit_ = blend.merit;
    if (std::ranges::any_of(found, [&](const Candidate& own) { return settled(rows, own); }) ||
        std::ranges::any_of(sparse_, &SparseRoute::exact)) {
        return blend;
    }
    const auto keep_better = [this](std::optional<Judged> other) {
        if (other && (!low_rank_ || other->merit < low_rank_->merit)) {
            low_rank_ = std::move(other);
        }
    };
    if (!low_rank_is_hopeless_ && (!low_rank_ || (many_more && rows.size() <= 10 * rows_to_solve))) {
        keep_better(refined(blend, true, blend.error));
        // A product with heavy tails defeats the other routes, and their train is then a poor start.
        if (blend.error > 0.03 * rows.spread() && rows.size() <= 6 * rows_to_explore) {
            keep_better(product_fit(rows, blend, order_, options_.bounds, progress_));
        }
        low_rank_is_hopeless_ =
            low_rank_ && low_rank_->merit > 4 * blend.merit && rows.size() <= rows_to_explore;
    }
    if (earlier) {
        keep_better(refined(*earlier, true, blend.error));
    }
    // On few rows, or few heavy ones, its leave-one-out errors are the more hopeful ones.
    if (low_rank_ &&
        low_rank_->merit < (rows.size() > rows_to_solve ? 1 : 0.6 * rows.evenness()) * blend.merit) {
        return *low_rank_;
    }
    low_rank_.reset();
    return blend;
}

} // namespace eintrain::automatic
