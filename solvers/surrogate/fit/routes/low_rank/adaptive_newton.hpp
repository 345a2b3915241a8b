// Gauss-Newton steps under a prior that the train's own entries suggest, with degrees that adapt.
#pragma once

#include "../route.hpp"
#include "thresholds.hpp"

namespace eintrain::automatic::low_rank {

/// A stepper for `run`. Its validation error is that of generalised cross-validation.
class AdaptiveNewton {
public:
    /// `error` is about that of the start. Dictionaries grow as far as `max_size`.
    AdaptiveNewton(const Rows& rows, StandardTrain start, double error, std::size_t max_size)
        : rows_(rows), fit_(std::move(start)), max_size_(max_size), noise_(error * error) {}

    bool step();
    const TensorTrain& train() const { return fit_.train; }
    Score score() const { return score_; }

    /// The train with its leave-one-out errors.
    TrainFit conclude() const;

    /// The train with one more direction at the bonds where the residual gains most from one.
    TensorTrain widened(std::size_t max_rank) const;

private:
    /// The train with two more functions in each mode, which are 0.
    StandardTrain padded() const;
    CentrePenalties prior() const;
    Vector residuals() const;

    const Rows& rows_;
    StandardTrain fit_;
    std::size_t max_size_;
    double noise_; ///< the variance of a row
    double damping_ = 0;
    Score score_;
};

} // namespace eintrain::automatic::low_rank
