// The default fit on given rows: it tries the routes, blends the best, and makes a train of them.
#pragma once

#include "blend.hpp"
#include "routes/kernel/kernel_route.hpp"
#include "routes/sparse/sparse_route.hpp"

namespace eintrain::automatic {

class Search {
public:
    Search(SearchOptions options, Progress& progress)
        : options_(std::move(options)), progress_(progress), engine_(options_.seed) {}

    /// A later call, whose rows begin with those of the last one, goes on from what that one found.
    /// `earlier` is one more start for the low-rank route.
    Judged fit(const Rows& rows, const std::optional<Judged>& earlier = {});

    /// Later fits keep the order of the inputs that the last one had, which this returns.
    const std::vector<std::size_t>& keep_order() { return options_.order = order_; }

private:
    std::vector<Candidate> candidates(const Rows& rows);
    bool try_sparse(const Rows& rows);
    void explore_kernels(const Rows& rows);
    void continue_kernels(const Rows& rows);
    bool settled(const Rows& rows, const Candidate& candidate);

    SearchOptions options_;
    Progress& progress_;
    std::mt19937_64 engine_;
    std::vector<std::size_t> order_;
    std::size_t rows_seen_ = 0;
    std::size_t rows_learned_ = 0;
    std::vector<SparseRoute> sparse_;
    std::vector<KernelRoute> kernels_;
    std::optional<Judged> low_rank_;
    double blended_merit_ = 0; ///< of the last blend
    bool low_rank_is_hopeless_ = false;
};

} // namespace eintrain::automatic
