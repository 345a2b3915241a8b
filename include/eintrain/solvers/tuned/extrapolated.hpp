// ALS converges linearly, and on ill-conditioned samples slowly. Its last iterates then show where it is
// heading: the train moves to their best linear combination, rounded to its ranks.
#pragma once

#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/run.hpp>

#include <deque>

namespace eintrain {

/// A sweep on a `Regression`, which tries that move whenever a sweep ends at the first site. It moves only if
/// its own loss falls.
template <Stepper S>
class Extrapolated : public S {
public:
    explicit Extrapolated(S sweep) : S(std::move(sweep)) {}

    bool step() {
        const bool ended = S::step();
        if (ended && this->train().centre() == 0 && this->train().order() > 1) {
            extrapolate();
        }
        return ended;
    }

private:
    using Model = ModelOf<S>;

    static constexpr std::size_t memory = 3;

    /// A fit that is better on its own samples than on others, or that a penalty still holds back, is not
    /// hurried.
    bool is_ready(const Score& score) const {
        bool ready = !history_.empty() && score.merit() < 3 * score.loss;
        if constexpr (requires { this->update.penalty; }) {
            ready = ready && this->update.penalty <= score.loss * score.loss * 100;
        }
        return ready;
    }

    void extrapolate() {
        using namespace indices;
        const Vector now = this->problem.predictions(this->train());
        if (const Score before = S::score(); is_ready(before)) {
            const auto local = this->problem.local(this->train(), {0});
            const auto training = range(n, 0, local.samples());
            Tensor<double, 2> moves({history_.size(), local.samples()});
            for (std::size_t age = 0; age < history_.size(); ++age) {
                moves(at(age), n) =
                    sqrt(local.weights()(n)) * (history_[age].second(training) - now(training));
            }
            const Vector shares =
                lstsq(moves(k, n), n | k, sqrt(local.weights()(n)) * (local.values()(n) - now(training)),
                      {.tolerance = 1e-6});
            Model mixed = (1 - double(sum(k, shares(k)))) * this->train();
            for (std::size_t age = 0; age < history_.size(); ++age) {
                mixed = mixed + shares[age] * history_[age].first;
            }
            try_moving_to(round_to_ranks(std::move(mixed), this->train().ranks()), before.loss);
        }
        history_.emplace_front(this->train(), this->problem.predictions(this->train()));
        history_.resize(std::min(history_.size(), memory), history_.front());
    }

    /// The stacks are reused, and rebuilt if the move is refused.
    void try_moving_to(Model moved, double loss) {
        Model old = this->train();
        if (moved.parameters() == old.parameters() && moved.ranks() == old.ranks()) {
            this->restart(std::move(moved));
            if (!(S::score().loss < loss)) {
                this->restart(std::move(old));
            }
        }
    }

    std::deque<std::pair<Model, Vector>> history_; ///< iterates with their predictions, the newest first
};

} // namespace eintrain
