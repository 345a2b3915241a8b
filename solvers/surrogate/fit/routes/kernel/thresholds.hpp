// The numbers of the kernel route, whose time grows with rows³. Costs are in units of log-likelihood.
#pragma once

#include <cstddef>

namespace eintrain::automatic::kernel {

/// A normal prior on a hyperparameter.
struct Prior {
    double mean;
    double deviation;
};

inline constexpr struct Thresholds {
    std::size_t rows_to_start = 150; ///< choose between the values, their logarithms and a ridge,
    std::size_t start_rows_per_input = 3;
    std::size_t rows_to_learn = 1200; ///< the hyperparameters; more hardly move them
    std::size_t first_steps = 8;      ///< of Newton's method, on the first few hyperparameters,
    std::size_t steps = 12;           ///< after more have been freed,
    std::size_t link_steps = 20;      ///< for a link that must beat a ridge,
    std::size_t later_steps = 3;      ///< and on a few more rows; twice that on many more
    double ridge_lead = 0.5;          ///< in the cost of a row, for a ridge to come before the warps
    std::size_t most_ridges = 3;      ///< more would not distil
    double ridge_gain = 0.75;         ///< of the error; a ridge that leaves more is the last

    // Priors on logarithms of variances are wide where functions differ by orders of magnitude.
    double linear_share =
        2.1; ///< the linear terms start with about half the variance of the constant, together
    double scale_deviation = 4;
    double level_deviation = 6;
    Prior factorial{0.5, 0.5}; ///< between a pole nearby and an entire function
    Prior main_effect{-1, 4};
    Prior constant{0, 8};
    Prior noise{-8, 20};
    double first_noise = -11;  ///< from more, high degrees would vanish before they are needed
    Prior weighting{0.5, 0.5}; ///< between importance weights and inverse variances
    double input_scales = 1.5; ///< the widths of families, which are then learned
    double single_degrees = 0.4;
    std::size_t most_single_degree = 8; ///< higher ones follow the trend
    double input_bends = 0.3;
    std::size_t levels_to_bend = 8; ///< with fewer, a warp gains nothing over a degree
    double link_bend = 1.5;
    double student_freedom = 3; ///< heavy tails let a few members of a family stand out

    double ridge_spread = 0.4;        ///< of the sum under its tanh, which so starts nearly linear
    std::size_t ridge_size = 6;       ///< functions at first,
    std::size_t most_ridge_size = 32; ///< and at most
    Prior ridge_decay{-1.5, 2};
    double most_input_bend = 3.2;  ///< keeps a pole a little way off the range,
    double most_link_bend = 3;     ///< where the likelihood has one too
    double beyond_logarithm = 0.5; ///< the link may bend so much more than a logarithm
    double most_link_power = 4;
    double nudge = 1e-4; ///< for differences in a warp

    double resolution = 0.03;      ///< of the variance that the rows leave; functions of less are left out
    double fine_resolution = 0.01; ///< of that, for a solve on more rows
    double variance_stride = 4; ///< the longest step that a quadratic model is trusted for, in a log variance
    double damping = 0.3;   ///< the information understates the curvature where a variance has no effect yet
    int step_attempts = 5;  ///< each with a third of the trust
    double good_step = 0.4; ///< of the predicted gain doubles the trust
    double calm = 0.5;      ///< a gain below this, and
    double calm_per_row = 0.002; ///< this for each row, ends the steps
    double jitter = 1e-12;       ///< of a diagonal, against its rounding
    double least_spare = 1e-3;   ///< of a row's precision is left by the hyperparameters
} thresholds;

} // namespace eintrain::automatic::kernel
