// The numbers of the sparse route. Penalties and gains are in units of log-likelihood.
#pragma once

#include <cstddef>

namespace eintrain::automatic::sparse {

inline constexpr struct Thresholds {
    std::size_t few_terms = 40;    ///< a search this short finds most exact fits
    std::size_t most_terms = 1500; ///< a round costs their square
    double terms_per_row = 0.75;   ///< at most, so that the residual still tells the noise
    std::size_t proving_rows = 20; ///< beyond the terms, or an eighth of the rows, show that a fit is exact
    std::size_t most_quadratic = 1200; ///< terms for which all of total degree 2 are tried together,
    std::size_t most_cubic = 130;      ///< and of total degree 3
    std::size_t most_rounds = 60;
    std::size_t stale_rounds = 4; ///< without a gain end the search
    double least_gain = 0.01;     ///< in the expected error
    double slow_gain = 0.03;      ///< below which distant terms are tried too
    double discount = 0.7;        ///< of the penalties after a stale round, for terms that pay only together;
    double recovery = 0.85;       ///< a gain undoes about half of one
    std::size_t least_batch = 3;  ///< terms that a round may add
    std::size_t least_offer = 24; ///< terms offered in a round; each costs a row of the Gram matrix
    std::size_t spare_offer = 100;  ///< beyond four for each that can be taken
    std::size_t early_terms = 20;   ///< while there are fewer, a factor may enter at once at
    std::size_t early_degree = 6;   ///< this degree
    std::size_t distant_degree = 4; ///< of the stems of distant terms, as far as
    double distant_work = 1e8;      ///< stems · rows · inputs and
    std::size_t most_stems = 30000; ///< the memory allow

    double precise = 1e-5;         ///< a kernel with this relative error may be limited by its rounding
    double pruning_slack = 4;      ///< times the rounding error is still exact
    double independent = 1e-9;     ///< a column with less of its square outside the others is rounding
    double least_pivot = 1e-11;    ///< of a Gram matrix whose corrections still converge
    double steepest_fall = 1e-12;  ///< of the squares that elimination can tell
    double hysteresis = 0.9;       ///< of its penalty keeps a term in, so that none goes in and out
    double imagined_terms = 4;     ///< the weight of the prior against the active terms' counts
    double factors_per_term = 1.2; ///< in that prior,
    double degree_decay = 2.5;     ///< in which degree j has a chance of j to minus this power
    double neighbour_share = 0.1;  ///< of the two degrees below counts for a degree
    double shortlist_share = 0.4;  ///< of the penalty, since a column's match understates its gain
    double sure_gain = 4;          ///< times its penalty; a term that gains less may be there by chance
    double chance_weight = 1.2;    ///< makes the error on new rows match that of chosen noise
    double most_optimism = 14;     ///< as a logarithm
    int optimism_rounds = 8;       ///< of its fixed-point iteration, from above
} thresholds;

} // namespace eintrain::automatic::sparse
