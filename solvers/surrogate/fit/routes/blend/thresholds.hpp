// The numbers of the blend and its distillation.
#pragma once

#include <cstddef>

namespace eintrain::automatic::blend {

inline constexpr struct Thresholds {
    double least_share = 0.12; ///< below this, a part is not worth its time
    double prior_rows = 10;   ///< the residuals are only a sample, so the shares are drawn towards equal ones
    double ridge = 1e-9;      ///< keeps equal candidates apart
    double accuracy = 0.2;    ///< a fifth of the function's own error adds 2% to it
    double heaviest_tail = 3; ///< times the robust error; a larger error lies at a few rows, and is no guide
    std::size_t hurried_rank = 24;   ///< after the time limit, a sweep must take about a second
    std::size_t check_points = 1000; ///< tell a train's distance from the blend to a few percent

    std::size_t probe_rows = 2000;    ///< are enough to draw from
    std::size_t lines = 32;           ///< through which an input's degree is found,
    std::size_t first_size = 12;      ///< trying this many functions first,
    std::size_t spare_size = 3;       ///< of which the last few must be negligible
    double degree_share = 0.2;        ///< of the tolerance goes to the degrees,
    double rank_share = 0.5;          ///< and this to the SVDs, and to the last rounding
    std::size_t spare_pivots = 4;     ///< beyond twice the rank, so that rank 1 is well conditioned too
    double shortest_pivot = 0.01;     ///< a pivot's row is not scaled up from less
    double tails_per_rank = 2.5;      ///< at first, so that an SVD of random columns finds the span,
    std::size_t spare_tails = 24;     ///< and so many more
    double most_work = 2e9;           ///< rank² · functions · work for a value: some seconds
    double overhead = 500;            ///< of a value on a grid, in multiplications
    std::size_t affordable_rank = 16; ///< whatever that costs
    int attempts = 4;                 ///< back and forth, from the third on with half the tolerance,
    std::size_t size_growth = 6;      ///< and one more function for so many,
    double least_gain = 0.7;          ///< while the distance shrinks to this share
    double hopeless = 8;              ///< times the tolerance, at the largest rank

    std::size_t most_to_order = 60; ///< inputs, since their pairs are probed
    int order_probes = 4;           ///< of each pair, so that no interaction vanishes by chance
    double least_tie = 1e-6;        ///< keeps the graph connected
} thresholds;

} // namespace eintrain::automatic::blend
