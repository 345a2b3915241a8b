// Alternating methods end in local minima, so a fit is worth several attempts.
#pragma once

#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain {

/// A `Result`, or a type derived from one.
template <class R>
concept FitResult = std::derived_from<R, Result<decltype(R::train)>>;

/// How often to try.
struct Restarts {
    std::size_t attempts = 6;
    double good_enough = 1e-11; ///< a merit that needs no further attempt
};

/// Calls `attempt(number)` from 0 on, and returns the result of least merit, which may be `best`. An attempt
/// that is interrupted ends the search.
template <FitResult R, std::invocable<std::size_t> Attempt>
R with_restarts(R best, Attempt attempt, const Restarts& options = {}) {
    for (std::size_t number = 0; number < options.attempts && !(best.score.merit() <= options.good_enough) &&
                                 !is_interruption(best.reason);
         ++number) {
        R other = attempt(number);
        if (other.score.merit() < best.score.merit() || std::isnan(best.score.merit())) {
            best = std::move(other);
        } else if (is_interruption(other.reason)) {
            best.reason = other.reason;
        }
    }
    return best;
}

/// The same with no earlier result. It makes one attempt at least.
template <std::invocable<std::size_t> Attempt>
auto with_restarts(Attempt attempt, const Restarts& options = {}) {
    return with_restarts(attempt(0), [&](std::size_t number) { return attempt(number + 1); },
                         {std::max<std::size_t>(options.attempts, 1) - 1, options.good_enough});
}

} // namespace eintrain
