// ALS converges linearly, and on ill-conditioned samples slowly. Its last iterates then show where it is
// heading: the train moves to their best linear combination, rounded to its ranks.
#pragma once

#include <eintrain/formats/algebra.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/sweep/updates/least_squares.hpp>

#include <deque>

namespace eintrain::detail {

template <class F>
class Extrapolated {
public:
    Extrapolated(const Train<F>& start, Regression problem, Ridge update)
        : update(update), sweep_(start, std::move(problem), update) {}

    bool step() {
        sweep_.update = update;
        const bool ended = sweep_.step();
        if (ended && train().centre() == 0 && train().order() > 1) {
            extrapolate();
        }
        return ended;
    }

    const Train<F>& train() const { return sweep_.train(); }
    Score score() const { return sweep_.score(); }

    Ridge update;

private:
    static constexpr std::size_t memory = 3;

    void extrapolate() {
        using namespace indices;
        const Vector now = sweep_.problem.predictions(train());
        const Score before = sweep_.problem.score(now);
        // A fit that is better on its own samples than on others should not be hurried.
        if (!history_.empty() && before.merit() < 3 * before.loss &&
            update.penalty <= before.loss * before.loss * 100) {
            const auto local = sweep_.problem.local(train(), {0});
            const auto training = range(n, 0, local.samples());
            Tensor<double, 2> moves({history_.size(), local.samples()});
            for (std::size_t age = 0; age < history_.size(); ++age) {
                moves(at(age), n) =
                    sqrt(local.weights()(n)) * (history_[age].second(training) - now(training));
            }
            const Vector shares =
                lstsq(moves(k, n), n | k, sqrt(local.weights()(n)) * (local.values()(n) - now(training)),
                      {.tolerance = 1e-6});
            Train<F> mixed = (1 - double(sum(k, shares(k)))) * train();
            for (std::size_t age = 0; age < history_.size(); ++age) {
                mixed = mixed + shares.data()[age] * history_[age].first;
            }
            try_moving_to(round_to_ranks(std::move(mixed), train().ranks()), before.loss);
        }
        history_.emplace_front(train(), sweep_.problem.predictions(train()));
        history_.resize(std::min(history_.size(), memory), history_.front());
    }

    /// The stacks are reused, and rebuilt if the move is refused.
    void try_moving_to(Train<F> moved, double loss) {
        Train<F> old = train();
        if (moved.parameters() == old.parameters() && moved.ranks() == old.ranks()) {
            sweep_.restart(std::move(moved));
            if (!(sweep_.score().loss < loss)) {
                sweep_.restart(std::move(old));
            }
        }
    }

    Sweep<F, Regression, Ridge> sweep_;
    std::deque<std::pair<Train<F>, Vector>> history_; ///< iterates with their predictions, the newest first
};

} // namespace eintrain::detail
