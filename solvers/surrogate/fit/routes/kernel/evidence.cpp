#include "evidence.hpp"

namespace eintrain::automatic::kernel {

using namespace indices;

namespace {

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
            frame.link.bend = std::clamp(
                own.value, std::min(-thresholds.most_link_bend, logarithm - thresholds.beyond_logarithm),
                std::max(thresholds.most_link_bend, logarithm + thresholds.beyond_logarithm));
        } else if (own.role == Role::link_power) {
            frame.link.power = std::clamp(own.value, -thresholds.most_link_power, thresholds.most_link_power);
        } else if (own.role == Role::bend) {
            frame.coordinates[own.coordinate].bend =
                thresholds.most_input_bend * std::tanh(own.value / thresholds.most_input_bend);
        } else if (own.role == Role::direction) {
            frame.coordinates[own.coordinate].direction[own.index] = own.value / frame.spread[own.index];
        }
    }
    return frame;
}

Vector log_weights(const Rows& rows) {
    Vector logs;
    logs(n) = log(rows.weights(n) / (sum(m, rows.weights(m)) / real(rows.size())));
    return logs;
}

/// The variance of each row's noise, without that from rounding.
Vector row_noise(const Rows& rows, const Hyperparameters& parameters) {
    Vector noise;
    noise(n) =
        exp(value_of(parameters, Role::noise) - value_of(parameters, Role::weighting) * log_weights(rows)(n));
    return noise;
}

/// Calls `visit(coordinate)` for those whose variances a parameter changes.
void for_its_coordinates(const Hyperparameter& own, std::size_t inputs, const auto& visit) {
    const bool shared = own.coordinate == all_inputs;
    for (std::size_t coordinate = shared ? 0 : own.coordinate;
         coordinate < (shared ? inputs : own.coordinate + 1); ++coordinate) {
        visit(coordinate);
    }
}

Vector profile_of(const Hyperparameter& own, std::size_t size, bool joint) {
    Vector profile({size});
    for (std::size_t degree = 1; degree < size; ++degree) {
        profile[degree] = own.profile(degree, joint);
    }
    return profile;
}

/// Each dictionary may grow by a third and two functions, and then keeps those of more variance than the
/// resolution.
std::vector<std::size_t> resolved_sizes(const Hyperparameters& parameters, const Frame& frame,
                                        std::vector<std::size_t> sizes, double resolution) {
    for (std::size_t own = 0; own < sizes.size(); ++own) {
        sizes[own] = std::min(sizes[own] + 2 + sizes[own] / 3, frame.coordinates[own].most);
    }
    const auto modes = spectra(parameters, sizes, frame.inputs());
    double all = 1;
    std::ranges::for_each(modes, [&](const auto& mode) { all *= sum(e, mode.joint(e)); });
    for (std::size_t own = 0; own < sizes.size(); ++own) {
        const auto& [functions, joint, alone] = modes[own];
        const double others = all / sum(e, joint(e));
        while (sizes[own] > 1 && !(joint[sizes[own] - 1] * others + alone[sizes[own] - 1] > resolution)) {
            --sizes[own];
        }
    }
    return sizes;
}

/// The cost's derivative in one hyperparameter, without the prior, and how far that shifts K α at the rows.
struct Derivative {
    double cost;
    Vector shift;
};

Derivative in_variances(const Hyperparameter& own, const Evidence& state,
                        const KernelFit::Derivatives& derivatives) {
    Derivative total{0, Vector(state.targets.shape())};
    for_its_coordinates(
        own, own.role == Role::constant ? 1 : state.frame.inputs(), [&](std::size_t coordinate) {
            const auto& changes = derivatives.modes[coordinate];
            const Vector joint = profile_of(own, changes.joint.size(), true);
            Vector alone = profile_of(own, changes.joint.size(), false);
            alone[0] = own.role == Role::constant ? 1 : 0;
            total.cost += joint(e) * changes.joint(e) + alone(e) * changes.alone(e);
            total.shift(n) += joint(e) * changes.joint_shift(e, n) + alone(e) * changes.alone_shift(e, n);
        });
    return total;
}

Derivative in_noise(const Hyperparameter& own, Vector noise, const Rows& rows, const Evidence& state,
                    const KernelFit::Derivatives& derivatives) {
    if (own.role == Role::weighting) {
        noise(n) = -noise(n) * log_weights(rows)(n);
    }
    Derivative found{derivatives.noise(n) * noise(n) / state.fit.kernel().noise(n)};
    found.shift(n) = noise(n) * state.fit.duals()(n);
    return found;
}

/// These change the mean, which carries twice the information of a change of the variances, for its size.
Derivative in_frame(const Hyperparameter& own, const Rows& rows, const Evidence& state,
                    const KernelFit::Derivatives& derivatives) {
    const Frame& frame = state.frame;
    const auto nudged = [&](double by) {
        Hyperparameters alone;
        alone.all = {own};
        alone.all[0].value += by;
        return framed(frame, alone);
    };
    Derivative found{};
    Vector change;
    if (own.role == Role::link_bend || own.role == Role::link_power) {
        const Frame above = nudged(thresholds.nudge / 2);
        const Frame below = nudged(-thresholds.nudge / 2);
        change(n) = (above.targets(rows)(n) - below.targets(rows)(n)) / thresholds.nudge;
        const double of_slopes =
            sum(n, above.log_slopes(rows)(n) - below.log_slopes(rows)(n)) / thresholds.nudge;
        found.cost = state.fit.duals()(n) * change(n) / state.fit.scale() -
                     of_slopes * state.fit.freedom() / real(rows.size());
        found.shift(n) = -std::numbers::sqrt2 * change(n);
        return found;
    }
    const Vector& position = state.positions[own.coordinate];
    if (own.role == Role::direction) {
        change(n) = (1 - position(n) * position(n)) *
                    (rows.points(at(own.index), n) - frame.centre[own.index]) / frame.spread[own.index];
    } else {
        change(n) = (nudged(thresholds.nudge).coordinate(own.coordinate, rows.points)(n) - position(n)) /
                    thresholds.nudge;
    }
    found.cost = derivatives.modes[own.coordinate].position(n) * change(n);
    found.shift(n) = std::numbers::sqrt2 * derivatives.modes[own.coordinate].slope(n) * change(n);
    return found;
}

/// The gradients (input, row) of the fitted function.
Matrix input_gradients(const Rows& rows, const Evidence& state, const KernelFit::Derivatives& derivatives) {
    Matrix gradients(rows.points.shape());
    for (std::size_t own = 0; own < state.positions.size(); ++own) {
        const Vector& slope = derivatives.modes[own].slope;
        const Vector& position = state.positions[own];
        if (const Coordinate& coordinate = state.frame.coordinates[own]; own < rows.inputs()) {
            gradients(at(own), n) +=
                slope(n) * exp(map([&](double x) { return Warp{.bend = coordinate.bend}.log_slope(x); },
                                   rows.points(at(own), n)));
        } else {
            gradients(i, n) += coordinate.direction(i) * slope(n) * (1 - position(n) * position(n));
        }
    }
    return gradients;
}

} // namespace

std::vector<ProductKernel::Mode> spectra(const Hyperparameters& parameters,
                                         const std::vector<std::size_t>& sizes, std::size_t inputs) {
    std::vector<ProductKernel::Mode> modes;
    std::ranges::transform(sizes, std::back_inserter(modes), [](std::size_t size) {
        return ProductKernel::Mode{{}, Vector({size}), Vector({size})};
    });
    for (const Hyperparameter& own : parameters.all) {
        if (own.role < Role::constant) {
            for_its_coordinates(own, inputs, [&](std::size_t coordinate) {
                for (std::size_t degree = 1; degree < sizes[coordinate]; ++degree) {
                    modes[coordinate].joint[degree] += own.value * own.profile(degree, true);
                    modes[coordinate].alone[degree] += own.value * own.profile(degree, false);
                }
            });
        }
    }
    for (auto& mode : modes) {
        mode.joint(e) = exp(mode.joint(e));
        mode.alone(e) = exp(mode.alone(e));
        mode.alone[0] = 0;
    }
    modes[0].alone[0] = std::exp(value_of(parameters, Role::constant));
    return modes;
}

std::optional<Evidence> evidence_of(const Rows& rows, const Frame& start, const Hyperparameters& parameters,
                                    const std::vector<std::size_t>& sizes, double resolution) {
    Frame frame = framed(start, parameters);
    ProductKernel kernel{
        spectra(parameters, resolved_sizes(parameters, frame, sizes, resolution), frame.inputs())};
    std::vector<Vector> positions;
    Vector diagonal({rows.size()}, 1.0);
    Vector alone({rows.size()});
    for (std::size_t own = 0; own < kernel.modes.size(); ++own) {
        auto& mode = kernel.modes[own];
        positions.push_back(frame.coordinate(own, rows.points));
        mode.functions = frame.coordinates[own].dictionary(mode.joint.size())(positions.back());
        diagonal(n) = diagonal(n) * mode.joint(e) * mode.functions(e, n) * mode.functions(e, n);
        alone(n) += mode.alone(e) * mode.functions(e, n) * mode.functions(e, n);
    }
    // Rounding errors in the kernel act as noise too.
    const double floor = 0.4 * rounding * std::sqrt(real(rows.size()));
    kernel.noise(n) = row_noise(rows, parameters)(n) + floor * (diagonal(n) + alone(n));
    Vector targets = frame.targets(rows);
    KernelFit fit(std::move(kernel), targets);
    const double log_slopes = sum(n, frame.log_slopes(rows)(n));
    if (!std::isfinite(fit.cost() - log_slopes)) {
        return std::nullopt;
    }
    return Evidence{std::move(frame), std::move(positions), std::move(targets), std::move(fit), log_slopes};
}

std::vector<std::size_t> Evidence::sizes() const {
    std::vector<std::size_t> all(positions.size());
    std::ranges::transform(fit.kernel().modes, all.begin(),
                           [](const auto& mode) { return mode.joint.size(); });
    return all;
}

Newton linearise(const Rows& rows, const Evidence& state, const Hyperparameters& parameters) {
    const std::vector<std::size_t> sizes = state.sizes();
    std::vector<Matrix> slopes;
    for (std::size_t own = 0; own < sizes.size(); ++own) {
        slopes.push_back(
            state.frame.coordinates[own].dictionary(sizes[own]).derivatives(state.positions[own]));
    }
    const KernelFit::Derivatives derivatives = state.fit.derivatives(slopes);
    Newton newton{.precision = derivatives.precision, .gradients = input_gradients(rows, state, derivatives)};
    std::size_t shaping = 0;
    for (std::size_t place = 0; const Hyperparameter& own : parameters.all) {
        const std::size_t degree = own.role == Role::single ? own.index : (own.role == Role::parity ? 2 : 1);
        if (own.coordinate == all_inputs || sizes[own.coordinate] > degree) {
            newton.free.push_back(place);
            shaping += own.role >= Role::link_bend ? 1 : 0;
        }
        ++place;
    }
    newton.gradient = newton.prior = Vector({newton.free.size()});
    newton.shifts = Matrix({newton.free.size(), rows.size()});
    newton.effects = Matrix({shaping, rows.size()});
    for (std::size_t place = 0, effect = 0; place < newton.free.size(); ++place) {
        const Hyperparameter& own = parameters.all[newton.free[place]];
        const auto [cost, shift] = own.role <= Role::constant ? in_variances(own, state, derivatives)
                                   : own.role <= Role::weighting
                                       ? in_noise(own, row_noise(rows, parameters), rows, state, derivatives)
                                       : in_frame(own, rows, state, derivatives);
        newton.gradient[place] = cost + (own.value - own.mean) / own.variance;
        newton.prior[place] = 1 / own.variance;
        newton.shifts(at(place), n) = shift(n);
        if (own.role >= Role::link_bend) {
            newton.effects(at(effect++), n) = std::sqrt(own.variance / 2) * shift(n);
        }
    }
    // The kernel's scale follows, so what a parameter does to that costs nothing.
    Vector along;
    along(a) = newton.shifts(a, n) * state.fit.duals()(n) / (real(rows.size()) * state.fit.scale());
    newton.shifts(a, n) =
        (newton.shifts(a, n) - along(a) * state.targets(n)) / std::sqrt(2 * state.fit.scale());
    const Matrix whitened = state.fit.factor().whiten_rows(newton.shifts);
    newton.information(a, b) = whitened(a, n) * whitened(b, n);
    return newton;
}

} // namespace eintrain::automatic::kernel
