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

    /// The same before the link.
    Vector polynomial(const Matrix& points) const;

    /// The values (head, node, tail), at a small part of their cost as points.
    Tensor<double, 3> operator()(const Grid& grid) const;

private:
    Matrix functions(std::size_t coordinate, const VectorView& values) const;
    Matrix side(const Matrix& points, const std::vector<bool>& coordinates) const;
};

/// A weighted mean of functions.
struct Blend {
    std::vector<std::pair<double, std::shared_ptr<const Products>>> parts;

    Vector operator()(const Matrix& points) const;
    Tensor<double, 3> operator()(const Grid& grid) const;

    /// The multiplications for one value on a grid.
    double work() const;
};

} // namespace eintrain::automatic
