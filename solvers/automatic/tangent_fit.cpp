#include "tangent_fit.hpp"

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/formats/algebra.hpp>

namespace eintrain::automatic {

using namespace indices;

struct TangentFit::Normal {
    Matrix gram;
    Vector descent;
};

TangentFit::TangentFit(const Rows& rows, Surrogate start, double error, std::size_t max_size)
    : rows_(rows), fit_(std::move(start)), max_size_(max_size), noise_(error * error) {
    roots_(n) = sqrt(real(rows.size()) * judging_weights(rows.weights)(n));
    residual_ = residual_of(fit_.train);
}

Vector TangentFit::residual_of(const TensorTrain& train) const {
    Vector residual;
    residual(n) = roots_(n) * (rows_.values(n) - Surrogate{fit_.inputs, train}(rows_.laws, rows_.points)(n));
    return residual;
}

auto TangentFit::normal_equations(const TangentSpace& space) const -> Normal {
    Normal normal{Matrix({space.entries.size(), space.entries.size()})};
    normal.descent(s) = -space.precisions(s) * space.entries(s);
    space.in_runs(rows_.points, roots_, [&](const Matrix& jacobian, std::size_t first) {
        normal.gram(s, t) += jacobian(s, n) * jacobian(t, n);
        normal.descent(s) += jacobian(s, n) * residual_(range(n, first, first + jacobian.extent(1)));
    });
    normal.gram(s, s) = (1 + 1e-13) * normal.gram(s, s) + space.precisions(s);
    return normal;
}

bool TangentFit::step() {
    const TangentSpace space = tangent();
    Normal normal = normal_equations(space);
    const double rows = real(rows_.size());
    const Cholesky factor(std::move(normal.gram), Vector(space.entries.shape(), damping_ * rows));
    if (!factor.definite() || !std::isfinite(norm(normal.descent))) {
        damping_ = 10 * damping_ + 1e-6;
        return true;
    }
    const Vector step = factor.solve(normal.descent);
    const double taken = real(step.size()) - double(space.precisions(s) * factor.inverse_diagonal()(s));
    const auto objective = [&](const Vector& residual, double length) {
        return double(residual(n) * residual(n)) +
               double(space.precisions(s) * pow(space.entries(s) + length * step(s), 2));
    };
    const double before = objective(residual_, 0);
    double length = 1;
    for (; length > 0.1; length /= 2) {
        TensorTrain trial = space.moved(step, length);
        if (Vector residual = residual_of(trial); objective(residual, length) < before + noise_) {
            fit_.train = std::move(trial);
            residual_ = std::move(residual);
            break;
        }
    }
    damping_ = length == 1 ? damping_ / 10 : (length < 0.4 ? 4 * damping_ + 1e-3 : damping_);
    const double spare = std::max(rows - taken, 0.02 * rows);
    const double size = norm(n, roots_(n) * rows_.values(n));
    const double squares = std::pow(norm(residual_) + 2e-16 * size, 2);
    // Without rows to spare, the residual says nothing of the noise.
    noise_ = std::max(squares / spare, spare < 0.08 * rows ? 2 * noise_ : 0.01 * noise_);
    score_ = {std::sqrt(squares) / size, std::sqrt(squares) / size * rows / spare};
    return true;
}

Judged TangentFit::judged() const {
    const auto space = std::make_shared<const TangentSpace>(tangent());
    const auto factor = std::make_shared<const Cholesky>(normal_equations(*space).gram);
    if (!factor->definite()) {
        return {fit_, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
    }
    const auto leverages = [space, factor](const Matrix& points, const Vector& roots) {
        Vector all(roots.shape());
        space->in_runs(points, roots, [&](const Matrix& jacobian, std::size_t first) {
            all(range(n, first, first + jacobian.extent(1))) = leverages_of(jacobian, *factor)(n);
        });
        return all;
    };
    Vector spare;
    spare(n) =
        map([](double leverage) { return std::max(1 - leverage, 1e-3); }, leverages(rows_.points, roots_)(n));
    Vector misses;
    misses(n) = residual_(n) / (roots_(n) * spare(n));
    const Vector weights = judging_weights(rows_.weights);
    Judged result{fit_, weighted_norm(weights, misses), merit_of(weights, misses), "low rank"};
    result.uncertainty.at_rows(n) = sqrt(noise_ / spare(n)) / roots_(n);
    result.uncertainty.at = [leverages, noise = noise_,
                             typical_weight = double(sum(n, pow(roots_(n), 4))) /
                                              real(rows_.size())](const Matrix& points) {
        Vector deviations;
        deviations(n) =
            sqrt(noise * (1 / typical_weight + leverages(points, Vector({points.extent(1)}, 1.0))(n)));
        return deviations;
    };
    return result;
}

TensorTrain TangentFit::widened(std::size_t max_rank) const {
    return tangent().widened(rows_, roots_, residual_, max_rank);
}

} // namespace eintrain::automatic
