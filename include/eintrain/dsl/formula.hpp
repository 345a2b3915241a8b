// An assignment as a plain value, the same at compile time and at run time.
#pragma once

#include <eintrain/dsl/index.hpp>

#include <bit>
#include <cstdint>
#include <span>

namespace eintrain::detail {

inline constexpr int max_indices = 64;
inline constexpr int max_operands = 64;

/// A set of index numbers, or of operand numbers.
using IndexSet = std::uint64_t;

constexpr IndexSet only(int member) {
    return IndexSet{1} << static_cast<unsigned>(member);
}
constexpr bool contains(IndexSet set, int member) {
    return (set & only(member)) != 0;
}
constexpr int first_of(IndexSet set) {
    return std::countr_zero(set);
}

/// `for (int index : Members{set})`, ascending.
struct Members {
    IndexSet rest;

    constexpr Members begin() const { return *this; }
    static constexpr Members end() { return {0}; }
    constexpr int operator*() const { return first_of(rest); }
    constexpr void operator++() { rest &= rest - 1; }
    constexpr bool operator!=(Members other) const { return rest != other.rest; }
};

/// The indices that are in at least one, two and three of the sets added.
struct Occurrences {
    IndexSet once = 0;
    IndexSet twice = 0;
    IndexSet thrice = 0;

    constexpr void add(IndexSet indices) {
        thrice |= twice & indices;
        twice |= once & indices;
        once |= indices;
    }
};

enum class Assignment : unsigned char { assign, add, subtract };

/// The children of a sum are products. Those of a product are its factors, of any other kind.
/// A function or a divisor has one child, a sum.
enum class NodeKind : unsigned char { tensor, number, delta, sum, product, function, divisor };

/// One node of the tree, which is stored parent first.
struct Node {
    NodeKind kind = NodeKind::tensor;
    ScalarKind scalar;
    bool negated = false;
    bool conjugated = false;
    bool sparse = false;
    int end = 0;      ///< one past the last node below this one
    int argument = 0; ///< the number of the operand, or of the function
    int first_mode = 0;
    int end_mode = 0;
    IndexSet free = 0;   ///< the indices that the node's value depends on
    IndexSet summed = 0; ///< the indices that a product sums

    constexpr bool is_leaf() const { return kind <= NodeKind::delta; }
};

/// `for (int child : Children{nodes, parent})`
struct Children {
    std::span<const Node> nodes;
    int at;

    constexpr Children begin() const { return {nodes, at + 1}; }
    constexpr int end() const { return nodes[at].end; }
    constexpr int operator*() const { return at; }
    constexpr void operator++() { at = nodes[at].end; }
    constexpr bool operator!=(int last) const { return at != last; }
};

/// Where a mode lies in memory, in entries.
struct Layout {
    Size extent = dynamic;
    Size stride = 0;
};

/// A mode of an operand. It has one slot, or several for a product of indices.
struct Mode {
    int first_slot = 0;
    int end_slot = 0;
    bool sized = true; ///< whether its extent will be known when the operand is bound
    Layout fixed;      ///< what the operand's type says; the stride is 0 if that is open
};

/// What holds for a formula as a whole.
struct Summary {
    Assignment assignment = Assignment::assign;
    Precision precision = Precision::full; ///< of all arithmetic
    int indices = 0;
    int operands = 0;
    int functions = 0;
    int sparse_operands = 0;
    IndexSet unrolled = 0; ///< indices with a nest for each extent up to `unrolled_extents`
    int unrolled_extents = 0;
    std::uint64_t fingerprint = 0; ///< equal for formulas that differ only in their indices' names
};

/// Node 0 is the target and node 1 the sum on the right. Operand 0 is the target.
struct Formula {
    static constexpr int target = 0;
    static constexpr int root = 1;

    std::span<const Node> nodes;
    std::span<const Mode> modes;
    std::span<const int> slots; ///< the index number in each slot
    Summary summary;

    constexpr IndexSet kept() const { return nodes[target].free; }
    constexpr Children children(int node) const { return {nodes, node}; }
    constexpr bool has_one_term() const { return nodes[root + 1].end == nodes[root].end; }
};

/// A delta renames one of its indices, and never a kept one to a summed one. Calls `rename(from, to)` for
/// each delta of a product.
constexpr void for_each_renaming(const Formula& formula, int product, IndexSet kept, const auto& rename) {
    int renamed[max_indices]{};
    for (int index = 0; index < formula.summary.indices; ++index) {
        renamed[index] = index;
    }
    for (const int child : formula.children(product)) {
        if (const Node& node = formula.nodes[child]; node.kind == NodeKind::delta) {
            const int slot = formula.modes[node.first_mode].first_slot;
            const int first = renamed[formula.slots[slot]];
            const int second = renamed[formula.slots[slot + 1]];
            const int to = contains(kept, second) && !contains(kept, first) ? second : first;
            if (const int from = first + second - to; from != to) {
                rename(from, to);
                for (int& index : renamed) {
                    index = index == from ? to : index;
                }
            }
        }
    }
}

/// The storage of a formula that is known at compile time. It can be a template argument.
template <std::size_t Nodes, std::size_t Modes, std::size_t Slots>
struct StoredFormula {
    // Built-in arrays cost the compiler far less than std::array, but cannot be empty.
    Node nodes[Nodes];
    Mode modes[Modes + 1];
    int slots[Slots + 1]{};
    Summary summary;

    static constexpr std::size_t mode_count = Modes;
    static constexpr std::size_t slot_count = Slots;

    constexpr Formula view() const { return {{nodes, Nodes}, {modes, Modes}, {slots, Slots}, summary}; }
};

} // namespace eintrain::detail
