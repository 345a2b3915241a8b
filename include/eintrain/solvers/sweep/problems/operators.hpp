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

    /// The part of the operator behind and at a site, times a facing core: (behind, function, operator's
    /// bond, k).
    Tensor<double, 4> half_applied(const Tensor<double, 3>& core, std::size_t site,
                                   Direction direction) const;

    /// An approximate inverse of the operator on one site, or nothing.
    std::function<Tensor<double, 3>(Tensor<double, 3>)> preconditioner(std::size_t site) const;

    /// ⟨u, A u⟩, by refreshing every bond.
    template <class F>
    double sandwich(const Train<F>& train) {
        for (std::size_t site = 0; site < train.order(); ++site) {
            refresh(train.core(site), site, Direction::right);
        }
        return bonds_.back().data()[0];
    }

private:
    void prepare_blocks();

    OperatorTrain map_;
    std::vector<Tensor<double, 3>> bonds_;
    // For block-sparse trains: the entries of the cores that are not zero, if those are few, and the bonds in
    // blocks.
    std::vector<BlockTensor<double, 4>> sparse_map_;
    std::vector<BlockTensor<double, 3>> block_bonds_;
};

/// For each bond, a fixed train in the train's basis on its canonical side.
class Projections {
public:
    explicit Projections(TensorTrain fixed);

    const TensorTrain& fixed() const { return fixed_; }

    template <class Core>
    void refresh(const Core& core, std::size_t site, Direction direction);

    /// Its part behind and at a site, as a facing core.
    Tensor<double, 3> half_projected(std::size_t site, Direction direction) const;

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
    double penalty = 0; ///< how far `apply` lifts each of those vectors

    Vector apply(const Vector& unknowns) const {
        using namespace indices;
        Vector image = this->flattened(environments->apply(this->window(), this->tensor(unknowns)));
        for (const Vector& other : std::span(vectors).first(penalty > 0 ? vectors.size() : 0)) {
            image(s) += penalty * other(t) * unknowns(t) * other(s);
        }
        return image;
    }
    const Vector& right_side() const { return vectors.at(0); }

    /// An approximate inverse, or nothing.
    std::function<Vector(const Vector&)> preconditioner() const {
        if constexpr (Unknowns::storage == Storage::dense) {
            if (auto inverse = this->window().count == 1 ? environments->preconditioner(this->window().first)
                                                         : nullptr) {
                return [this, inverse = std::move(inverse)](const Vector& x) {
                    return this->flattened(inverse(this->tensor(x)));
                };
            }
        }
        return {};
    }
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
        LocalOperator<typename F::Unknowns> local{
            {window, train.contents(window)}, &environments_, {}, penalty_};
        for (const Projections& projections : fixed_) {
            local.vectors.push_back(projections.project(local));
        }
        return local;
    }

    /// Where the operator takes the columns of a facing core, and where the fixed trains go, up to the bond
    /// ahead. Each position of the operator's bond, and each train, counts about as much as any other.
    Tensor<double, 3> images(const Tensor<double, 3>& core, std::size_t site, Direction direction) const;

protected:
    double penalty_ = 0;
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

/// The lowest eigenvalue of a symmetric operator, among tensors orthogonal to the `known` eigenvectors.
/// The loss is the Rayleigh quotient, and the score has its residual.
class Eigenproblem : public OperatorProblem {
public:
    /// Throws unless the operator is symmetric.
    explicit Eigenproblem(OperatorTrain map, const std::vector<TensorTrain>& known = {});

    /// One more known eigenvector, of norm 1. A sweep must build its environments anew.
    void avoid(const TensorTrain& known);

    /// What residuals are measured against: about the standard deviation of the eigenvalues.
    double scale() const;

    /// Infinite while the train is not orthogonal to the known ones.
    template <class F>
    Score score(Train<F> state) const;

private:
    std::optional<OperatorTrain> square_; ///< unless its bonds would be large
    Spectrum spectrum_;
    double lowest_;
};

} // namespace eintrain
