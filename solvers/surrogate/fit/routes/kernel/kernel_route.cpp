#include "kernel_route.hpp"

namespace eintrain::automatic {

using namespace indices;

KernelRoute::KernelRoute(const Rows& rows, bool logarithm) : frame_(rows), sizes_(rows.inputs(), 2) {
    // The linear terms start with half the variance of the constant, together.
    const double half = -std::log(2.1 * real(rows.inputs())) / 2;
    parameters_.add(Role::scale, half, 4);
    parameters_.add(Role::level, half, 6);
    parameters_.add(Role::factorial, 0.5, 0.5);
    parameters_.add(Role::algebraic, 0, 2);
    parameters_.add(Role::main_effect, -1, 4);
    parameters_.add(Role::constant, 0, 8);
    parameters_.add(Role::noise, -8, 20);
    parameters_.all.back().value = -11; // from more noise, high degrees would vanish before they are needed
    if (std::ranges::min(rows.weights.values()) < std::ranges::max(rows.weights.values())) {
        parameters_.add(Role::weighting, 0.5, 0.5);
    }
    parameters_.start_family(1.5);
    for (std::size_t input = 0; input < rows.inputs(); ++input) {
        parameters_.join(Role::scale, input);
    }
    frame_.link.bend = logarithm ? frame_.link.bend_of_logarithm() : 0;
}

void KernelRoute::free_degrees() {
    constexpr std::size_t single_degrees = 8;
    for (const auto& [role, deviation] :
         {std::pair{Role::level, 1.0}, {Role::parity, 1.0}, {Role::interaction, 2.0}}) {
        parameters_.start_family(deviation);
        for (std::size_t input = 0; input < frame_.inputs(); ++input) {
            parameters_.join(role, input);
        }
    }
    parameters_.add(Role::parity, 0, 2);
    parameters_.add(Role::single, 0, 2, all_inputs, 1);
    parameters_.start_family(0.4);
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        for (std::size_t degree = 1; degree <= single_degrees; ++degree) {
            parameters_.join(Role::single, input, degree);
        }
    }
}

void KernelRoute::assume_noise() {
    parameters_.find(Role::noise)->value =
        std::log(0.5 * candidate_->function->error * candidate_->function->error / scale_);
    parameters_.add(Role::interaction, -3, 4);
}

void KernelRoute::free_link() {
    if (parameters_.find(Role::link_bend) == nullptr) {
        parameters_.add(Role::link_bend, frame_.link.bend, 1.5);
        parameters_.add(Role::link_power, 0, 1);
    }
}

void KernelRoute::free_inputs() {
    constexpr std::size_t levels_to_bend = 8;
    parameters_.start_family(0.3);
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        if (const Coordinate& own = frame_.coordinates[input];
            own.law.bounded() && own.most >= levels_to_bend) {
            parameters_.join(Role::bend, input);
        }
    }
}

void KernelRoute::add_ridge(const Rows& rows) {
    // The direction in which the fit is steepest, among those that no ridge covers.
    Matrix gradients;
    gradients(i, n) = gradients_(i, n) * frame_.spread(i);
    Matrix known({frame_.coordinates.size() - frame_.inputs(), frame_.inputs()});
    for (std::size_t ridge = 0; ridge < known.extent(0); ++ridge) {
        known(at(ridge), i) = frame_.coordinates[frame_.inputs() + ridge].direction(i) * frame_.spread(i);
    }
    if (known.size() > 0) {
        const Matrix basis = qr(known(k, i), i | k).q;
        gradients(i, n) -= basis(i, k) * basis(j, k) * gradients(j, n);
    }
    const Vector steepest =
        reshaped(svd(gradients(i, n), i | n, {.max_rank = 1}).left, frame_.centre.shape());
    Vector sums;
    sums(n) = steepest(i) / frame_.spread(i) * (rows.points(i, n) - frame_.centre(i));
    const double length = 0.4 * std::sqrt(real(rows.size())) / (norm(sums) + 1e-6);

    // It starts with about the variance that the others have together.
    double variance = 1e-8;
    for (const auto& mode : spectra(parameters_, sizes_, frame_.inputs())) {
        const auto varying = range(e, 1, mode.joint.size());
        variance += sum(e, mode.joint(varying) + mode.alone(varying));
    }
    const std::size_t ridge = frame_.coordinates.size();
    frame_.coordinates.push_back({.most = 32, .direction = Vector({frame_.inputs()})});
    sizes_.push_back(6);
    parameters_.add(Role::level, std::log(variance), 6, ridge);
    parameters_.add(Role::decay, -1.5, 2, ridge);
    parameters_.add(Role::algebraic, 0, 2, ridge);
    parameters_.add(Role::factorial, 0, 0.5, ridge);
    parameters_.add(Role::interaction, std::min(0.0, -std::log(variance)) - 1, 4, ridge);
    parameters_.start_family(length / std::sqrt(real(frame_.inputs())));
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        parameters_.join(Role::direction, ridge, input, length * steepest.data()[input]);
    }
}

void KernelRoute::cover(const Rows& rows) {
    frame_.cover(rows);
    if (Hyperparameter* bend = parameters_.find(Role::link_bend)) {
        bend->value = frame_.link.bend;
    }
}

void KernelRoute::learn(const Rows& rows, std::size_t steps, Progress& progress) {
    cover(rows);
    std::optional<Evidence> state = evaluate(rows, parameters_);
    for (int attempt = 0; !state && attempt < 20; ++attempt) {
        parameters_.find(Role::noise)->value += 4;
        state = evaluate(rows, parameters_);
    }
    if (!state) {
        detail::fail("the kernel overflows at these points; do they follow their laws?");
    }
    double trust = 1;
    bool calm = false;
    for (std::size_t step = 0;; ++step) {
        sizes_ = state->sizes();
        frame_ = state->frame;
        const Newton newton = linearise(rows, *state, parameters_);
        state->fit.integrate_out(newton.effects);
        resolution_ = 0.03 / sum(n, newton.precision(n));
        cost_ = state->cost() + parameters_.cost();
        Vector shift = newton.prior;
        for (std::size_t place = 0; place < shift.size(); ++place) {
            shift.data()[place] += 1e-12 * newton.information.array()(place, place);
        }
        const Cholesky posterior(newton.information, shift);
        const bool last =
            step == steps || calm || !posterior.definite() || !std::isfinite(norm(newton.gradient));
        Vector precision = newton.precision;
        if (last && posterior.definite()) {
            // Leaving a row out would also have moved the parameters.
            Matrix moved;
            moved(n, a) = state->fit.factor().solve_rows(newton.pulls)(a, n);
            moved = posterior.whiten_rows(std::move(moved));
            precision(n) = precision(n) * map([](double taken) { return std::max(1 - taken, 1e-3); },
                                              moved(n, a) * moved(n, a) / precision(n));
        }
        Vector unseen;
        unseen(n) = state->targets(n) - state->fit.duals()(n) / precision(n);
        const double error = norm(n, sqrt(rows.judging(n)) * (rows.values(n) - frame_.values(unseen, 1)(n))) /
                             (rows.rms(rows.values) + 1e-300);
        if (!progress.step(error) || last) {
            candidate_ = conclude(rows, *state, precision);
            scale_ = state->fit.scale();
            gradients_ = newton.gradients;
            return;
        }
        double gain = 0;
        for (int attempt = 0; attempt < 5 && gain == 0; ++attempt) {
            // The information understates the curvature where a variance has no effect yet.
            Vector damping = shift;
            for (std::size_t place = 0; place < shift.size(); ++place) {
                const double stride = trust * parameters_.all[newton.free[place]].stride();
                damping.data()[place] +=
                    0.3 * std::abs(newton.gradient.data()[place]) / stride + 0.3 / (stride * stride);
            }
            const Vector move = Cholesky(newton.information, damping).solve(newton.gradient);
            double length = std::min(1.0, 2 * trust);
            for (std::size_t place = 0; place < shift.size(); ++place) {
                length = std::min(length, parameters_.all[newton.free[place]].stride() /
                                              std::abs(move.data()[place]));
            }
            Hyperparameters trial = parameters_;
            for (std::size_t place = 0; place < shift.size(); ++place) {
                trial.all[newton.free[place]].value -= length * move.data()[place];
            }
            std::optional<Evidence> next = evaluate(rows, trial);
            if (next) {
                Matrix effects; // in the new unit of the targets
                effects(a, n) = std::exp((next->log_slopes - state->log_slopes) / real(rows.size())) *
                                newton.effects(a, n);
                next->fit.integrate_out(effects);
            }
            if (next && next->cost() + trial.cost() < cost_) {
                gain = cost_ - next->cost() - trial.cost();
                state = std::move(next);
                parameters_ = std::move(trial);
                trust = std::min(trust * (gain > 0.4 * length * double(move(a) * newton.gradient(a)) ? 2 : 1),
                                 2.0);
            } else {
                trust /= 3;
            }
        }
        parameters_.update_priors(newton.free, posterior.inverse_diagonal());
        calm = gain < 0.5 + 0.002 * real(rows.size());
    }
}

Candidate KernelRoute::conclude(const Rows& rows, const Evidence& state, const Vector& precision) const {
    const auto& modes = state.fit.kernel().modes;
    const Vector& duals = state.fit.duals();
    // A product for each row, and then one for each coordinate's own effect.
    Products function{state.frame, std::vector<Matrix>(modes.size()),
                      Vector({rows.size() + modes.size()}, 1.0)};
    function.coefficients(range(t, 0, rows.size())) = duals(t);
    for (std::size_t own = 0; own < modes.size(); ++own) {
        const auto& [functions, joint, alone] = modes[own];
        if (joint.size() == 1) {
            function.coefficients.data()[rows.size() + own] = alone.data()[0] * sum(n, duals(n));
            continue;
        }
        Matrix& factor = function.factors[own] = Matrix({joint.size(), function.coefficients.size()});
        factor(at(0), t) = 1;
        factor(e, range(t, 0, rows.size())) = joint(e) * functions(e, t);
        factor(e, at(rows.size() + own)) = alone(e) * functions(e, n) * duals(n);
    }
    Vector unseen;
    unseen(n) = state.targets(n) - duals(n) / precision(n);
    function.error = norm(unseen(n) - state.targets(n)) / std::sqrt(real(rows.size()));
    Uncertainty uncertainty;
    uncertainty.at_rows(n) = sqrt(state.fit.scale() / precision(n));
    uncertainty.at = [fit = std::make_shared<const KernelFit>(state.fit), frame = state.frame,
                      noise = double(rows.judging(n) * state.fit.kernel().noise(n))](const Matrix& points) {
        std::vector<Matrix> functions;
        for (const auto& mode : fit->kernel().modes) {
            const std::size_t own = functions.size();
            functions.push_back(
                frame.coordinates[own].dictionary(mode.joint.size())(frame.coordinate(own, points)));
        }
        Vector deviations;
        deviations(n) = sqrt(fit->variances(functions, noise)(n));
        return deviations;
    };
    const double noise_share = state.fit.kernel().noise(n) * precision(n) / real(rows.size());
    const Frame& frame = state.frame;
    const char* route = frame.link.bend != 0 ? "warped kernel" : "kernel";
    return {frame.coordinates.size() > frame.inputs() ? "kernel with ridges" : route,
            std::move(function),
            rows,
            unseen,
            std::move(uncertainty),
            std::sqrt(std::max(1 - noise_share, 1 / real(rows.size())))};
}

Frame KernelRoute::frame_without_idle_inputs() const {
    Frame frame = frame_;
    const double error = candidate_->function->error;
    for (std::size_t input = 0; input < frame.inputs(); ++input) {
        if (frame.inputs() > 20 && norm(gradients_(at(input), n)) * frame.spread.data()[input] < 4 * error) {
            frame.coordinates[input].idle = true;
        }
    }
    return frame;
}

Candidate KernelRoute::extended(const Rows& rows) const {
    KernelRoute wider = *this;
    wider.cover(rows);
    wider.resolution_ /= 100;
    const std::optional<Evidence> state = wider.evaluate(rows, wider.parameters_);
    return state ? conclude(rows, *state, state->fit.factor().inverse_diagonal()) : *candidate_;
}

} // namespace eintrain::automatic
