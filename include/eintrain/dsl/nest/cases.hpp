// What a formula's types say of its extents, and which of the other indices a compiled nest can take.
#pragma once

#include <eintrain/dsl/describe.hpp>
#include <eintrain/dsl/extents.hpp>
#include <eintrain/dsl/order.hpp>

namespace eintrain::detail {

/// The most indices of a compiled nest, with those that stand for pairs. More cost too much compile time.
inline constexpr int max_static_indices = 12;

/// The room that temporaries keep for a short index. They lie on the stack.
inline constexpr Size max_short_extent = 12;

/// Two operands that are taken to be one tensor, as in a Gram matrix. Each call checks it.
struct Twins {
    int nodes[2]{};
    int rows[2]{};
    int pairs = 0; ///< a new index, over the unordered pairs of the rows
};

/// One case of a formula, which gets a nest of its own.
struct StaticCase {
    Size extents[max_indices]{}; ///< `dynamic` where only a call can tell
    int indices = 0;
    IndexSet long_indices = 0;  ///< go into the vector lanes
    IndexSet short_indices = 0; ///< are loops of run-time length; only beside `unrolled`
    int twin_count = 0;
    Twins twins[max_static_indices / 3]{};
    bool possible = true;
};

/// The extents that follow from the types.
constexpr StaticCase static_extents(const Formula& formula) {
    StaticCase found{.indices = formula.summary.indices};
    Layout layouts[Draft::max_slots];
    fixed_layouts(formula, layouts);
    find_extents(formula, layouts, found.extents);
    return found;
}

/// How far an operand's address moves along an index, if its type and the static extents fix that; else 0.
constexpr Size static_stride(const Formula& formula, const Node& operand, int index, const Size* extents) {
    Size total = 0;
    for (const Mode& mode :
         formula.modes.subspan(operand.first_mode, operand.end_mode - operand.first_mode)) {
        Size stride = mode.fixed.stride;
        for (int slot = mode.end_slot - 1; slot >= mode.first_slot; --slot) {
            if (formula.slots[slot] == index && stride == 0) {
                return 0;
            }
            total += formula.slots[slot] == index ? stride : 0;
            stride *= extents[formula.slots[slot]] == dynamic ? 0 : extents[formula.slots[slot]];
        }
    }
    return total;
}

/// A quick test, which spares most formulas the static scheduler.
constexpr bool has_static_extent(const Formula& formula) {
    bool found = formula.summary.unrolled != 0;
    for (const Mode& mode : formula.modes) {
        found = found || mode.fixed.extent != dynamic;
    }
    return found && formula.summary.sparse_operands == 0 && formula.summary.indices <= max_static_indices;
}

/// Whether the types fix the extent of every mode.
constexpr bool has_fixed_layouts(const Formula& formula) {
    bool fixed = formula.summary.unrolled == 0;
    for (const Mode& mode : formula.modes) {
        fixed = fixed && mode.fixed.extent != dynamic;
    }
    return fixed;
}

/// How many combinations of extents the unrolled indices have.
constexpr int unrolled_cases(const Formula& formula) {
    int count = 1;
    for (int k = std::popcount(formula.summary.unrolled); k > 0; --k) {
        count *= formula.summary.unrolled_extents;
    }
    return count;
}

/// The operands of the first term.
constexpr Network first_term(const Formula& formula) {
    Network network{.kept = formula.kept()};
    for (const int child : formula.children(Formula::root + 1)) {
        network.operands[network.count++] = formula.nodes[child].free;
    }
    return network;
}

/// Types cannot tell which operands are the same. A Gram matrix is written X Y X Y or X X Y Y, so this
/// tries those two pairings of the operands that have a row of their own.
constexpr bool guess_twins(const Formula& formula, StaticCase& found, bool neighbours) {
    const Network network = first_term(formula);
    const IndexSet lanes = network.lane_candidates() & ~network.kept;
    Twins single[max_operands]{};
    int count = 0;
    int operand = 0;
    for (const int child : formula.children(Formula::root + 1)) {
        const int row = std::has_single_bit(lanes) ? network.own_row(operand++, first_of(lanes)) : -1;
        if (row >= 0 && formula.nodes[child].kind == NodeKind::tensor) {
            single[count++] = {{child}, {row}};
        }
    }
    // One pair saves as much as it costs.
    const int pairs = count / 2;
    bool fits = formula.has_one_term() && !formula.nodes[Formula::root].scalar.complex && count % 2 == 0 &&
                pairs >= 2 && found.indices + pairs <= max_static_indices &&
                found.extents[first_of(lanes)] == dynamic;
    for (int k = 0; fits && k < pairs; ++k) {
        const Twins& first = single[neighbours ? 2 * k : k];
        const Twins& second = single[neighbours ? 2 * k + 1 : k + pairs];
        const Size extent = found.extents[first.rows[0]];
        Size& other = found.extents[second.rows[0]];
        other = other == dynamic ? extent : other;
        fits = other == extent;
        found.extents[found.indices] = extent == dynamic ? dynamic : unordered_pairs(extent);
        found.twins[found.twin_count++] = {
            {first.nodes[0], second.nodes[0]}, {first.rows[0], second.rows[0]}, found.indices++};
    }
    return fits;
}

/// Case `number` of the unrolled indices, the first of them fastest.
constexpr StaticCase static_case(const Formula& formula, int number, bool with_twins) {
    StaticCase found = static_extents(formula);
    for (const int index : Members{formula.summary.unrolled}) {
        const Size extent = 1 + number % formula.summary.unrolled_extents;
        number /= formula.summary.unrolled_extents;
        found.possible =
            found.possible && (found.extents[index] == dynamic || found.extents[index] == extent);
        found.extents[index] = extent;
    }
    if (const StaticCase plain = found; with_twins && !guess_twins(formula, found, false)) {
        found = plain;
        found.possible = guess_twins(formula, found, true) && found.possible;
    }
    const IndexSet lanes = first_term(formula).lane_candidates();
    for (int index = 0; index < found.indices; ++index) {
        const bool is_long = formula.summary.unrolled == 0 || contains(lanes, index);
        found.possible = found.possible && found.extents[index] != 0;
        (is_long ? found.long_indices : found.short_indices) |=
            found.extents[index] == dynamic ? only(index) : 0;
    }
    return found;
}

} // namespace eintrain::detail
