// The loops of the published algorithms, as policies on the one driver. A tuned method, or your own variant,
// replaces some of the policies and puts wrappers round the rest.
#pragma once

#include <eintrain/formats/direct_sum.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>
#include <eintrain/solvers/sweep/steered.hpp>
#include <eintrain/solvers/sweep/sweep.hpp>
#include <eintrain/solvers/sweep/updates/lasso.hpp>
#include <eintrain/solvers/sweep/updates/least_squares.hpp>
#include <eintrain/solvers/sweep/updates/stabilised.hpp>

namespace eintrain::paper {

/// Paper B, §2.6. On a block-sparse train it is Algorithm 1 as its experiments ran it.
template <TrainFormat F, class U = LeastSquares, class Order = LeftToRight>
auto als_sweep(Train<F> start, Regression problem, U update = {}, Order order = {}) {
    return Sweep(std::move(start),   // right-orthogonalise c
                 std::move(problem), // compute Φ_k (Eq. 16) and the index set I (Eq. 20)
                 std::move(update),  // update C_k by solving Φ_k C_k = y on I
                 Canonical{},        // left-orthogonalise C_k
                 order);             // for k = 1, …, d
}

/// Paper B, Algorithm 1 as printed.
template <TrainFormat F, class Order = LeftToRight>
auto salsa_sweep(Train<F> start, Regression problem, const Adapt& adapt, SalsaSchedule parameters = {},
                 Order order = {}) {
    return Steered(Sweep(std::move(start),   // right-orthogonalise c
                         std::move(problem), // compute Φ_k (Eq. 16) and the index set I (Eq. 20)
                         Stabilised{},       // update C_k by the SALSA-regularised problem on I
                         adapt,              // left-orthogonalise C_k, and adapt the rank within ρ
                         order),             // for k = 1, …, d
                   parameters);              // initialise and update the SALSA parameters
}

/// Paper W, Algorithm 2. On an ω-orthogonal train it is SSALS, "the only difference" being the decomposition
/// (§5.2).
template <std::derived_from<WeightedFormat> F, class U = PlainLasso, class G = Canonical,
          class Order = LeftToRight>
auto sals_sweep(Train<F> start, Regression problem, U update = {}, G gauge = {}, Order order = {}) {
    return Sweep(std::move(start),   // line 4 for k = 1: the canonicalisation
                 std::move(problem), // line 5: E Q; the train has β_Q
                 std::move(update),  // line 6: the LASSO of Eq. 4.8, with λ by cross-validation
                 std::move(gauge),   // line 4 for the next k, by one QC decomposition (footnote 1)
                 order);             // line 3: for k = 1 to M
}

/// Paper B, Algorithm 2, round any stepper S on a block-sparse train and a `Regression`. A step improves one
/// degree.
template <Stepper S>
class Alternation {
public:
    static constexpr bool loss_is_unknown = S::loss_is_unknown;

    /// `make(part, problem)` gives the stepper of a degree, which takes `inner_sweeps` sweeps at each turn.
    template <std::invocable<const BlockTrain&, const Regression&> Make>
    Alternation(const DirectSum& start, Regression problem, const Make& make, std::size_t inner_sweeps = 1)
        : problem(std::move(problem)), inner_sweeps_(inner_sweeps) {
        if (start.parts.empty() || inner_sweeps == 0) {
            detail::fail("the alternation needs a start with a part, and an inner sweep");
        }
        for (const BlockTrain& part : start.parts) {
            const S& stepper = parts.emplace_back(make(part, this->problem));
            predictions_.push_back(stepper.problem.predictions(stepper.train()));
        }
    }

    bool step() {
        using namespace indices;
        S& part = parts[degree_];
        Vector rest; // z = y − Σ of the other degrees
        rest(n) = problem.samples().values()(n) - total()(n) + predictions_[degree_](n);
        part.problem.set_values(std::move(rest));
        for (std::size_t sweeps = 0; sweeps < inner_sweeps_;) { // update this degree by Algorithm 1 on z
            sweeps += part.step() ? 1 : 0;
        }
        predictions_[degree_] = part.problem.predictions(part.train());
        degree_ = (degree_ + 1) % parts.size(); // for g̃ = 0, …, g
        return degree_ == 0;
    }

    DirectSum train() const {
        DirectSum sum;
        std::ranges::transform(parts, std::back_inserter(sum.parts),
                               [](const S& part) { return part.train(); });
        return sum;
    }

    Score score() const {
        if constexpr (loss_is_unknown) {
            return problem.score(total());
        } else {
            return problem.score(total(),
                                 [this](const auto&... numbers) { return parts[0].update.loss(numbers...); });
        }
    }

    const Regression problem;
    std::vector<S> parts; ///< one for each degree

private:
    Vector total() const {
        using namespace indices;
        Vector sum({problem.samples().size()});
        std::ranges::for_each(predictions_, [&](const Vector& part) { sum(n) += part(n); });
        return sum;
    }

    std::vector<Vector> predictions_;
    std::size_t inner_sweeps_;
    std::size_t degree_ = 0;
};

template <class Make>
Alternation(const DirectSum&, Regression, const Make&, std::size_t = 1)
    -> Alternation<std::invoke_result_t<Make, const BlockTrain&, const Regression&>>;

} // namespace eintrain::paper
