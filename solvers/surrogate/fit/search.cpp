#include "search.hpp"

namespace eintrain::automatic {

Search::Search(SearchOptions options, Progress& progress)
    : options_(std::move(options)), progress_(progress),
      routes_{sparse_route(), kernel_route(), warped_sparse_route(), blend_route(options_.seed),
              low_rank_route()} {}

TrainFit Search::fit(const Rows& rows, const std::optional<TrainFit>& earlier) {
    // Many rows are taken in stages, so that most of the search runs on few.
    for (std::size_t count = thresholds.first_stage;
         real(count) < thresholds.last_stage_share * real(rows.size()); count *= thresholds.stage_growth) {
        if (count > rows_seen_ && !(rows_seen_ > 0 && progress_.interruption())) {
            stage(rows.first(count), {options_, progress_, count > thresholds.first_stage});
        }
    }
    return stage(rows, {options_, progress_, true, earlier}).value();
}

std::optional<TrainFit> Search::stage(const Rows& rows, Findings found) {
    rows_seen_ = rows.size();
    if (Findings alone = found; leader_ != nullptr) {
        (*leader_)(rows, alone);
        if (alone.train && alone.train->robust_error < thresholds.decisive_gain * rival_error_) {
            return alone.train;
        }
    }
    leader_ = nullptr;
    for (Route& route : routes_) {
        const double before = found.train ? found.train->robust_error : 0;
        route(rows, found);
        if (found.train && found.train->robust_error < before) {
            leader_ = &route;
            rival_error_ = before;
        }
    }
    order_ = found.order;
    return found.train;
}

} // namespace eintrain::automatic
