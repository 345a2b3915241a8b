// From the routes' candidates to one train.
#pragma once

#include "candidate.hpp"
#include "surrogate.hpp"

namespace eintrain::automatic {

struct SearchOptions {
    Bounds bounds;
    std::uint64_t seed = 0;
    double good_enough = 0;         ///< an error that needs no bettering
    std::vector<std::size_t> order; ///< of the inputs along the train; empty to learn it
};

/// Stacking: shares that are not negative and sum to 1, for the blend whose misses cancel best.
std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Rows& rows);

struct Blended {
    Judged fit;
    std::vector<std::size_t> order; ///< of all the inputs, the idle ones too
};

/// That blend, as a train.
Blended blended(const Rows& rows, const std::vector<Candidate>& candidates, const SearchOptions& options,
                std::mt19937_64& engine);

} // namespace eintrain::automatic
