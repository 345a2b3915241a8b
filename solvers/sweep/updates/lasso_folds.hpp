// The LASSO problems of a cross-validation, solved side by side down a path of λ.
#pragma once

#include "lasso_active_set.hpp"

#include <eintrain/solvers/sweep/updates/lasso.hpp>

namespace eintrain::detail {

/// The rows are cut into `parts` runs, and the first `used` of those are folds.
struct FoldCount {
    std::size_t parts = 1;
    std::size_t used = 0;
};

/// Problem f leaves out fold f, and the last problem nothing. Rows of the Gram matrix are computed only
/// for unknowns that screening lets in, once for each fold; a problem's row is their total less one fold.
class LassoFolds {
public:
    /// `design` has a row for each unknown. The unknowns of the problems are β times those of the design.
    LassoFolds(const MatrixView& design, Vector values, Vector beta, FoldCount folds);

    /// The least λ at which the whole problem's solution is zero.
    double largest_lambda() const;

    void solve(double lambda);

    /// The norm of the error on the held-out folds, scaled to all rows, with the penalty and without.
    std::array<double, 2> validation_errors(bool robust) const;

    /// The whole problem's solution, in the design's unknowns.
    Vector solution(bool refit) const;

    /// Each problem's residual (problem, row) over its λ. Any further column is rightly 0 in a problem if its
    /// product with that row is within its β.
    Tensor<double, 2> duals(double lambda) const;

private:
    std::size_t fold_begin(std::size_t fold) const { return fold * values_.size() / parts_; }

    /// A problem with fewer rows gets a λ that is smaller in proportion.
    double share(std::size_t problem) const;

    /// Lets in the unknowns whose slope passes the threshold in some problem. Returns whether there were any.
    bool admit(double threshold);
    void add_candidates(const std::vector<std::size_t>& unknowns);
    void update_slopes();

    MatrixView design_;
    Vector values_;
    Vector scales_; ///< 1 / β
    std::size_t parts_;
    std::size_t folds_;

    std::vector<ActiveSet> problems_;
    Tensor<double, 2> correlations_; ///< (problem, unknown)
    Tensor<double, 2> slopes_;       ///< the same, at the present solutions
    std::vector<std::size_t> candidates_;
    std::vector<bool> is_candidate_;
    std::vector<Vector> columns_;                ///< of the scaled design, for each candidate
    std::vector<Tensor<double, 3>> gram_blocks_; ///< (fold or total, candidate, unknown), as they were let in
    std::vector<MatrixView> gram_rows_;          ///< (fold or total, unknown), for each candidate
};

/// `lasso`, in which only the first `most_folds` folds validate. `duals` gets those at the end of the path.
LassoFit checked_lasso(const MatrixView& design, const VectorView& values, const VectorView& beta,
                       const LassoOptions& options, std::size_t most_folds,
                       Tensor<double, 2>* duals = nullptr);

} // namespace eintrain::detail
