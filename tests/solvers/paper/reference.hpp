// The sweeps of papers B and W on full tensors, with explicit interface matrices and designs.
#pragma once

#include "../support.hpp"

namespace reference {

using namespace eintrain;
using namespace eintrain::indices;
using testing::Dimensions;
using Matrix = Tensor<double, 2>;

/// Weighted samples of a function that no model here can hold.
struct Table : testing::Problem {
    Vector weights;

    Table(std::size_t inputs, std::size_t size, std::size_t samples)
        : testing::Problem([inputs](const double* x) { return truth(x, inputs); }, inputs, size, samples, 1),
          weights({samples}) {
        for (std::size_t row = 0; row < samples; ++row) {
            weights[row] = 1 + static_cast<double>(row % 3);
        }
    }

    Data data() const { return {points, values, dictionaries, weights}; }

    static double truth(const double* x, std::size_t inputs) {
        const double sum = std::reduce(x, x + inputs);
        return std::exp(0.7 * sum) + std::abs(x[0] - x[inputs - 1]) + 0.3 * std::sin(40 * sum);
    }
};

/// `value(position)` for each entry of a tensor.
Vector tabulate(const Dimensions& dimensions, const auto& value) {
    Vector entries({std::reduce(dimensions.begin(), dimensions.end(), std::size_t{1}, std::multiplies{})});
    if (dimensions.empty()) {
        entries[0] = value(dimensions);
    }
    testing::for_each_position(
        dimensions, [&](std::size_t flat, const Dimensions& position) { entries[flat] = value(position); });
    return entries;
}

/// E and F of paper W, Eq. 4.5, with weights of sum 1 and the rows in the order that `Samples` has.
struct System {
    Dimensions dimensions;
    Matrix design;
    Vector values;

    /// A mode beyond the inputs has functions that are all 1 (paper B, Eq. 28).
    System(const Table& table, Dimensions modes)
        : dimensions(std::move(modes)), values(table.values.shape()) {
        std::vector<Matrix> xi; // paper B, Eq. 15
        for (std::size_t mode = 0; mode < table.dictionaries.size(); ++mode) {
            xi.push_back(table.dictionaries[mode](column(table.points, mode)));
        }
        const Samples shuffled(table.data(), 0);
        const double total = sum(n, table.weights(n));
        design = Matrix({values.size(), tabulate(dimensions, [](const auto&) { return 0.0; }).size()});
        for (std::size_t row = 0; row < values.size(); ++row) {
            const auto all = table.values.values();
            const auto source =
                static_cast<std::size_t>(std::ranges::find(all, shuffled.values()[row]) - all.begin());
            const double root = std::sqrt(table.weights[source] / total);
            values[row] = root * table.values[source];
            testing::for_each_position(dimensions, [&](std::size_t flat, const Dimensions& position) {
                double& entry = design[{row, flat}] = root;
                for (std::size_t mode = 0; mode < xi.size(); ++mode) {
                    entry *= xi[mode][{position[mode], source}];
                }
            });
        }
    }
};

/// A tensor cut at a bond. The rows are the modes on one side, which begin at `first`.
struct Unfolding {
    Matrix matrix;
    std::size_t first;
    Dimensions rows;
    Dimensions columns;
    bool left;
};

inline Unfolding unfolding(const Vector& tensor, const Dimensions& dimensions, std::size_t bond, bool left) {
    const auto cut = dimensions.begin() + static_cast<std::ptrdiff_t>(bond);
    const std::size_t height = std::reduce(dimensions.begin(), cut, std::size_t{1}, std::multiplies{});
    const std::size_t width = tensor.size() / height;
    Matrix matrix({left ? height : width, left ? width : height});
    for (std::size_t flat = 0; flat < tensor.size(); ++flat) {
        matrix.data()[left ? flat : flat % width * height + flat / width] = tensor[flat];
    }
    const Dimensions before(dimensions.begin(), cut);
    const Dimensions after(cut, dimensions.end());
    return {matrix, left ? 0 : bond, left ? before : after, left ? after : before, left};
}

/// Orthonormal vectors on one side of a bond.
using Basis = std::vector<Vector>;

inline Basis columns_of(const Matrix& matrix) {
    Basis basis(matrix.extent(1));
    for (std::size_t place = 0; place < basis.size(); ++place) {
        basis[place](i) = matrix(i, at(place));
    }
    return basis;
}

inline Matrix range_of(const Matrix& matrix) {
    return svd(matrix(i, j), i | j, {.tolerance = 1e-12}).left;
}

/// One microstep: the tensor is Q C, and its values are E Q C (paper B, Eq. 16).
struct Step {
    Matrix q;      ///< (entry, unknown), where the unknowns are (l, e, r)
    Matrix design; ///< (sample, unknown)
    std::array<std::size_t, 3> shape;

    Step(const System& system, const Basis& left, std::size_t dimension, const Basis& right)
        : shape{left.size(), dimension, right.size()} {
        const auto [samples, entries] = system.design.shape();
        const std::size_t unknowns = left.size() * dimension * right.size();
        const std::size_t width = right[0].size();
        q = Matrix({entries, unknowns});
        design = Matrix({samples, unknowns});
        testing::for_each_position({shape[0], shape[1], shape[2]}, [&](std::size_t unknown, const auto& of) {
            for (std::size_t pair = 0; pair < entries / dimension; ++pair) {
                const std::size_t entry = (pair / width * dimension + of[1]) * width + pair % width;
                const double value = left[of[0]][pair / width] * right[of[2]][pair % width];
                q[{entry, unknown}] = value;
                for (std::size_t row = 0; value != 0 && row < samples; ++row) {
                    design.data()[row * unknowns + unknown] +=
                        system.design.data()[row * entries + entry] * value;
                }
            }
        });
    }

    /// The diagonal of Qᵀ diag(d) Q.
    Vector diagonal(const Vector& per_entry) const {
        Vector result;
        result(s) = q(i, s) * q(i, s) * per_entry(i);
        return result;
    }
};

/// One sweep. `basis(unfolding)` is the decomposition, and `solve(step, tensor)` gives the new core.
Vector sweep(const System& system, Vector tensor, const auto& basis, const auto& solve) {
    const Dimensions& dimensions = system.dimensions;
    const Basis outer{Vector({1}, 1.0)};
    std::vector<Basis> right(dimensions.size(), outer); // right-orthogonalise
    for (std::size_t site = 0; site + 1 < dimensions.size(); ++site) {
        right[site] = basis(unfolding(tensor, dimensions, site + 1, false));
    }
    for (std::size_t site = 0; site < dimensions.size(); ++site) {
        const Basis left = site == 0 ? outer : basis(unfolding(tensor, dimensions, site, true));
        const Step step(system, left, dimensions[site], right[site]);
        const Vector core = solve(step, tensor);
        tensor(i) = step.q(i, s) * core(s);
    }
    return tensor;
}

/// Checks `library(sweeps)` against each of two calls of `next_sweep()`. Both give all the entries.
void check_two_sweeps(const auto& library, auto next_sweep, double tolerance = 1e-10) {
    const Vector once = next_sweep();
    const Vector twice = next_sweep();
    CHECK(testing::distance(once, twice) > 1000 * tolerance);
    CHECK(testing::distance(library(1), once) < tolerance);
    CHECK(testing::distance(library(2), twice) < tolerance);
}

} // namespace reference
