// Stage 2, describe: writes down an expression as a formula, and numbers its indices as they appear.
#pragma once

#include <eintrain/dsl/formula.hpp>
#include <eintrain/dsl/mistake.hpp>

namespace eintrain::detail {

/// A formula while it is written and checked. Expression types and `einsum` both write into one.
struct Draft {
    static constexpr int max_nodes = 256;
    static constexpr int max_slots = 512;

    Node nodes[max_nodes];
    Mode modes[max_slots];
    int slots[max_slots]{};
    IndexName names[max_indices];
    int node_count = 0;
    int mode_count = 0;
    int slot_count = 0;
    Summary summary;
    bool too_large = false;
    Mistake mistake = Mistake::none; ///< in the subscripts of an operand

    IndexSet hidden = 0;     ///< indices whose `sum` has ended, so that their names are free again
    IndexSet explicitly = 0; ///< indices that `sum` names
    int product = 0;         ///< the product that takes the next factor
    bool conjugating = false;

    constexpr Formula view() const {
        return {{nodes, static_cast<std::size_t>(node_count)},
                {modes, static_cast<std::size_t>(mode_count)},
                {slots, static_cast<std::size_t>(slot_count)},
                summary};
    }

    /// A new index, even if the name is in use.
    constexpr int new_index(IndexName name) {
        const int index = take(summary.indices, max_indices);
        names[index] = name;
        return index;
    }

    /// The innermost index of that name.
    constexpr int index_of(const IndexName& name) {
        for (int index = summary.indices - 1; index >= 0; --index) {
            if (names[index].id == name.id && !contains(hidden, index)) {
                return index;
            }
        }
        return new_index(name);
    }

    /// Starts a node. Those that follow are its children until `close`.
    constexpr int open(NodeKind kind, ScalarKind scalar) {
        const int node = take(node_count, max_nodes);
        nodes[node] = {.kind = kind, .scalar = scalar, .conjugated = conjugating, .first_mode = mode_count};
        if (nodes[node].is_leaf()) {
            nodes[node].argument = take(summary.operands, max_operands + 1);
        } else if (kind == NodeKind::function || kind == NodeKind::divisor) {
            nodes[node].argument = summary.functions++;
        } else if (kind == NodeKind::product) {
            product = node;
        }
        conjugating = false;
        return node;
    }

    constexpr void close(int node) {
        nodes[node].end = node_count;
        nodes[node].end_mode = mode_count;
        conjugating = nodes[node].conjugated;
    }

    /// Starts a mode of the open operand.
    constexpr void add_mode(Layout fixed, bool sized) {
        modes[take(mode_count, max_slots)] = {slot_count, slot_count, sized, fixed};
    }

    /// Adds an index to the last mode.
    constexpr void add_index(const IndexName& name) {
        const int index = index_of(name);
        slots[take(slot_count, max_slots)] = index;
        modes[mode_count - 1].end_slot = slot_count;
    }

private:
    constexpr int take(int& count, int limit) {
        too_large = too_large || count == limit;
        return count == limit ? limit - 1 : count++;
    }
};

/// A hash of all that planning reads of a formula.
constexpr std::uint64_t fingerprint(const Formula& formula) {
    std::uint64_t hash = 0;
    const auto add = [&hash](auto... values) {
        ((hash = mix(hash, static_cast<std::uint64_t>(values))), ...);
    };
    add(formula.summary.assignment, formula.summary.precision, formula.nodes.size());
    for (const Node& node : formula.nodes) {
        add(node.kind, node.scalar.precision, node.scalar.complex, node.negated, node.conjugated, node.end,
            node.end_mode, node.summed);
    }
    for (const Mode& mode : formula.modes) {
        add(mode.end_slot);
    }
    for (const int index : formula.slots) {
        add(index);
    }
    return hash;
}

} // namespace eintrain::detail
