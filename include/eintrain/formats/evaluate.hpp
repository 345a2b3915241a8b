// A train with its dictionaries is a function (paper B, Eq. 7).
#pragma once

#include <eintrain/formats/dictionary.hpp>
#include <eintrain/formats/train.hpp>

#include <numeric>

namespace eintrain {

/// Throws, naming the mode, unless there is a dictionary of the right size for each mode.
void check_dictionaries(const std::vector<std::size_t>& dimensions,
                        const std::vector<Dictionary>& dictionaries);

namespace detail {

/// Mode k of the cores belongs to column `inputs[k]` of the points.
template <class Core>
Tensor<double, 1> evaluate_cores(const std::vector<Core>& cores, const std::vector<Dictionary>& dictionaries,
                                 const std::vector<std::size_t>& inputs, const Points& points) {
    using namespace indices;
    std::size_t widest = 1;
    for (const auto& core : cores) {
        widest = std::max({widest, core.extent(1), core.extent(2)});
    }
    // Chunks stay in cache. Their odd number of cache lines keeps the rows from sharing its sets.
    const std::size_t chunk =
        std::min<std::size_t>(points.extent(0), Core::storage == Storage::dense ? 24 * 23 : 24 * 85);
    Tensor<double, 2> memory({3, widest * chunk});
    std::array<double*, 3> rows{memory.data(), memory.data() + widest * chunk,
                                memory.data() + 2 * widest * chunk};
    Tensor<double, 1> values({points.extent(0)});
    for (std::size_t first = 0; first < values.size(); first += chunk) {
        const std::size_t count = std::min(chunk, values.size() - first);
        std::fill_n(rows[0], count, 1.0);
        for (std::size_t site = 0; site < cores.size(); ++site) {
            dictionaries[site].evaluate(column(points, inputs[site], first, count),
                                        {rows[2], widest * chunk});
            const Strided<double, 2> left(rows[0], {cores[site].extent(0), count});
            const Strided<double, 2> next(rows[1], {cores[site].extent(2), count});
            const Strided<double, 2> phi(rows[2], {cores[site].extent(1), count});
            next(r, n) = left(l, n) * phi(e, n) * cores[site](l, e, r);
            std::swap(rows[0], rows[1]);
        }
        std::copy_n(rows[0], count, values.data() + first);
    }
    return values;
}

} // namespace detail

/// The function's value at each point. Memory beyond the result does not grow with the points.
template <class F>
Tensor<double, 1> evaluate(const Train<F>& train, const std::vector<Dictionary>& dictionaries,
                           const Points& points) {
    check_dictionaries(train.dimensions(), dictionaries);
    if (points.extent(1) != train.order()) {
        detail::fail("the points have {} inputs, but the train has order {}", points.extent(1),
                     train.order());
    }
    std::vector<std::size_t> inputs(train.order());
    std::iota(inputs.begin(), inputs.end(), 0);
    return detail::evaluate_cores(train.cores(), dictionaries, inputs, points);
}

} // namespace eintrain
