// Products of dictionary functions, as columns of a regression, and the search for the next good ones.
#pragma once

#include "../../frame.hpp"
#include "../../uncertainty.hpp"
#include "thresholds.hpp"

#include <set>

namespace eintrain::automatic::sparse {

struct Factor {
    std::uint32_t coordinate;
    std::uint32_t degree; ///< 1 or more

    auto operator<=>(const Factor&) const = default;
};

/// Sorted by coordinate. The constant has no factor.
using Term = std::vector<Factor>;

/// The terms of total degree up to `degree`, the constant first. None if there would be more than `limit`.
std::vector<Term> total_degree(const Frame& frame, std::size_t degree, std::size_t limit);

/// What it costs to name a term, in log-likelihood: little if its factors are common among the active terms.
class Penalties {
public:
    Penalties(const std::vector<Term>& active, std::size_t coordinates);

    double operator()(const Term& term) const;

    /// A penalty well above 1 is the sum of these.
    double of_constant() const { return of_constant_; }
    double of(Factor factor, double own_count = 0) const;

private:
    std::set<Term> active_;
    std::vector<std::vector<double>> counts_; ///< (coordinate, degree)
    double of_constant_ = 0;
};

/// The terms' values at points (input, point), times the roots of the weights.
class Columns {
public:
    Columns(const Frame& frame, const Matrix& points, Vector roots);

    const Vector& roots() const { return roots_; }

    void in_runs(const std::vector<Term>& terms, const DesignVisitor& work) const;

    /// The `count` new terms, each a stem times a factor, that best match a residual for their penalty.
    std::vector<Term> promising(const std::vector<Term>& stems, const std::vector<Term>& active,
                                std::size_t least_degree, const Vector& residual, std::size_t count) const;

private:
    /// What each stem times each factor would gain alone.
    Tensor<float, 2> log_likelihood_gains(const std::vector<Term>& stems, const std::vector<Term>& factors,
                                          const Vector& residual) const;

    template <class T>
    void fill(const std::vector<Term>& terms, std::size_t first, std::size_t count,
              Tensor<T, 2>& design) const;

    std::vector<Coordinate> coordinates_;
    Matrix positions_; ///< (coordinate, row)
    Vector roots_;
};

/// The dictionary sizes that these terms need.
std::vector<std::size_t> sizes_for(const std::vector<Term>& terms, std::size_t coordinates);

} // namespace eintrain::automatic::sparse
