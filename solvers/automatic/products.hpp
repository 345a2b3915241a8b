// What the kernel route and the sparse route find: a sum of products of polynomials, in a frame.
#pragma once

#include "frame.hpp"

namespace eintrain::automatic {

/// All combinations of a head, a node and a tail. Heads give the inputs that are `before`, the nodes give
/// `input`, and tails give the others.
struct Grid {
    Matrix heads; ///< (input, head)
    Vector nodes;
    Matrix tails;
    std::size_t input = 0;
    std::vector<bool> before;
};

/// polynomial = Σ coefficients(t) Π over the coordinates c of Σ factors[c](e, t) φ(e; coordinate c)
struct Products {
    Frame frame;
    std::vector<Matrix> factors; ///< empty where a coordinate has no effect
    Vector coefficients;
    double error = 1; ///< about that of the polynomial

    /// The values at points (input, point).
    Vector operator()(const Matrix& points) const;

    Vector polynomial(const Matrix& points) const;

    /// The values (head, node, tail), at a small part of their cost as points.
    Tensor<double, 3> operator()(const Grid& grid) const;

private:
    Matrix functions(std::size_t coordinate, const VectorView& values) const;
    Matrix side(const Matrix& points, const std::vector<bool>& inputs) const;
};

/// How far off a fit expects to be, as a standard deviation. Held-out rows then say how far to believe it.
struct Uncertainty {
    std::function<Vector(const Matrix& points)> at;
    Vector at_rows; ///< at each of the first rows, if it had not been seen
};

/// A route's result, with the errors that it would make on each row if it had not seen it.
struct Candidate {
    std::string route;
    Products function;
    Vector misses;
    Uncertainty uncertainty;
    double resolved = 1; ///< about the share of the misses that is the function's own error, and not noise
};

/// A weighted mean of functions.
struct Blend {
    std::vector<std::pair<double, const Products*>> parts;

    Vector operator()(const Matrix& points) const;
    Tensor<double, 3> operator()(const Grid& grid) const;

    /// The multiplications for one value on a grid.
    double work() const;
};

} // namespace eintrain::automatic
