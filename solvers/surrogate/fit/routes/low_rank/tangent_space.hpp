// The tangent space of a train, with a prior on its unknowns that the train's own entries suggest.
#pragma once

#include "../../surrogate.hpp"

namespace eintrain::automatic {

struct TangentSpace {
    /// Each dictionary gets two more functions, up to `max_size`. `noise` is the variance of a row.
    TangentSpace(const Rows& rows, const Surrogate& fit, double noise, std::size_t max_size);

    /// The Jacobian, as a `DesignAt`.
    void in_runs(const Matrix& points, const Vector& roots, const RunWork& work) const;

    /// The train after a step in the unknowns, without the ranks and degrees that the rows cannot resolve.
    TensorTrain moved(const Vector& step, double length) const;

    /// The train with one more direction at the bonds where a residual gains most from one.
    TensorTrain widened(const Rows& rows, const Vector& roots, const Vector& residual,
                        std::size_t max_rank) const;

    /// A site in the gauge of the singular vectors.
    struct Site {
        Tensor<double, 3> left; ///< the left-orthogonal core
        Tensor<double, 3> centre;
        Tensor<double, 3> right;       ///< the right-orthogonal core
        Tensor<double, 3> variances;   ///< of the centre's entries, by the prior
        std::vector<std::size_t> free; ///< the entries that are unknowns
    };

    std::vector<std::size_t> inputs;
    double resolution; ///< the variance that the rows leave an entry
    std::vector<Site> sites;
    std::vector<Dictionary> dictionaries;
    Vector entries;    ///< the unknowns' present values
    Vector precisions; ///< of their prior, times the noise

private:
    /// For each site: its functions (function, point), and the train to its right (bond, point).
    struct Stacks {
        std::vector<Matrix> functions;
        std::vector<Matrix> rights;
    };
    Stacks stacks_at(const Matrix& points, std::size_t first, std::size_t count) const;
};

} // namespace eintrain::automatic
