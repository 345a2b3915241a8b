// Gauss-Newton steps on the tangent space of a train. They move all cores at once, so near the limit of what
// the samples can tell they converge in tens of steps where ALS takes thousands.
#pragma once

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/formats/tangent.hpp>
#include <eintrain/solvers/sweep/problems/regression.hpp>

namespace eintrain {

/// Takes a design (unknown, sample) on the run of samples from `first` on.
using DesignVisitor = std::function<void(const Tensor<double, 2>& design, std::size_t first)>;

/// A ridge penalty for each entry of a centre. An infinite one holds the entry where it is.
using CentrePenalties = std::function<Tensor<double, 3>(const Tensor<double, 3>& centre)>;

/// A regression, linearised at a train. Its unknowns are the entries of all the centres, without the rows
/// that fix the gauge. Each bond has the basis of its singular vectors.
class TangentRegression {
public:
    explicit TangentRegression(TensorTrain point, const CentrePenalties& penalties = {});

    const TangentSpace<Dense>& space() const { return space_; }

    /// The unknowns' present values, and their penalties.
    const Vector& start() const { return start_; }
    const Vector& penalties() const { return penalties_; }

    /// The Jacobian at some samples, with each sample's column times its scale, a run of samples at a time.
    void design(const Features& features, const VectorView& scales, const DesignVisitor& visit) const;

    /// Of a step in the unknowns, with the penalties.
    struct NormalEquations {
        Tensor<double, 2> matrix;
        Vector descent;
    };
    NormalEquations normal_equations(const Features& features, const VectorView& weights,
                                     const VectorView& residual) const;

    /// The point plus a step, rounded to the point's ranks, or to less within a relative tolerance.
    TensorTrain moved(const Vector& step, double tolerance = 0) const;

private:
    TangentSpace<Dense> space_;
    std::vector<std::vector<std::size_t>> free_; ///< for each site, the entries that are unknowns
    Vector start_;
    Vector penalties_;
};

/// For `GaussNewton`.
struct GaussNewtonOptions {
    CentrePenalties penalties; ///< none by default
    double tolerance = 0;      ///< for the rounding after a step, which may lower the ranks
    double slack = 0;          ///< by which a step may raise the penalised mean squared error
    double damping = 0;        ///< Levenberg's, relative to the Gram matrix; it adapts
};

/// A stepper for `run`, in which a sweep is one step. Its time grows with the samples times the square of the
/// train's parameters.
class GaussNewton {
public:
    GaussNewton(TensorTrain start, Regression problem, GaussNewtonOptions options = {});

    bool step();
    const TensorTrain& train() const { return train_; }
    Score score() const { return problem.score(predictions_); }

    /// The train's value at each sample.
    const Vector& predictions() const { return predictions_; }

    /// How many unknowns the samples determined in the last step, and not the penalties. Empty if its matrix
    /// was singular.
    std::optional<double> determined() const { return determined_; }

    const Regression problem;
    GaussNewtonOptions options;

private:
    Vector values_of(const TensorTrain& train) const;

    TensorTrain train_;
    Vector weights_; ///< 0 for the held-out samples
    Vector predictions_;
    std::optional<double> determined_;
};

} // namespace eintrain
