// The default fit on given rows: its routes, one after the other.
#pragma once

#include "routes/route.hpp"

namespace eintrain::automatic {

class Search {
public:
    Search(SearchOptions options, Progress& progress);

    /// A later call, whose rows begin with those of the last one, goes on from what that one found.
    TrainFit fit(const Rows& rows, const std::optional<TrainFit>& earlier = {});

    /// Later fits keep the order of the inputs that the last one had, which this returns.
    const std::vector<std::size_t>& keep_order() { return options_.order = order_; }

private:
    std::optional<TrainFit> stage(const Rows& rows, Findings found);

    SearchOptions options_;
    Progress& progress_;
    std::vector<Route> routes_;
    std::vector<std::size_t> order_;
    std::size_t rows_seen_ = 0;
    Route* leader_ = nullptr; ///< the route that last bettered the train of the others,
    double rival_error_ = 0;  ///< whose error this was
};

} // namespace eintrain::automatic
