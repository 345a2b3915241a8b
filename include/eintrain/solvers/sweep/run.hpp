// The outer loop of every method.
#pragma once

#include <eintrain/formats/tangent.hpp>
#include <eintrain/solvers/sweep/stopping.hpp>

#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>

namespace eintrain {

/// A state that improves a model, as a `Sweep` does. `step` says whether it ended a sweep.
template <class S>
concept Stepper = requires(S& stepper) {
    { stepper.step() } -> std::same_as<bool>;
    { stepper.score() } -> std::same_as<Score>;
    stepper.train().ranks();
};

/// What a stepper improves: a train, or a sum of trains.
template <Stepper S>
using ModelOf = std::remove_cvref_t<decltype(std::declval<S&>().train())>;

/// The event after each microstep.
struct Microstep {
    std::size_t sweep; ///< counted from 1
};

namespace detail {

/// Whether a stepper fits no more samples than it has unknowns.
bool interpolates(const auto& stepper) {
    if constexpr (requires { degrees_of_freedom(stepper.train()) >= stepper.problem.training(); }) {
        return degrees_of_freedom(stepper.train()) >= stepper.problem.training();
    }
    return false;
}

} // namespace detail

/// Steps until the rule says stop, and returns the best iterate, which may be the start. If the stepper's
/// update does not say which loss it lowers, and no samples are held out, the best is the last one that is
/// finite. An observer is called with each event that it accepts: `Microstep`, `SweepDone`, and `StopReason`.
template <Stepper S, class... Observers>
Result<ModelOf<S>> run(S&& stepper, Stop stop = {}, Observers... observers) {
    auto listeners = hana::make_tuple(std::move(observers)...);
    const auto notify = [&listeners](const auto& event) {
        hana::for_each(listeners, [&event](auto& listener) {
            if constexpr (std::is_invocable_v<decltype(listener), decltype(event)>) {
                listener(event);
            }
        });
    };
    Result<ModelOf<S>> best{stepper.train(), stepper.score()};
    const bool unranked =
        requires { requires std::remove_cvref_t<S>::loss_is_unknown; } && !best.score.validation;
    stop.gain = unranked ? Gain::any_change : stop.gain;
    Monitor monitor(std::move(stop));
    std::optional<StopReason> reason = monitor.verdict(0, best.score);
    while (!reason) {
        const bool ended = stepper.step();
        notify(Microstep{best.sweeps + 1});
        reason = monitor.interruption();
        if (ended || reason) {
            const Score score = stepper.score();
            ++best.sweeps;
            if ((unranked || score.merit() < best.score.merit()) && std::isfinite(score.loss)) {
                best = {stepper.train(), score, {}, best.sweeps, best.sweeps};
            }
            notify(SweepDone{best.sweeps, score, stepper.train().ranks(), monitor.seconds()});
            reason = reason ? reason : monitor.verdict(best.sweeps, score);
        }
    }
    const bool untested =
        reason == StopReason::converged && !best.score.validation && detail::interpolates(stepper);
    notify(best.reason = untested ? StopReason::interpolated : *reason);
    return best;
}

} // namespace eintrain
