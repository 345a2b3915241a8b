// Stepwise regression on a Gram matrix: which columns are worth their penalty.
#pragma once

#include "../../rows.hpp"
#include "thresholds.hpp"

namespace eintrain::automatic::sparse {

/// The first `active` columns are in use, and their residual is known. The others are offered.
struct StepwiseProblem {
    Matrix gram;
    std::size_t active = 0;
    Vector coefficients; ///< of the active columns
    Vector correlations; ///< of the offered ones with the residual
    double squares = 0;  ///< of the residual
    double floor = 0;    ///< of the squares, from rounding
    std::size_t rows = 0;

    /// What each column must add to the log-likelihood.
    std::vector<double> penalties;
};

/// Adds at most `most` columns, the best first, and then drops those that are no longer worth their penalty.
/// Returns the columns to use, in order.
std::vector<std::size_t> stepwise(const StepwiseProblem& problem, std::size_t most);

/// The rows and columns of a matrix that are listed.
Matrix principal(const Matrix& matrix, const std::vector<std::size_t>& kept);

} // namespace eintrain::automatic::sparse
