#include <eintrain/solvers/model.hpp>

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

} // namespace

std::size_t Output::parameters() const {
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

std::vector<std::size_t> Output::ranks() const {
    std::vector<std::size_t> sizes(std::max<std::size_t>(inputs.size(), 1) - 1);
    for (const Cores& train : trains) {
        for (std::size_t bond = 0; bond < sizes.size(); ++bond) {
            sizes[bond] += std::visit([bond](const auto& cores) { return cores.at(bond).extent(2); }, train);
        }
    }
    return sizes;
}

void Model::check() const {
    if (inputs.empty() || outputs.empty()) {
        detail::fail("a model needs an input and an output");
    }
    for (const Output& output : outputs) {
        const std::set<std::size_t> distinct(output.inputs.begin(), output.inputs.end());
        if (output.trains.empty() || distinct.empty() || distinct.size() != output.dictionaries.size() ||
            distinct.size() != output.inputs.size() || *distinct.rbegin() >= inputs.size()) {
            detail::fail("an output needs a train, and for each mode a dictionary and an input of its own");
        }
        for (const Cores& train : output.trains) {
            std::visit([&](const auto& cores) { check_cores(cores, output.dictionaries); }, train);
        }
    }
}

Tensor<double, 2> Model::predict(const Points& points) const {
    check();
    if (points.extent(1) != inputs.size()) {
        detail::fail("the points have {} inputs, but the model has {}", points.extent(1), inputs.size());
    }
    if (!std::isfinite(double(points(n, i) * points(n, i)))) {
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            check_finite(column(points, input), fmt::format("input {}", input + 1));
        }
    }
    Tensor<double, 2> values({points.extent(0), outputs.size()});
    for (std::size_t position = 0; position < outputs.size(); ++position) {
        const Output& output = outputs[position];
        for (const Cores& train : output.trains) {
            values(n, at(position)) += std::visit(
                [&](const auto& cores) {
                    return detail::evaluate_cores(cores, output.dictionaries, output.inputs, points);
                },
                train)(n);
        }
    }
    return values;
}

std::size_t Model::extrapolated(const Points& points) const {
    std::vector<bool> outside(points.extent(0));
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        const VectorView values = column(points, input);
        const double low = inputs[input].law.low();
        const double high = inputs[input].law.high();
        for (std::size_t row = 0; row < outside.size(); ++row) {
            outside[row] = outside[row] || values[row] < low || values[row] > high;
        }
    }
    return static_cast<std::size_t>(std::ranges::count(outside, true));
}

} // namespace eintrain
