// From the routes' candidates to one train.
#pragma once

#include "low_rank.hpp"

namespace eintrain::automatic {

struct SearchOptions {
    Bounds bounds;
    std::uint64_t seed = 0;
    double good_enough = 0;         ///< an error that needs no bettering
    std::vector<std::size_t> order; ///< of the inputs along the train; empty to learn it
};

/// The size of a candidate's misses; see `merit_of`.
double error_of(const Candidate& candidate, const Rows& rows);

/// Stacking: shares that are not negative and sum to 1, for the blend whose misses cancel best.
std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Vector& weights);

struct Blended {
    Judged fit;
    std::vector<std::size_t> order; ///< of all the inputs, the idle ones too
};

/// That blend, as a train.
Blended blended(const Rows& rows, const std::vector<Candidate>& candidates, const SearchOptions& options,
                std::mt19937_64& engine);

} // namespace eintrain::automatic
