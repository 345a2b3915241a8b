// The one driver of all alternating methods. Its policies are a problem, an update, a gauge and a schedule.
#pragma once

#include <eintrain/solvers/sweep/gauges/gauges.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>
#include <eintrain/solvers/sweep/schedules.hpp>
#include <eintrain/solvers/sweep/stopping.hpp>

#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>

namespace eintrain {

/// Owns the environments, poses the problem of a window, and scores a train.
template <class P, class F>
concept Problem = requires(P& problem, const Train<F>& train, Window window) {
    problem.check(train.dimensions());
    problem.refresh(train, window.first, window.direction);
    { problem.local(train, window).tensor(Vector{}) } -> std::same_as<typename F::Unknowns>;
    { problem.score(train) } -> std::same_as<Score>;
};

/// Returns the new unknowns of a local problem. It may take the train as a second argument.
template <class U, class Local, class F>
concept Update = std::is_invocable_r_v<Vector, U&, const Local&, const Train<F>&> ||
                 std::is_invocable_r_v<Vector, U&, const Local&>;

/// A train, and the policies that improve it. It is a copyable state that steps.
template <TrainFormat F, Problem<F> P, class U, class G = Canonical, class S = OneSite>
    requires Update<
        U, decltype(std::declval<S&>().pose(std::declval<P&>(), std::declval<Train<F>&>(), Direction{})), F>
class Sweep {
public:
    Sweep(Train<F> start, P problem, U update, G gauge = {}, S schedule = {})
        : problem(std::move(problem)), update(std::move(update)), gauge(std::move(gauge)),
          schedule(std::move(schedule)), train_(std::move(start)) {
        this->problem.check(train_.dimensions());
        train_.move_centre(0); // right-orthogonalise
        for (std::size_t site = train_.order() - 1; site > 0; --site) {
            this->problem.refresh(train_, site, Direction::left);
        }
    }

    /// One microstep: the inner loop of Algorithm 1 in paper B, and of Algorithm 2 in paper W.
    /// Returns whether it ended a sweep.
    bool step() {
        const std::size_t site = train_.centre().value();
        const auto local = schedule.pose(problem, train_, direction_); // Φ, on the stored entries
        const Vector unknowns = solve(local);                          // least squares, or the LASSO
        if (diverged_ = !std::isfinite(norm(unknowns)); diverged_) {
            return true;
        }
        // Orthogonalise or canonicalise, and adapt the rank.
        gauge(train_, local.window(), local.tensor(unknowns), std::as_const(problem));
        if (train_.centre() != site) {
            problem.refresh(train_, site, direction_);
        }
        const bool at_end = train_.centre() == (direction_ == Direction::right ? train_.order() - 1 : 0);
        if (at_end) {
            direction_ = direction_ == Direction::right ? Direction::left : Direction::right;
        }
        return at_end;
    }

    /// The present iterate.
    const Train<F>& train() const { return train_; }

    /// NaN if the last update was not finite. The train was then left as it was.
    Score score() const { return diverged_ ? Score{std::nan("")} : problem.score(train_); }

    // The policies may be changed between steps.
    P problem;
    U update;
    G gauge;
    S schedule;

private:
    template <class Local>
    Vector solve(const Local& local) {
        if constexpr (std::is_invocable_v<U&, const Local&, const Train<F>&>) {
            return update(local, std::as_const(train_));
        } else {
            return update(local);
        }
    }

    Train<F> train_;
    Direction direction_ = Direction::right;
    bool diverged_ = false;
};

/// The event after each microstep.
struct Microstep {
    std::size_t sweep; ///< counted from 1
};

/// Steps until the rule says stop, and returns the best iterate, which may be the start.
/// An observer is called with each event that it accepts: `Microstep`, `SweepDone`, and `StopReason`.
template <class Stepper, class... Observers>
    requires requires(Stepper& stepper) {
        { stepper.step() } -> std::same_as<bool>;
        { stepper.score() } -> std::same_as<Score>;
    }
auto run(Stepper&& stepper, const Stop& stop = {}, Observers... observers) {
    auto listeners = hana::make_tuple(std::move(observers)...);
    const auto notify = [&listeners](const auto& event) {
        hana::for_each(listeners, [&event](auto& listener) {
            if constexpr (std::is_invocable_v<decltype(listener), decltype(event)>) {
                listener(event);
            }
        });
    };
    Monitor monitor(stop);
    Result<std::remove_cvref_t<decltype(stepper.train())>> best{stepper.train(), stepper.score()};
    std::optional<StopReason> reason = monitor.verdict(0, best.score);
    while (!reason) {
        const bool ended = stepper.step();
        notify(Microstep{best.sweeps + 1});
        reason = monitor.interruption();
        if (ended || reason) {
            const Score score = stepper.score();
            ++best.sweeps;
            if (score.merit() < best.score.merit() && std::isfinite(score.loss)) {
                best = {stepper.train(), score, {}, best.sweeps, best.sweeps};
            }
            notify(SweepDone{best.sweeps, score, stepper.train().ranks(), monitor.seconds()});
            reason = reason ? reason : monitor.verdict(best.sweeps, score);
        }
    }
    notify(best.reason = *reason);
    return best;
}

} // namespace eintrain
