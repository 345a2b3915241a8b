// The one driver of all alternating methods. Its policies are a problem, an update, a gauge and a schedule.
#pragma once

#include <eintrain/solvers/sweep/gauges/gauges.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>
#include <eintrain/solvers/sweep/run.hpp>
#include <eintrain/solvers/sweep/schedules.hpp>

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

/// A problem that leaves the choice of its loss to the update, as `Regression` does.
template <class P, class F>
concept TakesLoss =
    requires(const P& problem, const Train<F>& train, const Loss& loss) { problem.score(train, loss); };

/// The problem of a `Sweep`, which notes when another is assigned to it, since that one lacks its
/// environments.
template <class P>
class Replaceable : public P {
public:
    explicit Replaceable(P problem) : P(std::move(problem)) {}
    Replaceable(const Replaceable&) = default;
    Replaceable(Replaceable&&) noexcept = default;
    ~Replaceable() = default;

    Replaceable& operator=(P problem) {
        static_cast<P&>(*this) = std::move(problem);
        has_environments = false;
        return *this;
    }
    Replaceable& operator=(const Replaceable& other) {
        *this = P(other);
        return *this;
    }

    bool has_environments = false;
};

/// A train, and the policies that improve it. It is a copyable state that steps.
template <TrainFormat F, Problem<F> P, class U, class G = Canonical, class S = OneSite>
    requires Update<
        U, decltype(std::declval<S&>().pose(std::declval<P&>(), std::declval<Train<F>&>(), Direction{})), F>
class Sweep {
public:
    /// Then the score is the squared error, which the update may well raise.
    static constexpr bool loss_is_unknown = TakesLoss<P, F> && !HasLoss<U>;

    Sweep(Train<F> start, P problem, U update, G gauge = {}, S schedule = {})
        : problem(std::move(problem)), update(std::move(update)), gauge(std::move(gauge)),
          schedule(std::move(schedule)), train_(std::move(start)) {
        rewind();
    }

    /// Goes on from another train, at its first site.
    void restart(Train<F> start) {
        problem.check(start.dimensions());
        train_ = std::move(start);
        rewind();
    }

    /// One microstep: the inner loop of Algorithm 1 in paper B, and of Algorithm 2 in paper W.
    /// Returns whether it ended a sweep.
    bool step() {
        build_environments();
        const std::size_t site = train_.centre().value();
        const auto local =
            schedule.pose(static_cast<P&>(problem), train_, direction_); // Φ, on the stored entries
        const Vector unknowns = solve(local);                            // least squares, or the LASSO
        if (diverged_ = !std::isfinite(norm(unknowns)); diverged_) {
            return true;
        }
        constexpr bool one_way = std::derived_from<S, LeftToRight>;
        if (one_way && site + 1 == train_.order()) { // no bond lies ahead
            train_.set_centre(as_core<F>(local.tensor(unknowns)));
            rewind();
            return true;
        }
        // Orthogonalise or canonicalise, and adapt the rank.
        gauge(train_, local.window(), local.tensor(unknowns), static_cast<const P&>(problem));
        if (train_.centre() != site) {
            problem.refresh(train_, site, direction_);
        }
        const bool at_end =
            !one_way && train_.centre() == (direction_ == Direction::right ? train_.order() - 1 : 0);
        if (at_end) {
            direction_ = direction_ == Direction::right ? Direction::left : Direction::right;
        }
        return at_end;
    }

    /// The present iterate.
    Train<F> train() const&& { return train(); }
    const Train<F>& train() const& {
        build_environments(); // for a caller who hands it to the problem
        return train_;
    }

    /// NaN if the last update was not finite. The train was then left as it was.
    Score score() const {
        if (diverged_) {
            return {std::nan("")};
        }
        if constexpr (TakesLoss<P, F> && HasLoss<U>) {
            return problem.score(train(), [this](const auto&... numbers) { return update.loss(numbers...); });
        } else {
            return problem.score(train());
        }
    }

    // The policies may be changed between steps.
    mutable Replaceable<P> problem;
    U update;
    G gauge;
    S schedule;

private:
    /// Right-orthogonalises the train.
    void rewind() {
        train_.move_centre(0);
        direction_ = Direction::right;
        diverged_ = problem.has_environments = false;
        build_environments();
    }

    void build_environments() const {
        if (problem.has_environments) {
            return;
        }
        problem.check(train_.dimensions());
        for (std::size_t site = 0; site < train_.centre(); ++site) {
            problem.refresh(train_, site, Direction::right);
        }
        for (std::size_t site = train_.order() - 1; site > train_.centre(); --site) {
            problem.refresh(train_, site, Direction::left);
        }
        problem.has_environments = true;
    }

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

/// A sweep on the problem of another has the same type.
template <class F, class P, class U, class G = Canonical, class S = OneSite>
Sweep(Train<F>, Replaceable<P>, U, G = {}, S = {}) -> Sweep<F, P, U, G, S>;

} // namespace eintrain
