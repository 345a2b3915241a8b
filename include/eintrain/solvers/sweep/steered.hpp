// A stepper whose policies follow its score.
#pragma once

#include <eintrain/solvers/sweep/run.hpp>

namespace eintrain {

/// Calls `rule(stepper, score)` at the start and after each sweep. The stepper's own members stay within
/// reach.
template <Stepper S, std::invocable<S&, const Score&> Rule>
class Steered : public S {
public:
    Steered(S stepper, Rule rule) : S(std::move(stepper)), rule(std::move(rule)) { steer(); }

    bool step() {
        const bool ended = S::step();
        if (ended) {
            steer();
        }
        return ended;
    }

    Rule rule;

private:
    void steer() { rule(static_cast<S&>(*this), S::score()); }
};

} // namespace eintrain
