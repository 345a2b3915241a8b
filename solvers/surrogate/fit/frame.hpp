// The variables in which a route fits a polynomial: warped inputs, ridges across them, and a warped value.
#pragma once

#include "rows.hpp"
#include "warp.hpp"

namespace eintrain::automatic {

/// A function of the inputs that has a dictionary. Coordinate k is input k, and the later ones are ridges.
struct Coordinate {
    Law law = Law::uniform(); ///< its dictionary is orthonormal under this
    std::size_t most = 1;     ///< functions that the rows can tell apart
    double bend = 0;          ///< of an input's warp
    Vector direction;         ///< a ridge is tanh(direction · (x − centre))

    /// From an input's value, or from the sum under a ridge's tanh.
    Vector operator()(const VectorView& arguments) const;

    Dictionary dictionary(std::size_t size) const { return Dictionary::orthonormal(size, law); }
};

struct Frame {
    std::vector<Coordinate> coordinates;
    Vector centre; ///< of the rows' points
    Vector spread;

    Warp link; ///< value = link.inverse(polynomial)

    /// No warp and no ridge. The link maps the values' range, or that of their logarithms, onto [−1, 1].
    explicit Frame(const Rows& rows, bool logarithm = false);

    std::size_t inputs() const { return centre.size(); }

    /// Takes in more rows: the link keeps its pole if it can, and inputs may show more levels.
    void cover(const Rows& rows);

    /// A coordinate at points (input, point).
    Vector coordinate(std::size_t position, const Matrix& points) const;

    /// What the polynomial should be at the rows, and the logarithm of its slope in their values.
    Vector targets(const Rows& rows) const;
    Vector log_slopes(const Rows& rows) const;

    /// The values that belong to these values of the polynomial. A fit of this error in the polynomial is
    /// trusted only so far beyond the range of the rows.
    Vector values(const Vector& polynomial, double error) const;
};

} // namespace eintrain::automatic
