// Gauss-Newton steps on the tangent space of a train, under its prior.
// Near the limit of what the rows can tell, it converges in tens of steps where ALS takes thousands.
#pragma once

#include "tangent_space.hpp"

#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain::automatic {

/// A stepper for `run`. Its validation error is that of generalised cross-validation.
class TangentFit {
public:
    /// `error` is about that of the start. Dictionaries grow as far as `max_size`.
    TangentFit(const Rows& rows, Surrogate start, double error, std::size_t max_size);

    bool step();
    const TensorTrain& train() const { return fit_.train; }
    Score score() const { return score_; }

    /// The train, judged by its errors on each row if that had not been seen.
    Judged judged() const;

    /// See `TangentSpace::widened`.
    TensorTrain widened(std::size_t max_rank) const;

private:
    struct Normal;

    TangentSpace tangent() const { return {rows_, fit_, noise_, max_size_}; }
    Normal normal_equations(const TangentSpace& space) const;
    Vector residual_of(const TensorTrain& train) const;

    const Rows& rows_;
    Surrogate fit_;
    std::size_t max_size_;
    Vector roots_;    ///< of the weights, whose mean is 1
    Vector residual_; ///< times the roots
    double noise_;    ///< the variance of a row
    double damping_ = 0;
    Score score_;
};

} // namespace eintrain::automatic
