#include "process.hpp"

namespace eintrain::automatic::kernel {

using namespace indices;

Process::Process(const Rows& rows, bool logarithm) : frame_(rows, logarithm), sizes_(rows.inputs(), 2) {
    const double half = -std::log(thresholds.linear_share * real(rows.inputs())) / 2;
    parameters_.add(Role::scale, {half, thresholds.scale_deviation});
    parameters_.add(Role::level, {half, thresholds.level_deviation});
    parameters_.add(Role::factorial, thresholds.factorial);
    parameters_.add(Role::algebraic, {0, 2});
    parameters_.add(Role::main_effect, thresholds.main_effect);
    parameters_.add(Role::constant, thresholds.constant);
    parameters_.add(Role::noise, thresholds.noise);
    parameters_.all.back().value = thresholds.first_noise;
    if (std::ranges::min(rows.weights.values()) < std::ranges::max(rows.weights.values())) {
        parameters_.add(Role::weighting, thresholds.weighting);
    }
    parameters_.start_family(thresholds.input_scales);
    for (std::size_t input = 0; input < rows.inputs(); ++input) {
        parameters_.join(Role::scale, input);
    }
}

void Process::free_degrees() {

    for (const auto& [role, deviation] :
         {std::pair{Role::level, 1.0}, {Role::parity, 1.0}, {Role::interaction, 2.0}}) {
        parameters_.start_family(deviation);
        for (std::size_t input = 0; input < frame_.inputs(); ++input) {
            parameters_.join(role, input);
        }
    }
    parameters_.add(Role::parity, {0, 2});
    parameters_.add(Role::single, {0, 2}, all_inputs, 1);
    parameters_.start_family(thresholds.single_degrees);
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        for (std::size_t degree = 1; degree <= thresholds.most_single_degree; ++degree) {
            parameters_.join(Role::single, input, degree);
        }
    }
}

void Process::free_link() {
    if (parameters_.find(Role::link_bend) == nullptr) {
        parameters_.add(Role::link_bend, {frame_.link.bend, thresholds.link_bend});
        parameters_.add(Role::link_power, {0, 1});
    }
}

void Process::free_warps() {
    free_link();

    parameters_.start_family(thresholds.input_bends);
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        if (const Coordinate& own = frame_.coordinates[input];
            own.law.bounded() && own.most >= thresholds.levels_to_bend) {
            parameters_.join(Role::bend, input);
        }
    }
}

void Process::add_ridge(const Rows& rows) {
    // The direction in which the fit is steepest.
    const Vector steepest = reshaped(svd(gradients_(i, n) * frame_.spread(i), i | n, {.max_rank = 1}).left,
                                     frame_.centre.shape());
    Vector sums;
    sums(n) = steepest(i) / frame_.spread(i) * (rows.points(i, n) - frame_.centre(i));
    const double length = thresholds.ridge_spread * std::sqrt(real(rows.size())) / (norm(sums) + 1e-6);

    // It starts with about the variance that the others have together.
    double variance = 1e-8;
    for (const auto& mode : spectra(parameters_, sizes_, frame_.inputs())) {
        const auto varying = range(e, 1, mode.joint.size());
        variance += sum(e, mode.joint(varying) + mode.alone(varying));
    }
    const std::size_t ridge = frame_.coordinates.size();
    frame_.coordinates.push_back(
        {.most = thresholds.most_ridge_size, .direction = Vector({frame_.inputs()})});
    sizes_.push_back(thresholds.ridge_size);
    parameters_.add(Role::level, {std::log(variance), thresholds.level_deviation}, ridge);
    parameters_.add(Role::decay, thresholds.ridge_decay, ridge);
    parameters_.add(Role::algebraic, {0, 2}, ridge);
    parameters_.add(Role::factorial, {0, thresholds.factorial.deviation}, ridge);
    parameters_.add(Role::interaction,
                    {std::min(0.0, -std::log(variance)) - 1, thresholds.main_effect.deviation}, ridge);
    parameters_.start_family(length / std::sqrt(real(frame_.inputs())));
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        parameters_.join(Role::direction, ridge, input, length * steepest[input]);
    }
}

void Process::cover(const Rows& rows) {
    frame_.cover(rows);
    if (Hyperparameter* bend = parameters_.find(Role::link_bend)) {
        bend->value = frame_.link.bend;
    }
}

void Process::learn(const Rows& rows, std::size_t steps, Progress& progress) {
    cover(rows);
    std::optional<Evidence> state = evaluate(rows, parameters_);
    for (double& noise = parameters_.find(Role::noise)->value; !state && noise < -std::log(tiny);) {
        noise += thresholds.variance_stride;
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
        Newton newton = linearise(rows, *state, parameters_);
        state->fit.integrate_out(newton.effects);
        resolution_ = thresholds.resolution / sum(n, newton.precision(n));
        cost_ = state->cost() + parameters_.cost();
        newton.prior(a) += thresholds.jitter * newton.information(a, a);
        const Cholesky posterior(newton.information, newton.prior);
        const bool last =
            step == steps || calm || !posterior.definite() || !std::isfinite(norm(newton.gradient));
        Vector precision = newton.precision;
        if (last && posterior.definite()) {
            // Leaving a row out would also have moved the parameters.
            Matrix moved;
            moved(n, a) = state->fit.factor().solve_rows(newton.shifts)(a, n);
            moved = posterior.whiten_rows(std::move(moved));
            const auto spare = [](double taken) { return std::max(1 - taken, thresholds.least_spare); };
            precision(n) = precision(n) * map(spare, moved(n, a) * moved(n, a) / precision(n));
        }
        Vector unseen;
        unseen(n) = state->targets(n) - state->fit.duals()(n) / precision(n);
        if (!progress.step(relative_error(frame_.values(unseen, 1), rows.values, rows.tempered)) || last) {
            candidate_ = conclude(rows, *state, precision);
            gradients_ = newton.gradients;
            return;
        }
        calm = take_step(rows, newton, *state, trust) <
               thresholds.calm + thresholds.calm_per_row * real(rows.size());
        parameters_.update_priors(newton.free, posterior.inverse_diagonal());
    }
}

double Process::take_step(const Rows& rows, const Newton& newton, Evidence& state, double& trust) {
    Vector strides(newton.prior.shape());
    std::ranges::transform(newton.free, strides.data(),
                           [&](std::size_t place) { return parameters_.all[place].stride(); });
    for (int attempt = 0; attempt < thresholds.step_attempts; ++attempt, trust /= 3) {
        Vector damping;
        damping(a) = newton.prior(a) + thresholds.damping *
                                           (abs(newton.gradient(a)) + 1 / (trust * strides(a))) /
                                           (trust * strides(a));
        const Vector move = Cholesky(newton.information, damping).solve(newton.gradient);
        double length = std::min(1.0, 2 * trust);
        for (std::size_t place = 0; place < move.size(); ++place) {
            length = std::min(length, strides[place] / std::abs(move[place]));
        }
        Hyperparameters trial = parameters_;
        for (std::size_t place = 0; place < move.size(); ++place) {
            trial.all[newton.free[place]].value -= length * move[place];
        }
        if (std::optional<Evidence> next = evaluate(rows, trial)) {
            Matrix effects; // in the new unit of the targets
            effects(a, n) =
                std::exp((next->log_slopes - state.log_slopes) / real(rows.size())) * newton.effects(a, n);
            next->fit.integrate_out(effects);
            if (const double gain = cost_ - next->cost() - trial.cost(); gain > 0) {
                state = std::move(*next);
                parameters_ = std::move(trial);
                trust = std::min(
                    trust *
                        (gain > thresholds.good_step * length * double(move(a) * newton.gradient(a)) ? 2 : 1),
                    2.0);
                return gain;
            }
        }
    }
    return 0;
}

Candidate Process::conclude(const Rows& rows, const Evidence& state, const Vector& precision) const {
    const auto& modes = state.fit.kernel().modes;
    const Vector& duals = state.fit.duals();
    // A product for each row, and then one for each coordinate's own effect.
    Products function{state.frame, std::vector<Matrix>(modes.size()),
                      Vector({rows.size() + modes.size()}, 1.0)};
    function.coefficients(range(t, 0, rows.size())) = duals(t);
    for (std::size_t own = 0; own < modes.size(); ++own) {
        const auto& [functions, joint, alone] = modes[own];
        if (joint.size() == 1) {
            function.coefficients[rows.size() + own] = alone[0] * sum(n, duals(n));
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
                      noise = double(rows.tempered(n) * state.fit.kernel().noise(n))](const Matrix& points) {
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

Candidate Process::extended(const Rows& rows) const {
    Process wider = *this;
    wider.cover(rows);
    wider.resolution_ *= thresholds.fine_resolution;
    const std::optional<Evidence> state = wider.evaluate(rows, wider.parameters_);
    return state ? conclude(rows, *state, state->fit.factor().inverse_diagonal()) : *candidate_;
}

} // namespace eintrain::automatic::kernel
