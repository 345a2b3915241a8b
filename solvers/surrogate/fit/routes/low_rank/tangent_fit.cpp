#include "tangent_fit.hpp"

namespace eintrain::automatic {

using namespace indices;

struct TangentFit::Normal {
    Matrix gram;
    Vector descent;
};

TangentFit::TangentFit(const Rows& rows, Surrogate start, double error, std::size_t max_size)
    : rows_(rows), fit_(std::move(start)), max_size_(max_size), noise_(error * error) {
    roots_(n) = sqrt(real(rows.size()) * rows.judging(n));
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
    Cholesky factor(normal_equations(*space).gram);
    if (!factor.definite()) {
        return {fit_, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
    }
    LeaveOneOut left_out = leave_one_out(std::bind_front(&TangentSpace::in_runs, space), std::move(factor),
                                         rows_.points, roots_, std::sqrt(noise_));
    Vector misses;
    misses(n) = residual_(n) / (roots_(n) * left_out.spare(n));
    return {fit_, rows_.rms(misses), rows_.merit(misses), "low rank", std::move(left_out.uncertainty)};
}

TensorTrain TangentFit::widened(std::size_t max_rank) const {
    return tangent().widened(rows_, roots_, residual_, max_rank);
}

} // namespace eintrain::automatic
