// The numbers of the low-rank route.
#pragma once

#include <cstddef>

namespace eintrain::automatic::low_rank {

inline constexpr struct Thresholds {
    std::size_t most_unknowns = 1500;    ///< at the start, and twice that later; a step costs their square
    double unknowns_per_row = 0.7;       ///< at the start, so that the rows can correct them
    double coarsening = 1.5;             ///< of the tolerance, until the start is that small
    double degree_share = 0.3;           ///< of a start's tolerance goes to the degrees
    double start_rounding = 0.9;         ///< of the norm may go in the rounding of a start, at most,
    double narrow_rounding = 0.3;        ///< and this in a narrowing
    std::size_t most_fresh_rows = 30000; ///< beyond these, a train that leads is only refined
    std::size_t most_rounds = 20;        ///< of refining and widening,
    std::size_t stale_rounds = 2; ///< or so many without a gain; one behind the other routes counts twice
    std::size_t most_steps = 40;  ///< in a round; Gauss-Newton needs few, or fails
    std::size_t patience = 3;
    double step_gain = 0.1; ///< that counts; on few rows, less is chance
    double round_gain = 0.15;
    std::size_t precise_rows = 6000; ///< tell much smaller gains from chance:
    double precise_step_gain = 0.01;
    double precise_round_gain = 0.005;
    double exact = 1e-14;   ///< a relative error that is rounding
    double crowded = 2.5;   ///< leave-one-out over generalised cross-validation, where unknowns are too many
    double narrowing = 0.8; ///< of the entries; a narrower train must save the rest
    double widening_share = 0.3; ///< of the best bond's gain makes another bond grow too
    double poor = 0.03; ///< a relative error at which the train is a poor start, and rank 1 is tried,
    std::size_t product_rows = 1000; ///< first on so many rows,
    double product_lag = 1.5;        ///< and on all if it is at most this far behind
    double few_rows_handicap =
        0.6;             ///< on few rows, this route's leave-one-out errors are the more hopeful ones
    double hopeless = 4; ///< times the others' error; a few more rows would not change that

    double hoped_decay = 0.02; ///< a degree that is still 0 gets this share of the variance of those below,
    double hoped_noise = 30;   ///< but at most so many times the noise in an entry
    double fibre_floor = 0.01; ///< of an even share, so that a fibre that is 0 can grow
    double held = 0.02;        ///< of the noise in an entry; one of less variance is no unknown
    double negligible_degree = 0.1; ///< of an entry's standard error
    double negligible_rank = 0.3;
    double most_rounding = 0.01; ///< relative, in one step
    double least_spare = 0.02;   ///< of the rows count as spare in any case,
    double few_spare = 0.08;     ///< and with fewer than these the residual says nothing of the noise
    double fastest_fall = 0.01;  ///< of the noise in one step, so that the prior lets go gradually
} thresholds;

} // namespace eintrain::automatic::low_rank
