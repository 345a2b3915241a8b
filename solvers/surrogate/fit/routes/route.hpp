// A route is one way to fit the rows. It reads what the routes before it have found, and adds its own.
#pragma once

#include "../products.hpp"
#include "../uncertainty.hpp"

#include <eintrain/solvers/tuned/stages.hpp>

namespace eintrain::automatic {

/// The one clock and the one observer of all the routes.
class Progress {
public:
    explicit Progress(const FitOptions& options) : options_(options), clock_(options.stop) {}

    /// Why the work must end, once it must. Each route then keeps what it has.
    std::optional<StopReason> interruption() { return reason_ = reason_ ? reason_ : clock_.interruption(); }

    /// Reports a step and its relative error, and says whether to go on.
    bool step(double error, std::vector<std::size_t> ranks = {});

    std::vector<double> history; ///< the least error so far, after each step

private:
    const FitOptions& options_;
    Monitor clock_;
    std::optional<StopReason> reason_;
    std::size_t steps_ = 0;
};

struct SearchOptions {
    std::size_t max_size = thresholds.most_functions; ///< of a dictionary
    std::size_t max_rank = thresholds.most_rank;
    std::uint64_t seed = 0;
    double good_enough = 0;         ///< an error that needs no bettering
    std::vector<std::size_t> order; ///< of the inputs along the train; empty to learn it
};

/// A fit that is not yet a train.
struct Candidate {
    /// `unseen` is the polynomial at each row, if that had not been seen; `of_polynomial` says how far off.
    Candidate(std::string route, Products products, const Rows& rows, const Vector& unseen,
              Uncertainty of_polynomial, double resolved);

    std::string route;
    std::shared_ptr<const Products> function;
    Vector residuals; ///< leave-one-out
    Uncertainty uncertainty;
    double resolved; ///< about the share of the residuals that is the function's own error, and not noise
};

/// A train with the error that it is expected to make on new rows, in the unit of the values.
struct TrainFit {
    StandardTrain function;
    double error;
    double robust_error = 0; ///< see `Rows`
    std::string route;
    Uncertainty uncertainty;
};

/// What the routes are told, and what they have found on the present rows.
struct Findings {
    const SearchOptions& options;
    Progress& progress;
    bool wants_train = true;         ///< not at a first stage, which only prepares the next
    std::optional<TrainFit> earlier; ///< a user's model, as a start

    std::vector<Candidate> candidates;
    bool exact = false;
    std::optional<TrainFit> train;
    std::vector<std::size_t> order; ///< of all the inputs, the idle ones too

    /// Whether a candidate needs no bettering.
    bool suffices(const Rows& rows, const Candidate& candidate) const;

    /// Whether no further route should start.
    bool settled(const Rows& rows) const;
};

/// A later call has more rows, which begin with those of the last, and goes on from what that one found.
using Route = std::function<void(const Rows& rows, Findings& found)>;

/// A polynomial of few terms, in the values or their logarithms; and one in the frame of a later candidate.
Route sparse_route();
Route warped_sparse_route();

/// Gaussian processes with a product kernel, of growing freedom.
Route kernel_route();

/// The best blend of the candidates, as a train.
Route blend_route(std::uint64_t seed);

/// A small train, from a rounding of the best one, refined and widened for as long as the rows allow.
Route low_rank_route();

/// Stacking: shares that are not negative and sum to 1, for the blend whose residuals cancel best.
std::vector<double> blend_shares(const std::vector<Candidate>& candidates, const Rows& rows);

} // namespace eintrain::automatic
