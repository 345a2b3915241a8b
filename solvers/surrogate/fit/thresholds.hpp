// The numbers that the default fit's routes share. Each route has its own in its folder.
#pragma once

#include <cstddef>

namespace eintrain::automatic {

/// Values are of size about 1, so this keeps a divisor from 0 and changes nothing else.
inline constexpr double tiny = 1e-100;

/// A few times the relative error of one rounding.
inline constexpr double rounding = 1e-15;

inline constexpr struct Thresholds {
    std::size_t most_functions = 96; ///< of an input in the train, unless the user says
    std::size_t most_rank = 128;
    double exact = 1e-10;           ///< a relative error that ends the search
    std::size_t first_stage = 600;  ///< rows; most of the search runs on these, since the kernel costs rows³
    std::size_t stage_growth = 6;   ///< so that the stages before the last cost little together
    double last_stage_share = 0.75; ///< a stage with more of the rows would only repeat the last
    std::size_t many_rows = 3000;   ///< beyond these the kernel cannot follow, and leave-one-out is reliable
    double decisive_gain = 0.03;    ///< a route this far ahead of the others goes on alone

    double least_weight = 1e-14;  ///< any less counts no less, and would only strain the kernel
    double tempered_share = 0.2;  ///< of the rows count in a comparison, whatever their weights,
    double tempered_rows = 40;    ///< or this many, which is enough to choose by
    double typical_power = 0.7;   ///< how far the robust error leans on the typical residual
    double effective_slack = 1.5; ///< weights this uneven count as even

    std::size_t most_levels = 48;  ///< functions of an input in a route; more than rows can resolve
    std::size_t outermost = 4;     ///< rows whose gaps tell how far beyond them new points will fall
    double widest_margin = 0.5;    ///< of the half range, since a margin costs degrees
    double copy = 1e-12;           ///< two standardised columns this close differ by rounding
    double straight = 1e-3;        ///< a link with less bend has its pole too far off to keep
    std::size_t law_rows = 2000;   ///< are enough to tell whether the rows follow a law: their deviation is
    double law_tolerance = 0.3;    ///< within this share of the law's
    double least_quantile = 1e-6;  ///< keeps the density of the edge points finite
    double normal_bulk = 4.5;      ///< deviations within which a polynomial is never held
    double far = 100;              ///< times the rows' extent, where holding a polynomial has no purpose
    double untrusted_digits = 2.5; ///< a fit with fewer stays near the range of the values,
    double reach = 0.7;            ///< times that range,
    double reach_per_digit = 0.7;  ///< and each further one lets it leave by this power of 10

    std::size_t most_separate_outputs = 16; ///< more are a field, and share a basis
    std::size_t most_components = 64;       ///< of a field
    std::size_t component_rows = 1000;      ///< are enough to find them
    double component_rounding = 1e-13;      ///< a component this small is rounding,
    double least_spread = 1e-11;            ///< and so is an output that varies less
    double negligible_rest = 0.1;           ///< of the squared error so far, in the components left out
    double noise_share = 0.9;               ///< a component that keeps this much of its variance is noise,
    std::size_t noise_components = 3;       ///< and so many in a row end the field
    double component_accuracy = 0.3;        ///< of the earlier components' error is enough for a later one

    std::size_t fewest_points = 5;    ///< with fewer there is no estimate
    std::size_t held_out_points = 60; ///< fix the scale of the error to about a fifth
    std::size_t most_held_out = 4000; ///< more would add nothing
    std::size_t folds = 8;            ///< a fit on seven eighths is nearly the same fit
    std::size_t field_folds = 6;      ///< a field's fits are dear, so its folds are larger,
    std::size_t most_field_folds = 3; ///< and it runs only so many
    std::size_t most_history = 200;   ///< entries for the report's chart
} thresholds;

} // namespace eintrain::automatic
