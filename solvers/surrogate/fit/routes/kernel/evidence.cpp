#include "evidence.hpp"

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
            frame.link.bend =
                std::clamp(own.value, std::min(-3.0, logarithm - 0.5), std::max(3.0, logarithm + 0.5));
        } else if (own.role == Role::link_power) {
            frame.link.power = std::clamp(own.value, -4.0, 4.0);
        } else if (own.role == Role::bend) {
            frame.coordinates[own.coordinate].bend =
                largest_input_bend * std::tanh(own.value / largest_input_bend);
        } else if (own.role == Role::direction) {
            frame.coordinates[own.coordinate].direction.data()[own.index] =
                own.value / frame.spread.data()[own.index];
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
        profile.data()[degree] = own.profile(degree, joint);
    }
    return profile;
}

/// The resolution is raised until the sizes fit a budget.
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
    const double rounding = 4e-16 * std::sqrt(real(rows.size()));
    kernel.noise(n) = row_noise(rows, parameters)(n) + rounding * (diagonal(n) + alone(n));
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
    const Frame& frame = state.frame;
    const auto& modes = state.fit.kernel().modes;
    const Vector& duals = state.fit.duals();
    const std::vector<std::size_t> sizes = state.sizes();
    std::vector<Matrix> slopes;
    for (std::size_t own = 0; own < modes.size(); ++own) {
        slopes.push_back(frame.coordinates[own].dictionary(sizes[own]).derivatives(state.positions[own]));
    }
    const KernelFit::Derivatives derivatives = state.fit.derivatives(slopes);
    Newton newton{.precision = derivatives.precision};
    for (std::size_t place = 0; place < parameters.all.size(); ++place) {
        const Hyperparameter& own = parameters.all[place];
        const std::size_t degree = own.role == Role::single ? own.index : (own.role == Role::parity ? 2 : 1);
        if (own.coordinate == all_inputs || sizes[own.coordinate] > degree) {
            newton.free.push_back(place);
        }
    }
    newton.gradient = newton.prior = Vector({newton.free.size()});
    newton.pulls = Matrix({newton.free.size(), rows.size()});
    const Vector noise = row_noise(rows, parameters);

    for (std::size_t place = 0; place < newton.free.size(); ++place) {
        const Hyperparameter& own = parameters.all[newton.free[place]];
        const auto pull = newton.pulls(at(place), n);
        double& gradient = newton.gradient.data()[place];
        const auto change_variances = [&](std::size_t coordinate, const Vector& joint, const Vector& alone) {
            const auto& changes = derivatives.modes[coordinate];
            gradient += joint(e) * changes.joint(e) + alone(e) * changes.alone(e);
            pull += joint(e) * changes.joint_pull(e, n) + alone(e) * changes.alone_pull(e, n);
        };
        // A change of the mean carries twice the information of one of the variances, for its size.
        const auto change_targets = [&](const Vector& change, double of_log_slopes) {
            gradient = duals(n) * change(n) / state.fit.scale() -
                       of_log_slopes * state.fit.freedom() / real(rows.size());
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
                change_variances(coordinate, profile_of(own, sizes[coordinate], true),
                                 profile_of(own, sizes[coordinate], false));
            });
        } else if (own.role == Role::constant) {
            change = Vector({sizes[0]});
            change.data()[0] = 1;
            change_variances(0, Vector({sizes[0]}), change);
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
            change(n) = (nudged(nudge).coordinate(own.coordinate, rows.points)(n) -
                         state.positions[own.coordinate](n)) /
                        nudge;
            move_rows(change);
        } else {
            const Frame above = nudged(nudge);
            const Frame below = nudged(-nudge);
            change(n) = (above.targets(rows)(n) - below.targets(rows)(n)) / (2 * nudge);
            change_targets(change,
                           sum(n, above.log_slopes(rows)(n) - below.log_slopes(rows)(n)) / (2 * nudge));
        }
        gradient += (own.value - own.mean) / own.variance;
        newton.prior.data()[place] = 1 / own.variance;
    }
    const auto shaping = std::ranges::count_if(
        newton.free, [&](std::size_t place) { return parameters.all[place].role >= Role::link_bend; });
    newton.effects = Matrix({static_cast<std::size_t>(shaping), rows.size()});
    for (std::size_t place = 0, row = 0; place < newton.free.size(); ++place) {
        if (const Hyperparameter& own = parameters.all[newton.free[place]]; own.role >= Role::link_bend) {
            newton.effects(at(row++), n) = std::sqrt(own.variance / 2) * newton.pulls(at(place), n);
        }
    }
    // The kernel's scale follows, so what a parameter does to that costs nothing.
    Vector along;
    along(a) = newton.pulls(a, n) * duals(n) / (real(rows.size()) * state.fit.scale());
    newton.pulls(a, n) =
        (newton.pulls(a, n) - along(a) * state.targets(n)) / std::sqrt(2 * state.fit.scale());
    const Matrix whitened = state.fit.factor().whiten_rows(newton.pulls);
    newton.information(a, b) = whitened(a, n) * whitened(b, n);

    newton.gradients = Matrix(rows.points.shape());
    for (std::size_t own = 0; own < modes.size(); ++own) {
        const Vector& slope = derivatives.modes[own].slope;
        const Vector& position = state.positions[own];
        if (const Coordinate& coordinate = frame.coordinates[own]; own < frame.inputs()) {
            newton.gradients(at(own), n) +=
                slope(n) * exp(map([&](double x) { return Warp{.bend = coordinate.bend}.log_slope(x); },
                                   rows.points(at(own), n)));
        } else {
            newton.gradients(i, n) += coordinate.direction(i) * slope(n) * (1 - position(n) * position(n));
        }
    }
    return newton;
}

} // namespace eintrain::automatic
