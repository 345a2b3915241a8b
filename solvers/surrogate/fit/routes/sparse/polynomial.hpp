// Least squares on some terms in a frame, and rounds of stepwise regression that change them.
#pragma once

#include "../route.hpp"
#include "terms.hpp"

namespace eintrain::automatic::sparse {

struct Polynomial {
    std::vector<Term> terms;
    Matrix gram;
    Vector coefficients;
    Vector residual;
    double squares = 0;
    double optimism = 1; ///< by which choosing the terms has lowered the residual
    double risk = 0;     ///< the expected error on new rows
};

class PolynomialRegression {
public:
    PolynomialRegression(const Frame& frame, const Rows& rows);

    bool is_exact(const Polynomial& fit) const { return fit.squares <= floor_; }

    /// Nothing if the terms are not independent on these rows.
    std::optional<Polynomial> fit(std::vector<Term> terms, Matrix gram = {}) const;

    /// One round at a share of the usual penalties, which adds at most `most` terms. Nothing if it changes
    /// nothing.
    std::optional<Polynomial> improved(const Polynomial& now, const std::vector<Term>& offered,
                                       std::size_t most, double share) const;

    /// Terms that differ from an active one in one factor. There is `room` for so many more.
    std::vector<Term> neighbours(const Polynomial& now, std::size_t room) const;

    /// Terms anywhere, of one more than this total degree; none if that takes too much work.
    std::vector<Term> distant_terms(const Polynomial& now, std::size_t degree) const;

    Candidate conclude(const Polynomial& fit) const;

private:
    double spare_rows(std::size_t terms) const { return std::max(real(rows_.size()) - real(terms), 0.1); }
    double optimism(const Polynomial& fit, const Vector& variances) const;

    const Frame& frame_;
    const Rows& rows_;
    Columns columns_;
    Vector targets_; ///< times the roots
    double floor_;   ///< of the squares, from rounding
};

} // namespace eintrain::automatic::sparse
