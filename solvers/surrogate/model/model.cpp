#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/surrogate/model/model.hpp>

#include <cmath>
#include <set>

namespace eintrain {
namespace {

using namespace indices;

void check_cores(const auto& cores, const std::vector<Dictionary>& dictionaries) {
    std::vector<std::size_t> dimensions;
    std::size_t bond = 1;
    for (const auto& core : cores) {
        if (core.extent(0) != bond || !std::isfinite(norm(core))) {
            detail::fail("the core of mode {} does not fit its neighbour, or is not finite",
                         dimensions.size());
        }
        dimensions.push_back(core.extent(1));
        bond = core.extent(2);
    }
    if (bond != 1 || cores.empty()) {
        detail::fail("a train must end in a bond of size 1");
    }
    check_dictionaries(dimensions, dictionaries);
}

double value_at(const auto& cores, const Basis& basis, std::span<const double> point) {
    std::size_t widest = 1;
    for (const auto& core : cores) {
        widest = std::max({widest, core.extent(1), core.extent(2)});
    }
    thread_local std::vector<double> memory;
    memory.resize(std::max(memory.size(), 3 * widest));
    const auto buffer = [&](std::size_t which, std::size_t size) {
        return Strided<double, 2>(memory.data() + which * widest, {size, 1});
    };
    memory[0] = 1;
    for (std::size_t site = 0; site < cores.size(); ++site) {
        const auto& core = cores[site];
        const auto phi = buffer(2, core.extent(1));
        basis.dictionaries.at(site).evaluate(VectorView(&point[basis.inputs.at(site)], {1}),
                                             {phi.data(), core.extent(1)});
        buffer(1 - site % 2, core.extent(2))(r, n) =
            stack_beyond(buffer(site % 2, core.extent(0)), phi, core);
    }
    return *buffer(cores.size() % 2, 1).data();
}

} // namespace

Tensor<double, 2> Basis::operator()(const Points& points) const {
    Tensor<double, 2> values({trains.size(), points.extent(0)});
    for (std::size_t train = 0; train < trains.size(); ++train) {
        values(at(train), n) = std::visit(
            [&](const auto& cores) { return detail::evaluate_cores(cores, dictionaries, inputs, points); },
            trains[train])(n);
    }
    return values;
}

std::size_t Basis::parameters() const {
    std::size_t count = 0;
    for (const Cores& train : trains) {
        std::visit(
            [&](const auto& cores) {
                std::ranges::for_each(cores, [&](const auto& core) { count += core.size(); });
            },
            train);
    }
    return count;
}

std::vector<std::size_t> Basis::ranks() const {
    std::vector<std::size_t> sizes(std::max<std::size_t>(inputs.size(), 1) - 1);
    for (const Cores& train : trains) {
        for (std::size_t bond = 0; bond < sizes.size(); ++bond) {
            sizes[bond] += std::visit([bond](const auto& cores) { return cores.at(bond).extent(2); }, train);
        }
    }
    return sizes;
}

std::vector<Law> Model::laws() const {
    std::vector<Law> all;
    std::ranges::transform(inputs, std::back_inserter(all), &Input::law);
    return all;
}

void Model::check() const {
    if (inputs.empty() || outputs.empty()) {
        detail::fail("a model needs an input and an output");
    }
    for (const Basis& basis : bases) {
        const std::set<std::size_t> distinct(basis.inputs.begin(), basis.inputs.end());
        if (basis.trains.empty() || distinct.empty() || distinct.size() != basis.dictionaries.size() ||
            distinct.size() != basis.inputs.size() || *distinct.rbegin() >= inputs.size()) {
            detail::fail("a basis needs a train, and for each mode a dictionary and an input of its own");
        }
        for (const Cores& train : basis.trains) {
            std::visit([&](const auto& cores) { check_cores(cores, basis.dictionaries); }, train);
        }
    }
    for (const Output& output : outputs) {
        if (output.basis >= bases.size() || output.coefficients.size() != bases[output.basis].trains.size() ||
            !std::ranges::all_of(output.coefficients, [](double value) { return std::isfinite(value); })) {
            detail::fail("an output needs a basis, and a finite coefficient for each of its trains");
        }
    }
}

Tensor<double, 2> Model::predict(const Points& points) const {
    detail::check_points(*this, points);
    Tensor<double, 2> values({points.extent(0), outputs.size()});
    for (const auto& [basis, first, end, mixing] : detail::output_groups(*this)) {
        values(n, range(o, first, end)) = mixing(o, t) * bases[basis](points)(t, n);
    }
    return values;
}

double Model::operator()(std::span<const double> point, std::size_t output) const {
    const Output& chosen = detail::output_at(outputs, output);
    detail::check_points(*this, Points(point.data(), {1, point.size()}));
    const Basis& basis = bases.at(chosen.basis);
    double value = 0;
    for (std::size_t train = 0; train < basis.trains.size(); ++train) {
        value +=
            chosen.coefficients.at(train) *
            std::visit([&](const auto& cores) { return value_at(cores, basis, point); }, basis.trains[train]);
    }
    return value;
}

Tensor<double, 2> Model::half_widths(const Points& points) const {
    return half_widths(points, predict(points));
}

Tensor<double, 2> Model::half_widths(const Points& points, const MatrixView& predictions) const {
    detail::check_points(*this, points);
    Tensor<double, 2> widths({points.extent(0), outputs.size()});
    if (predictions.shape() != widths.shape()) {
        detail::fail("there are {} points and {} outputs, but {} × {} predictions", widths.extent(0),
                     widths.extent(1), predictions.extent(0), predictions.extent(1));
    }
    for (const detail::OutputGroup& group : detail::output_groups(*this)) {
        const Tensor<double, 1> remote = detail::remoteness(inputs, bases[group.basis], points);
        for (std::size_t place = group.first; place < group.end; ++place) {
            if (!outputs[place].fit.interval) {
                detail::fail("the error of output {} is unknown, so it has no intervals", place + 1);
            }
            const auto [width, growth, floor] = *outputs[place].fit.interval;
            widths(n, at(place)) = width * pow(floor + abs(predictions(n, at(place))), growth) * remote(n);
        }
    }
    return widths;
}

std::size_t Model::extrapolated(const Points& points) const {
    std::vector<bool> outside(points.extent(0));
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        const VectorView values = column(points, input);
        const Law& law = inputs[input].law;
        for (std::size_t row = 0; row < outside.size(); ++row) {
            outside[row] = outside[row] || !law.contains(values[row]);
        }
    }
    return static_cast<std::size_t>(std::ranges::count(outside, true));
}

void detail::check_points(const Model& model, const Points& points) {
    if (points.extent(1) != model.inputs.size()) {
        fail("the points have {} inputs, but the model has {}", points.extent(1), model.inputs.size());
    }
    if (!std::isfinite(double(points(n, i) * points(n, i)))) {
        for (std::size_t input = 0; input < points.extent(1); ++input) {
            check_finite(column(points, input), fmt::format("input {}", input + 1));
        }
    }
}

const Output& detail::output_at(const std::vector<Output>& outputs, std::size_t position) {
    if (position >= outputs.size()) {
        fail("there is no output {} in a model of {}", position, outputs.size());
    }
    return outputs[position];
}

std::vector<detail::OutputGroup> detail::output_groups(const Model& model) {
    std::vector<OutputGroup> groups;
    for (std::size_t first = 0, end = 0; first < model.outputs.size(); first = end) {
        const std::size_t basis = model.outputs[first].basis;
        while (end < model.outputs.size() && model.outputs[end].basis == basis) {
            ++end;
        }
        Tensor<double, 2> mixing({end - first, model.bases.at(basis).trains.size()});
        for (std::size_t output = first; output < end; ++output) {
            mixing(at(output - first), t) = VectorView(model.outputs[output].coefficients)(t);
        }
        groups.push_back({basis, first, end, std::move(mixing)});
    }
    return groups;
}

Tensor<double, 1> detail::remoteness(const std::vector<Input>& inputs, const Basis& basis,
                                     const Points& points) {
    // The root of the leverage that a point would have in a quadratic fit to each input.
    Tensor<double, 1> leverage({points.extent(0)});
    for (const std::size_t input : basis.inputs) {
        const Law& law = inputs.at(input).law;
        const Dictionary quadratic = Dictionary::orthonormal(3, law);
        const Tensor<double, 2> functions =
            (law.bounded() ? quadratic.held_beyond(1e6) : quadratic)(column(points, input));
        leverage(n) += functions(e, n) * functions(e, n);
    }
    leverage(n) = sqrt(leverage(n) / static_cast<double>(3 * basis.inputs.size()));
    return leverage;
}

std::vector<std::array<std::size_t, 6>> detail::blocks_of(const Tensor<double, 3>& core) {
    return {{0, 0, 0, core.extent(0), core.extent(1), core.extent(2)}};
}

std::vector<std::array<std::size_t, 6>> detail::blocks_of(const BlockTensor<double, 3>& core) {
    const Pattern& pattern = core.pattern();
    std::vector<std::array<std::size_t, 6>> blocks(pattern.pieces());
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        for (std::size_t mode = 0; mode < 3; ++mode) {
            blocks[block][mode] = pattern.begin(block, mode);
            blocks[block][3 + mode] = pattern.extent(block, mode);
        }
    }
    return blocks;
}

std::vector<Tensor<double, 3>> detail::dense_cores(const Cores& train) {
    return std::visit(
        [](const auto& cores) {
            std::vector<Tensor<double, 3>> dense(cores.size());
            for (std::size_t site = 0; site < cores.size(); ++site) {
                dense[site](l, e, r) = cores[site](l, e, r);
            }
            return dense;
        },
        train);
}

} // namespace eintrain
