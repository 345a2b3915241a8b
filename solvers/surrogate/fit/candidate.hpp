// What the kernel route and the sparse route offer to the blend.
#pragma once

#include "products.hpp"
#include "uncertainty.hpp"

namespace eintrain::automatic {

struct Candidate {
    /// `unseen` is the polynomial at each row, if that had not been seen; `of_polynomial` says how far off.
    Candidate(std::string route, Products products, const Rows& rows, const Vector& unseen,
              Uncertainty of_polynomial, double resolved);

    std::string route;
    std::shared_ptr<const Products> function;
    Vector misses; ///< on each row, if it had not been seen
    Uncertainty uncertainty;
    double resolved; ///< about the share of the misses that is the function's own error, and not noise
};

} // namespace eintrain::automatic
