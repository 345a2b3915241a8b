// The LASSO on a Gram matrix, by an active-set method, which ends with the KKT conditions met exactly.
#pragma once

#include <span>
#include <vector>

namespace eintrain::detail {

/// Minimises ½ xᵀ G x − cᵀ x + λ ‖x‖₁ over candidates that may grow. Each solve starts from the last.
class ActiveSet {
public:
    /// Adds a candidate, with its entry of c and its row of G up to and including the diagonal.
    void add_candidate(double correlation, std::span<const double> gram_row);

    void solve(double lambda);

    /// The candidates that are not zero, and their values.
    const std::vector<std::size_t>& support() const { return support_; }
    const std::vector<double>& values() const { return values_; }

    /// The values that minimise the objective on the support with this λ and the present signs.
    std::vector<double> solution_on_support(double lambda) const;

private:
    /// A candidate's entries of G on the support, with the factor's inverse applied.
    /// Extends each of these lines from its present length to the support's.
    void extend(std::span<const std::size_t> candidates, std::span<std::vector<double>> lines) const;
    void backward(std::vector<double>& vector) const;

    /// Moves along a direction, at most `limit` times it, until a value reaches zero, and drops that one.
    /// Returns how far it moved.
    double move(const std::vector<double>& direction, double limit);
    void drop(std::size_t place);

    /// Fails if the candidate's column is a combination of the support's.
    bool append(std::size_t candidate, std::vector<double>& line, double sign, double value);
    /// Trades columns of the support for it if need be, which is sound only at the minimum on the support.
    bool enter(std::size_t candidate, double sign);
    /// Passes over those that would need a trade.
    void enter_all(std::span<const std::size_t> candidates, const std::vector<double>& slopes);

    std::vector<std::vector<double>> gram_;
    std::vector<double> correlations_;
    std::vector<std::size_t> support_;
    std::vector<double> values_;
    std::vector<double> signs_;
    std::vector<std::vector<double>> factor_; ///< the rows of the support's lower Cholesky factor

    /// The factor's inverse times the support's entries of c, and times its signs: half of every solve.
    std::vector<double> whitened_correlations_;
    std::vector<double> whitened_signs_;
};

} // namespace eintrain::detail
