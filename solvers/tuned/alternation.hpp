// The inner loop of Algorithm 2 in paper B.
#pragma once

#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/sweep/updates/least_squares.hpp>
#include <eintrain/solvers/tuned/methods.hpp>

namespace eintrain::detail {

/// Each degree in turn takes one sweep on what the others leave of the values.
class Alternation {
public:
    Alternation(const DirectSum& start, const Regression& problem, Ridge update)
        : update(update), whole_(problem) {
        for (const BlockTrain& part : start.parts) {
            predictions_.push_back(
                sweeps_.emplace_back(part, problem, update).problem.predictions(sweeps_.back().train()));
        }
    }

    bool step() {
        using namespace indices;
        auto& sweep = sweeps_[degree_];
        Vector rest;
        rest(n) = whole_.samples().values()(n) - total()(n) + predictions_[degree_](n); // z
        sweep.problem.set_values(std::move(rest));
        sweep.update = update;
        while (!sweep.step()) { // Algorithm 1 on z
        }
        predictions_[degree_] = sweep.problem.predictions(sweep.train());
        degree_ = (degree_ + 1) % sweeps_.size();
        return degree_ == 0;
    }

    DirectSum train() const {
        DirectSum sum;
        std::ranges::transform(sweeps_, std::back_inserter(sum.parts),
                               [](const auto& sweep) { return sweep.train(); });
        return sum;
    }

    Score score() const { return whole_.score(total()); }

    Ridge update;

private:
    Vector total() const {
        using namespace indices;
        Vector sum({whole_.samples().size()});
        std::ranges::for_each(predictions_, [&](const Vector& part) { sum(n) += part(n); });
        return sum;
    }

    Regression whole_;
    std::vector<Sweep<BlockSparse, Regression, Ridge>> sweeps_;
    std::vector<Vector> predictions_;
    std::size_t degree_ = 0;
};

} // namespace eintrain::detail
