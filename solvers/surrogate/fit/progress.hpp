// The one clock and the one observer of all the routes.
#pragma once

#include <eintrain/solvers/tuned/methods.hpp>

namespace eintrain::automatic {

class Progress {
public:
    explicit Progress(const FitOptions& options) : options_(options), clock_(options.stop) {}

    /// Why the work must end, once it must. Each route then keeps what it has.
    std::optional<StopReason> interruption() { return reason_ = reason_ ? reason_ : clock_.interruption(); }

    /// Reports a step and its relative error, and says whether to go on.
    bool step(double error, std::vector<std::size_t> ranks = {}) {
        history.push_back(std::fmin(error, history.empty() ? 1.0 : history.back()));
        if (options_.observer) {
            options_.observer({++steps_, {error, history.back()}, std::move(ranks), clock_.seconds()});
        }
        return !interruption();
    }

    /// The least error so far, after each step.
    std::vector<double> history;

private:
    const FitOptions& options_;
    Monitor clock_;
    std::optional<StopReason> reason_;
    std::size_t steps_ = 0;
};

} // namespace eintrain::automatic
