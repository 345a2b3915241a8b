// Linear systems and eigenvalue problems with an operator train, on the same driver as regression.
#pragma once

#include <eintrain/formats/operator_train.hpp>
#include <eintrain/solvers/sweep/problems/local_regression.hpp>
#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain {

/// For each bond, the operator between the train's bases on its canonical side: (output, operator, input).
class OperatorEnvironments {
public:
    explicit OperatorEnvironments(OperatorTrain map);

    const OperatorTrain& map() const { return map_; }

    /// Updates the bond ahead of a site whose core has become canonical.
    template <class Core>
    void refresh(const Core& core, std::size_t site, Direction direction);

    /// The operator, projected on a window, times the window's tensor.
    template <class Unknowns>
    Unknowns apply(Window window, const Unknowns& tensor) const;

private:
    OperatorTrain map_;
    std::vector<Tensor<double, 3>> bonds_;
};

/// For each bond, a fixed train in the train's basis on its canonical side.
class Projections {
public:
    explicit Projections(TensorTrain fixed);

    const TensorTrain& fixed() const { return fixed_; }

    template <class Core>
    void refresh(const Core& core, std::size_t site, Direction direction);

    /// The fixed train, projected on the stored entries of a window.
    template <class Unknowns>
    Vector project(const LocalUnknowns<Unknowns>& local) const;

private:
    TensorTrain fixed_;
    std::vector<Tensor<double, 2>> bonds_;
};

/// A matrix that is known by its action, with a right-hand side or with vectors to stay clear of.
template <class Unknowns>
struct LocalOperator : LocalUnknowns<Unknowns> {
    const OperatorEnvironments* environments;
    std::vector<Vector> vectors;

    Vector apply(const Vector& unknowns) const {
        return this->flattened(environments->apply(this->window(), this->tensor(unknowns)));
    }
    const Vector& right_side() const { return vectors.at(0); }
};

/// What the two problems share: the environments of an operator, and of some fixed trains.
class OperatorProblem {
public:
    OperatorProblem(OperatorTrain map, const std::vector<TensorTrain>& fixed);

    /// The members of a `Problem`, but for its score.
    void check(const std::vector<std::size_t>& dimensions) const;

    template <class F>
    void refresh(const Train<F>& train, std::size_t site, Direction direction) {
        environments_.refresh(train.core(site), site, direction);
        for (Projections& projections : fixed_) {
            projections.refresh(train.core(site), site, direction);
        }
    }

    template <class F>
    LocalOperator<typename F::Unknowns> local(const Train<F>& train, Window window) const {
        LocalOperator<typename F::Unknowns> local{{window, train.contents(window)}, &environments_, {}};
        for (const Projections& projections : fixed_) {
            local.vectors.push_back(projections.project(local));
        }
        return local;
    }

protected:
    OperatorEnvironments environments_;
    std::vector<Projections> fixed_;
};

/// A u = f, by Galerkin projection, which needs the symmetric part of A to be definite.
/// The loss is ‖A u − f‖ / ‖f‖.
class LinearSystem : public OperatorProblem {
public:
    LinearSystem(OperatorTrain map, const TensorTrain& right_side)
        : OperatorProblem(std::move(map), {right_side}) {}

    template <class F>
    Score score(const Train<F>& train) const {
        return residual_of(to_dense(train));
    }

private:
    Score residual_of(const TensorTrain& train) const;
};

/// The lowest eigenvalue of a symmetric operator, among tensors orthogonal to the `known` ones.
/// The loss is the Rayleigh quotient.
class Eigenproblem : public OperatorProblem {
public:
    /// Throws unless the operator is symmetric.
    explicit Eigenproblem(OperatorTrain map, const std::vector<TensorTrain>& known = {});

    /// Infinite while the train is not orthogonal to the known ones.
    template <class F>
    Score score(const Train<F>& train) const {
        const auto centre = local(train, {train.centre().value()});
        return quotient_of(centre.start(), centre.apply(centre.start()), centre.vectors);
    }

private:
    static Score quotient_of(const Vector& state, const Vector& image, const std::vector<Vector>& known);
};

} // namespace eintrain
