#include "evidence.hpp"
#include "knob.hpp"

namespace eintrain::automatic {

using namespace indices;

namespace {

constexpr double largest_input_bend = 3.2;

double value_of(const Hyperparameters& parameters, Role role) {
    const auto found = std::ranges::find(parameters.all, role, &Hyperparameter::role);
    return found == parameters.all.end() ? 0 : found->value;
}

Frame framed(Frame frame, const Hyperparameters& parameters) {
    // The likelihood has a pole where the link has, so that stays at 0 or a little way off.
    const bool one_sign = frame.link.low > 0 || frame.link.high < 0;
    const double logarithm = one_sign ? frame.link.bend_of_logarithm() : 0;
    for (const Hyperparameter& own : parameters.all) {
        if (own.role == Role::link_bend) {
            frame.link.bend = std::clamp(own.value, std::min(-3.0, logarithm - 0.5), std::max(3.0, logarithm + 0.5));
        } else if (own.role == Role::link_power) {
            frame.link.power = std::clamp(own.value, -4.0, 4.0);
        } else if (own.role == Role::bend) {
            frame.coordinates[own.coordinate].bend = largest_input_bend * std::tanh(own.value / largest_input_bend);
        } else if (own.role == Role::direction) {
            frame.coordinates[own.coordinate].direction.data()[own.index] = own.value / frame.spread.data()[own.index];
        }
    }
    return frame;
}

Vector log_weights(const Rows& rows) {
    Vector logs;
    logs(n) = log(rows.weights(n) / (sum(m, rows.weights(m)) / real(rows.size())));
    return logs;
}

/// Calls `visit(coordinate)` for those whose variances a parameter changes.
void for_its_coordinates(const Hyperparameter& own, std::size_t inputs, const auto& visit) {
    const bool shared = own.coordinate == all_inputs;
    for (std::size_t coordinate = shared ? 0 : own.coordinate; coordinate < (shared ? inputs : own.coordinate + 1);
         ++coordinate) {
        visit(coordinate);
    }
}

Vector profile_of(const Hyperparameter& own, std::size_t size, bool joint) {
    Vector profile({size});
    for (std::size_t degree = 1; degree < size; ++degree) {
        profile.data()[degree] = own.profile(degree, joint);
    }
    return profile;
}

/// The variances of the first `sizes` functions of each coordinate.
std::vector<ProductKernel::Mode> spectra(const Hyperparameters& parameters, const std::vector<std::size_t>& sizes,
                                         std::size_t inputs) {
    std::vector<ProductKernel::Mode> modes;
    std::ranges::transform(sizes, std::back_inserter(modes), [](std::size_t size) {
        return ProductKernel::Mode{{}, Vector({size}), Vector({size})};
    });
    for (const Hyperparameter& own : parameters.all) {
        if (own.role < Role::constant) {
            for_its_coordinates(own, inputs, [&](std::size_t coordinate) {
                for (std::size_t degree = 1; degree < sizes[coordinate]; ++degree) {
                    modes[coordinate].joint.data()[degree] += own.value * own.profile(degree, true);
                    modes[coordinate].alone.data()[degree] += own.value * own.profile(degree, false);
                }
            });
        }
    }
    for (auto& mode : modes) {
        mode.joint(e) = exp(mode.joint(e));
        mode.alone(e) = exp(mode.alone(e));
        mode.alone.data()[0] = 0;
    }
    modes[0].alone.data()[0] = std::exp(value_of(parameters, Role::constant));
    return modes;
}

/// Each dictionary grows a little, or shrinks, to the functions whose variance is above the resolution.
std::vector<std::size_t> resolved_sizes(const Hyperparameters& parameters, const Frame& frame,
                                        std::vector<std::size_t> sizes, double resolution) {
    for (std::size_t own = 0; own < sizes.size(); ++own) {
        sizes[own] = std::min(sizes[own] + 2 + sizes[own] / 3, frame.coordinates[own].most);
    }
    const auto modes = spectra(parameters, sizes, frame.inputs());
    double all = 1;
    for (const auto& mode : modes) {
        all *= sum(e, mode.joint(e));
    }
    for (const std::size_t budget = 160 + 3 * sizes.size();; resolution = 4 * resolution + 1e-30) {
        for (std::size_t own = 0; own < sizes.size(); ++own) {
            const auto& [functions, joint, alone] = modes[own];
            const double others = all / sum(e, joint(e));
            std::size_t& size = sizes[own];
            while (size > 1 && !(joint.data()[size - 1] * others + alone.data()[size - 1] > resolution)) {
                --size;
            }
        }
        if (std::reduce(sizes.begin(), sizes.end()) <= budget || !std::isfinite(resolution)) {
            return sizes;
        }
    }
}

} // namespace

struct KernelRoute::State {
    Frame frame;
    std::vector<Vector> positions; ///< each coordinate at the rows
    Vector targets;
    KernelFit fit;
    double log_slopes;

    double cost() const { return fit.cost() - log_slopes; } ///< without the prior
};

/// The cost's gradient, and the average information in place of its Hessian.
struct KernelRoute::Newton {
    std::vector<std::size_t> free;
    Vector gradient;
    Matrix information;
    Vector prior; ///< precisions
    Matrix pulls; ///< (parameter, row): information = pulls K⁻¹ pullsᵀ
    Vector precision;
 Matrix effects; ///< see `KernelFit::integrate_out`
};

KernelRoute::KernelRoute(const Rows& rows, bool logarithm) : frame_(rows), sizes_(rows.inputs(), 2) {
    parameters_.add(Role::scale, -std::log(2.1 * real(rows.inputs())) / 2, 4);
    parameters_.add(Role::level, -std::log(2.1 * real(rows.inputs())) / 2, 6);
    parameters_.add(Role::factorial, 0.5, KNOB("FAC", 0.5));
    parameters_.add(Role::algebraic, 0, KNOB("ALG", 2));
    parameters_.add(Role::main_effect, -1, KNOB("MAIN", 4));
    parameters_.add(Role::constant, 0, 8);
    parameters_.add(Role::noise, -8, 20);
    parameters_.all.back().value = KNOB("NZ", -11);
    if (std::ranges::min(rows.weights.values()) < std::ranges::max(rows.weights.values())) {
        parameters_.add(Role::weighting, 0.5, 0.5);
    }
    parameters_.start_family(KNOB("SC", 1.5));
    for (std::size_t input = 0; input < rows.inputs(); ++input) {
        parameters_.join(Role::scale, input);
    }
    frame_.link.bend = logarithm ? frame_.link.bend_of_logarithm() : 0;
}

void KernelRoute::free_degrees() {
    constexpr std::size_t single_degrees = 8;
    for (const auto& [role, deviation] : {std::pair{Role::level, KNOB("LV", 1.0)}, {Role::parity, KNOB("PA", 1.0)}, {Role::interaction, KNOB("IN", 2.0)}}) {
        parameters_.start_family(deviation);
        for (std::size_t input = 0; input < frame_.inputs(); ++input) {
            parameters_.join(role, input);
        }
    }
    parameters_.add(Role::parity, 0, 2);
    parameters_.add(Role::single, 0, 2, all_inputs, 1);
    parameters_.start_family(KNOB("SI", 0.4));
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        for (std::size_t degree = 1; degree <= single_degrees; ++degree) {
            parameters_.join(Role::single, input, degree);
        }
    }
}

void KernelRoute::assume_noise() {
    parameters_.find(Role::noise)->value = std::log(KNOB("AN", 0.5) * candidate_->function.error * candidate_->function.error / scale_);
    parameters_.add(Role::interaction, -KNOB("AI", 3), 4);
}

void KernelRoute::free_link() {
    parameters_.add(Role::link_bend, frame_.link.bend, 1.5);
    parameters_.add(Role::link_power, 0, 1);
}

void KernelRoute::free_inputs() {
    constexpr std::size_t levels_to_bend = 8;
    parameters_.start_family(KNOB("BE", 0.3));
    for (std::size_t input = 0; input < frame_.inputs() && KNOB("BEND", 1); ++input) {
        if (const Coordinate& own = frame_.coordinates[input]; own.law.bounded() && own.most >= levels_to_bend) {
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
    const Vector steepest = reshaped(svd(gradients(i, n), i | n, {.max_rank = 1}).left, frame_.centre.shape());
    Vector sums;
    sums(n) = steepest(i) / frame_.spread(i) * (rows.points(i, n) - frame_.centre(i));
    const double length = KNOB("RW", 0.4) * std::sqrt(real(rows.size())) / (norm(sums) + 1e-6);

    // It starts with about the variance that the others have together.
    double variance = 1e-8;
    for (const auto& mode : spectra(parameters_, sizes_, frame_.inputs())) {
        const auto varying = range(e, 1, mode.joint.size());
        variance += sum(e, mode.joint(varying) + mode.alone(varying));
    }
    const std::size_t ridge = frame_.coordinates.size();
    frame_.coordinates.push_back({.most = 32, .direction = Vector({frame_.inputs()})});
    sizes_.push_back(6);
    parameters_.add(Role::level, std::log(variance) + KNOB("RL", 0), 6, ridge);
    parameters_.add(Role::decay, -1.5, 2, ridge);
    parameters_.add(Role::algebraic, 0, 2, ridge);
    parameters_.add(Role::factorial, 0, 0.5, ridge);
    parameters_.add(Role::interaction, std::min(0.0, -std::log(variance)) - 1, 4, ridge);
    parameters_.start_family(length / std::sqrt(real(frame_.inputs())));
    for (std::size_t input = 0; input < frame_.inputs(); ++input) {
        parameters_.join(Role::direction, ridge, input, length * steepest.data()[input]);
    }
}

auto KernelRoute::evaluate(const Rows& rows, const Hyperparameters& parameters) const -> std::optional<State> {
    Frame frame = framed(frame_, parameters);
    ProductKernel kernel{spectra(parameters, resolved_sizes(parameters, frame, sizes_, resolution_), frame.inputs())};
    std::vector<Vector> positions;
    Vector diagonal({rows.size()}, 1.0);
    Vector alone({rows.size()});
    for (std::size_t own = 0; own < kernel.modes.size(); ++own) {
        auto& mode = kernel.modes[own];
        positions.push_back(frame.coordinate(own, rows.points));
        mode.functions = Dictionary::orthonormal(mode.joint.size(), frame.coordinates[own].law)(positions.back());
        diagonal(n) = diagonal(n) * mode.joint(e) * mode.functions(e, n) * mode.functions(e, n);
        alone(n) += mode.alone(e) * mode.functions(e, n) * mode.functions(e, n);
    }
    // Rounding errors in the kernel act as noise too.
    const double rounding = KNOB("RO", 4e-16) * std::sqrt(real(rows.size()));
    kernel.noise(n) = exp(value_of(parameters, Role::noise) - value_of(parameters, Role::weighting) * log_weights(rows)(n)) +
                      rounding * (diagonal(n) + alone(n));
    Vector targets = frame.targets(rows);
    KernelFit fit(std::move(kernel), targets);
    const double log_slopes = sum(n, frame.log_slopes(rows)(n));
    if (!std::isfinite(fit.cost() - log_slopes)) {
        return std::nullopt;
    }
    return State{std::move(frame), std::move(positions), std::move(targets), std::move(fit), log_slopes};
}

auto KernelRoute::linearise(const Rows& rows, const State& state) -> Newton {
    const Frame& frame = state.frame;
    const auto& modes = state.fit.kernel().modes;
    const Vector& duals = state.fit.duals();
    std::vector<Matrix> slopes;
    for (std::size_t own = 0; own < modes.size(); ++own) {
        slopes.push_back(Dictionary::orthonormal(sizes_[own], frame.coordinates[own].law).derivatives(state.positions[own]));
    }
    const KernelFit::Derivatives derivatives = state.fit.derivatives(slopes);
    Newton newton{.precision = derivatives.precision};
    for (std::size_t place = 0; place < parameters_.all.size(); ++place) {
        const Hyperparameter& own = parameters_.all[place];
        const std::size_t needs = own.role == Role::single ? own.index + 1 : (own.role == Role::bend || own.role == Role::parity ? 3 : 2);
        if (own.coordinate == all_inputs || sizes_[own.coordinate] >= (own.role == Role::bend ? 2 : needs)) {
            newton.free.push_back(place);
        }
    }
    newton.gradient = newton.prior = Vector({newton.free.size()});
    newton.pulls = Matrix({newton.free.size(), rows.size()});
    Vector noise;
    noise(n) = exp(value_of(parameters_, Role::noise) - value_of(parameters_, Role::weighting) * log_weights(rows)(n));

    for (std::size_t place = 0; place < newton.free.size(); ++place) {
        const Hyperparameter& own = parameters_.all[newton.free[place]];
        const auto pull = newton.pulls(at(place), n);
        double& gradient = newton.gradient.data()[place];
        const auto change_variances = [&](std::size_t coordinate, const Vector& joint, const Vector& alone) {
            const auto& changes = derivatives.modes[coordinate];
            gradient += joint(e) * changes.joint(e) + alone(e) * changes.alone(e);
            pull += joint(e) * changes.joint_pull(e, n) + alone(e) * changes.alone_pull(e, n);
        };
        // A change of the mean carries twice the information of one of the variances, for its size.
        const auto change_targets = [&](const Vector& change, double of_log_slopes) {
            gradient = duals(n) * change(n) / state.fit.scale() - of_log_slopes * state.fit.freedom() / real(rows.size());
            pull = -std::numbers::sqrt2 * change(n);
        };
        const auto move_rows = [&](const Vector& change) {
            gradient = derivatives.modes[own.coordinate].position(n) * change(n);
            pull = std::numbers::sqrt2 * derivatives.modes[own.coordinate].slope(n) * change(n);
        };
        constexpr double nudge = 1e-4;
        const auto nudged = [&](double by) {
            Hyperparameters alone;
            alone.all = {own};
            alone.all[0].value += by;
            return framed(frame, alone);
        };
        const auto standardised = [&](std::size_t input) {
            return (rows.points(at(input), n) - frame.centre.data()[input]) / frame.spread.data()[input];
        };
        Vector change;
        if (own.role < Role::constant) {
            for_its_coordinates(own, frame.inputs(), [&](std::size_t coordinate) {
                change_variances(coordinate, profile_of(own, sizes_[coordinate], true), profile_of(own, sizes_[coordinate], false));
            });
        } else if (own.role == Role::constant) {
            change = Vector({sizes_[0]});
            change.data()[0] = 1;
            change_variances(0, Vector({sizes_[0]}), change);
        } else if (own.role == Role::noise || own.role == Role::weighting) {
            change = noise;
            if (own.role == Role::weighting) {
                change(n) = -noise(n) * log_weights(rows)(n);
            }
            gradient = derivatives.noise(n) * change(n) / state.fit.kernel().noise(n);
            pull = change(n) * duals(n);
        } else if (own.role == Role::direction) {
            const Vector& position = state.positions[own.coordinate];
            change(n) = (1 - position(n) * position(n)) * standardised(own.index);
            move_rows(change);
        } else if (own.role == Role::bend) {
            change(n) = (nudged(nudge).coordinate(own.coordinate, rows.points)(n) - state.positions[own.coordinate](n)) / nudge;
            move_rows(change);
        } else {
            const Frame above = nudged(nudge);
            const Frame below = nudged(-nudge);
            change(n) = (above.targets(rows)(n) - below.targets(rows)(n)) / (2 * nudge);
            change_targets(change, sum(n, above.log_slopes(rows)(n) - below.log_slopes(rows)(n)) / (2 * nudge));
        }
        gradient += (own.value - own.mean) / own.variance;
        newton.prior.data()[place] = 1 / own.variance;
    }
    const auto shaping = std::ranges::count_if(newton.free, [&](std::size_t place) { return parameters_.all[place].role >= Role::link_bend; });
    newton.effects = Matrix({static_cast<std::size_t>(shaping), rows.size()});
    for (std::size_t place = 0, row = 0; place < newton.free.size(); ++place) {
        if (const Hyperparameter& own = parameters_.all[newton.free[place]]; own.role >= Role::link_bend) {
            newton.effects(at(row++), n) = std::sqrt(own.variance / 2) * newton.pulls(at(place), n);
        }
    }
    // The kernel's scale follows, so what a parameter does to that costs nothing.
    Vector along;
    along(a) = newton.pulls(a, n) * duals(n) / (real(rows.size()) * state.fit.scale());
    newton.pulls(a, n) = (newton.pulls(a, n) - along(a) * state.targets(n)) / std::sqrt(2 * state.fit.scale());
    const Matrix whitened = state.fit.factor().whiten_rows(newton.pulls);
    newton.information(a, b) = whitened(a, n) * whitened(b, n);

    gradients_ = Matrix(rows.points.shape());
    for (std::size_t own = 0; own < modes.size(); ++own) {
        const Vector& slope = derivatives.modes[own].slope;
        const Vector& position = state.positions[own];
        if (const Coordinate& coordinate = frame.coordinates[own]; own < frame.inputs()) {
            gradients_(at(own), n) += slope(n) * exp(map([&](double x) { return Warp{.bend = coordinate.bend}.log_slope(x); }, rows.points(at(own), n)));
        } else {
            gradients_(i, n) += coordinate.direction(i) * slope(n) * (1 - position(n) * position(n));
        }
    }
    return newton;
}

void KernelRoute::learn(const Rows& rows, std::size_t steps, Progress& progress) {
    frame_.cover(rows.values);
    if (Hyperparameter* bend = parameters_.find(Role::link_bend)) {
        bend->value = frame_.link.bend;
    }
    std::optional<State> state = evaluate(rows, parameters_);
    for (int attempt = 0; !state && attempt < 20; ++attempt) {
        parameters_.find(Role::noise)->value += 4;
        state = evaluate(rows, parameters_);
    }
    if (!state) {
        detail::fail("the kernel overflows at these points; do they follow their laws?");
    }
    const Vector judging = judging_weights(rows.weights);
    double trust = 1;
    for (std::size_t step = 0, calm = 0;; ++step) {
        std::ranges::transform(state->fit.kernel().modes, sizes_.begin(), [](const auto& mode) { return mode.joint.size(); });
        frame_ = state->frame;
        Newton newton = linearise(rows, *state);
        if (step == 0 && newton.effects.size() > 0 && KNOB("FIRST", 0)) { state->fit.integrate_out(newton.effects); newton = linearise(rows, *state); }
        state->fit.integrate_out(newton.effects);
        resolution_ = KNOB("RES", 0.03) / sum(n, newton.precision(n));
        cost_ = state->cost() + parameters_.cost();
        Vector shift = newton.prior;
        for (std::size_t place = 0; place < shift.size(); ++place) {
            shift.data()[place] += 1e-12 * newton.information.array()(place, place);
        }
        const Cholesky posterior(newton.information, shift);
        const bool last = step == steps || calm == KNOB("CALM", 1) || !posterior.definite();
        Vector precision = newton.precision;
        if (last && posterior.definite()) {
            // Leaving a row out would also have moved the parameters.
            Matrix moved;
            moved(n, a) = state->fit.factor().solve_rows(newton.pulls)(a, n);
            moved = posterior.whiten_rows(std::move(moved));
            precision(n) = precision(n) * map([](double taken) { return std::max(1 - taken, 1e-3); }, moved(n, a) * moved(n, a) / precision(n));
        }
        Vector unseen;
        unseen(n) = state->targets(n) - state->fit.duals()(n) / precision(n);
        const double error = norm(n, sqrt(judging(n)) * (rows.values(n) - frame_.values(unseen, 1)(n))) / (weighted_norm(judging, rows.values) + 1e-300);
        TRACE(2, "   step {} cost {:.1f} loo {:.2e} trust {:.2f} free {} sizes {} noise {:.1f} link {:.2f} {:.2f}", step, cost_, error, trust, newton.free.size(), std::reduce(sizes_.begin(), sizes_.end()), value_of(parameters_, Role::noise), frame_.link.bend, frame_.link.power);
        if (!progress.step(error) || last) {
            candidate_ = conclude(rows, *state, precision);
 scale_ = state->fit.scale();
            return;
        }
        double gain = 0;
        for (int attempt = 0; attempt < 5 && gain == 0; ++attempt) {
            Vector damping = shift;
            for (std::size_t place = 0; place < shift.size(); ++place) {
                const double stride = trust * parameters_.all[newton.free[place]].stride();
                damping.data()[place] += KNOB("GD", 0.3) * std::min(std::abs(newton.gradient.data()[place]), KNOB("GM", 1e9)) / stride + KNOB("LM", 0.3) / (stride * stride);
            }
            const Vector move = Cholesky(newton.information, damping).solve(newton.gradient);
            double length = std::min(1.0, 2 * trust);
            for (std::size_t place = 0; place < shift.size(); ++place) {
                length = std::min(length, parameters_.all[newton.free[place]].stride() / std::abs(move.data()[place]));
            }
            Hyperparameters trial = parameters_;
            for (std::size_t place = 0; place < shift.size(); ++place) {
                trial.all[newton.free[place]].value -= length * move.data()[place];
            }
            std::optional<State> next = evaluate(rows, trial);
            if (next) {
                Matrix effects; // in the new unit of the targets
 effects(a, n) = std::exp((next->log_slopes - state->log_slopes) / real(rows.size())) * newton.effects(a, n);
 next->fit.integrate_out(effects);
            }
            if (next && next->cost() + trial.cost() < cost_) {
                gain = cost_ - next->cost() - trial.cost();
                state = std::move(next);
                parameters_ = std::move(trial);
                trust = std::min(trust * (gain > 0.4 * length * double(move(a) * newton.gradient(a)) ? 2 : 1), KNOB("TM", 2));
            } else {
                trust /= 3;
            }
        }
        parameters_.update_priors(newton.free, posterior.inverse_diagonal());
        calm = gain < KNOB("GAIN", 0.5) + KNOB("GAINN", 0.002) * real(rows.size()) ? calm + 1 : 0;
    }
}

Candidate KernelRoute::conclude(const Rows& rows, const State& state, const Vector& precision) const {
    const auto& modes = state.fit.kernel().modes;
    const Vector& duals = state.fit.duals();
    // A product for each row, and then one for each coordinate's own effect.
    Products function{state.frame, std::vector<Matrix>(modes.size()), Vector({rows.size() + modes.size()}, 1.0)};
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
    Vector misses;
    misses(n) = rows.values(n) - state.frame.values(unseen, function.error)(n);
    Vector spreads;
    spreads(n) = sqrt(state.fit.scale() / precision(n));
    const Uncertainty uncertainty{
        [fit = std::make_shared<const KernelFit>(state.fit), function = std::make_shared<const Products>(function),
         noise = double(judging_weights(rows.weights)(n) * state.fit.kernel().noise(n))](const Matrix& points) {
            std::vector<Matrix> functions;
            for (const auto& mode : fit->kernel().modes) {
                const std::size_t own = functions.size();
                functions.push_back(Dictionary::orthonormal(mode.joint.size(), function->frame.coordinates[own].law)(function->frame.coordinate(own, points)));
            }
            Vector roots;
            roots(n) = sqrt(fit->variances(functions, noise)(n));
            return function->frame.deviations(function->polynomial(points), roots, function->error);
        },
        state.frame.deviations(unseen, spreads, function.error)};
    const double noise_share = state.fit.kernel().noise(n) * precision(n) / real(rows.size());
 const Frame& frame = state.frame;
 const bool warped = frame.link.bend != 0;
    return {frame.coordinates.size() > frame.inputs() ? "kernel with ridges" : (warped ? "warped kernel" : "kernel"),
            std::move(function), std::move(misses), uncertainty, std::sqrt(std::max(1 - noise_share, 1 / real(rows.size())))};
}

Frame KernelRoute::frame_without_idle_inputs() const {
    Frame frame = frame_;
    const double error = candidate_->function.error;
    for (std::size_t input = 0; input < frame.inputs(); ++input) {
        if (frame.inputs() > 20 && norm(gradients_(at(input), n)) * frame.spread.data()[input] < 4 * error) {
            frame.coordinates[input].most = 1;
        }
    }
    return frame;
}

Candidate KernelRoute::extended(const Rows& rows) const {
    KernelRoute wider = *this;
    wider.frame_.cover(rows.values);
    if (Hyperparameter* bend = wider.parameters_.find(Role::link_bend)) {
        bend->value = wider.frame_.link.bend;
    }
    wider.resolution_ /= 100;
    const std::optional<State> state = wider.evaluate(rows, wider.parameters_);
    return state ? conclude(rows, *state, state->fit.factor().inverse_diagonal()) : *candidate_;
}

} // namespace eintrain::automatic
