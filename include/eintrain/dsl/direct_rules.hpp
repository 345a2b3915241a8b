// Which formulas, and which sizes, the direct nest takes.
#pragma once

#include <eintrain/dsl/formula.hpp>

namespace eintrain::detail {

/// Deeper nests cost more compile time than they can save.
inline constexpr int max_direct_indices = 4;

/// Up to this many operand reads, the nest is faster than a call of the kernels.
inline constexpr Size max_direct_reads = 320;

/// The same for a contiguous elementwise product, which runs in vectors; the kernels' may be wider.
#ifdef __AVX2__
inline constexpr Size max_vector_reads = 30000;
#else
inline constexpr Size max_vector_reads = 1500;
#endif

constexpr bool fits_direct_nest(const Formula& formula) {
    bool fits = formula.summary.indices <= max_direct_indices;
    for (const Node& node : formula.nodes) {
        fits = fits && node.kind != NodeKind::delta && !node.sparse;
    }
    return fits;
}

constexpr bool sums_nothing(const Formula& formula) {
    return std::popcount(formula.kept()) == formula.summary.indices;
}

/// Whether the nest saves the temporary of a bracket or a function, without repeating a function.
constexpr bool is_fused_elementwise(const Formula& formula) {
    bool nested = false;
    for (const Node& node : formula.nodes.subspan(Formula::root + 1)) {
        if (node.kind == NodeKind::function && node.free != formula.kept()) {
            return false;
        }
        nested = nested || node.kind == NodeKind::sum;
    }
    return nested && sums_nothing(formula);
}

/// Whether the formula is `target = f(operand)`, in one type.
constexpr bool is_one_function(const Formula& formula) {
    const Node& target = formula.nodes[Formula::target];
    bool plain = formula.nodes.size() == 7 && formula.summary.assignment == Assignment::assign &&
                 !target.scalar.complex && formula.nodes[6].kind == NodeKind::tensor &&
                 formula.nodes[6].scalar.precision == target.scalar.precision;
    for (const Node& node : formula.nodes) {
        plain = plain && !node.negated;
    }
    return plain;
}

/// The kernels pass over the target once for each term, and once more to change the precision.
constexpr bool needs_several_passes(const Formula& formula) {
    bool several = !formula.has_one_term();
    for (const Node& node : formula.nodes) {
        several =
            several || (node.kind == NodeKind::tensor && node.scalar.precision != formula.summary.precision);
    }
    return several;
}

/// Whether each operand has both indices or neither.
constexpr bool go_together(const Formula& formula, int first, int second) {
    bool together = true;
    for (const Node& node : formula.nodes) {
        together = together && (!node.is_leaf() || contains(node.free, first) == contains(node.free, second));
    }
    return together;
}

/// The indices of the loops around a node.
constexpr IndexSet loops_around(const Formula& formula, int id) {
    IndexSet loops = formula.kept();
    for (int outer = Formula::root; outer < id; ++outer) {
        loops |= id < formula.nodes[outer].end ? formula.nodes[outer].summed : 0;
    }
    return loops;
}

} // namespace eintrain::detail
