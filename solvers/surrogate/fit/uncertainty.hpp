// How far off a fit expects to be, and what least squares says of that.
#pragma once

#include "rows.hpp"

#include <eintrain/solvers/sweep/gauss_newton.hpp>

namespace eintrain::automatic {

/// Standard deviations. Held-out rows then say how far to believe them.
struct Uncertainty {
    std::function<Vector(const Matrix& points)> at;
    Vector at_rows; ///< at each of the first rows, if it had not been seen
};

/// Visits the runs of a design at points (input, point), each scaled by its root.
using DesignAt = std::function<void(const Matrix& points, const Vector& roots, const DesignVisitor& visit)>;

struct LeaveOneOut {
    Vector spare; ///< 1 − leverage: a row's residual over its leave-one-out residual
    Uncertainty uncertainty;
};

/// `gram` is the factor of the design's Gram matrix at these points. `noise` is the deviation of a row.
LeaveOneOut leave_one_out(DesignAt design_at, Cholesky gram, const Matrix& points, const Vector& roots,
                          double noise);

} // namespace eintrain::automatic
