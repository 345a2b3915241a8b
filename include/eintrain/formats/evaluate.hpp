// A train with its dictionaries is a function (paper B, Eq. 7).
#pragma once

#include <eintrain/dsl/plan.hpp>
#include <eintrain/formats/dictionary.hpp>
#include <eintrain/formats/stacks.hpp>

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
    // Chunks stay in cache. An odd number of cache lines keeps their rows from sharing its sets.
    const std::size_t chunk =
        std::min(points.extent(0), 24 * std::clamp<std::size_t>((1000 / widest) | 1U, 3, 23));
    Tensor<double, 2> memory({3, widest * chunk});
    const auto rows = [&](std::size_t buffer, std::size_t count, std::size_t length) {
        return Strided<double, 2>(memory.data() + buffer * widest * chunk, {count, length});
    };
    const auto plan_site = [&](std::size_t site, std::size_t length) {
        const Core& core = cores[site];
        const auto left = rows(site % 2, core.extent(0), length);
        const auto next = rows(1 - site % 2, core.extent(2), length);
        const auto phi = rows(2, core.extent(1), length);
        return plan(next(r, n), at_small_ranks(stack_beyond(left, phi, core)));
    };
    std::vector<decltype(plan_site(0, 0))> plans;
    Tensor<double, 1> values({points.extent(0)});
    for (std::size_t first = 0; first < values.size(); first += chunk) {
        // The last chunk overlaps the one before it, so that one plan for each site serves them all.
        first = std::min(first, values.size() - chunk);
        std::fill_n(memory.data(), chunk, 1.0);
        int exponent = 0;
        for (std::size_t site = 0; site < cores.size(); ++site) {
            exponent += take_exponent({rows(site % 2, 0, 0).data(), cores[site].extent(0) * chunk});
            dictionaries[site].evaluate(column(points, inputs[site], first, chunk),
                                        {rows(2, 0, 0).data(), widest * chunk});
            (first == 0 ? plans.emplace_back(plan_site(site, chunk)) : plans[site]).run();
        }
        std::copy_n(rows(cores.size() % 2, 1, chunk).data(), chunk, values.data() + first);
        scale_by_power(values.values().subspan(first, chunk), exponent);
    }
    return values;
}

extern template Vector evaluate_cores(const std::vector<Tensor<double, 3>>&, const std::vector<Dictionary>&,
                                      const std::vector<std::size_t>&, const Points&);
extern template Vector evaluate_cores(const std::vector<BlockTensor<double, 3>>&,
                                      const std::vector<Dictionary>&, const std::vector<std::size_t>&,
                                      const Points&);
extern template Vector evaluate_cores(const std::vector<CooTensor<double, 3>>&,
                                      const std::vector<Dictionary>&, const std::vector<std::size_t>&,
                                      const Points&);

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
