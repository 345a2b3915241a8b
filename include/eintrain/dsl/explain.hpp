// A plan as a value that prints.
#pragma once

#include <eintrain/dsl/indexed.hpp>
#include <eintrain/dsl/kernel.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

namespace eintrain {

/// How an assignment would run, with the extents and strides that its operands have now.
struct Explanation {
    /// One kernel call, or one for each chunk.
    struct Step {
        Kernel kernel;
        std::string formula; ///< A, B, … are the operands in order; t1, t2, … the temporaries
        double flops;
        std::size_t chunk; ///< how many values of one index it takes at a time; 0 for all
    };

    std::string formula;
    std::string extents;
    std::vector<Step> steps;
    double flops = 0;
    std::size_t temporary_bytes = 0; ///< with one thread, the kernels' packing buffers aside
    std::size_t slices = 1;          ///< in which the steps run, to keep within the memory limit
    std::string graphviz;            ///< the network in the dot language (paper B §2.2)

    /// Order, kernels, flops and temporary memory, a step a line.
    std::string text() const;
};

namespace detail {

Explanation explain_call(const Call& call, Route route);

} // namespace detail

/// Explains `target = expression`, without running it.
template <Expression Target, Expression X>
Explanation explain(const Target& target, const X& expression) {
    if constexpr (detail::accept<detail::Assignment::assign, Target, X>()) {
        detail::Binding<detail::Assignment::assign, Target, X> binding(target, expression);
        return detail::explain_call(binding.call(), binding.route());
    } else {
        return {};
    }
}

/// Explains the conversion of an expression to a number.
template <Expression X>
Explanation explain(const X& expression) {
    typename X::value_type value{};
    return explain(detail::ScalarTarget<typename X::value_type>{&value}, expression);
}

} // namespace eintrain

/// Lets fmt print a plan.
template <>
struct fmt::formatter<eintrain::Explanation> {
    static constexpr auto parse(format_parse_context& context) { return context.begin(); }
    static auto format(const eintrain::Explanation& explanation, format_context& context) {
        const std::string text = explanation.text();
        return std::copy(text.begin(), text.end(), context.out());
    }
};
