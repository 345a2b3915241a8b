// Stage 3, check: decides where each index is summed, and finds the mistakes that types can show.
#pragma once

#include <eintrain/dsl/describe.hpp>
#include <eintrain/dsl/extents.hpp>

namespace eintrain::detail {

/// The first mistake in a formula, and the index that it concerns.
struct Verdict {
    Mistake mistake = Mistake::none;
    int index = 0;
};

/// Applies the summation rules to a draft: sets `free` and `summed` of every node.
class Scopes {
public:
    constexpr explicit Scopes(Draft& draft) : draft_(draft) {}

    constexpr Verdict resolve() {
        kept_ = claimed_ = draft_.nodes[Formula::target].free = used(Formula::target);
        visit(Formula::root, kept_);
        return verdict_;
    }

    /// The indices that occur once in their term.
    IndexSet strays = 0;

private:
    constexpr int first_slot(int node) const {
        const int mode = draft_.nodes[node].first_mode;
        return mode < draft_.mode_count ? draft_.modes[mode].first_slot : draft_.slot_count;
    }

    constexpr int end_slot(int node) const {
        const int mode = draft_.nodes[node].end_mode;
        return mode > 0 ? draft_.modes[mode - 1].end_slot : 0;
    }

    constexpr IndexSet used(int node) const {
        IndexSet set = 0;
        for (int slot = first_slot(node), end = end_slot(node); slot < end; ++slot) {
            set |= only(draft_.slots[slot]);
        }
        return set;
    }

    constexpr void report(Mistake mistake, IndexSet indices) {
        if (indices != 0 && verdict_.mistake == Mistake::none) {
            verdict_ = {mistake, first_of(indices)};
        }
    }

    /// The indices of a product that its operands name, or that two of its factors share.
    constexpr IndexSet own_indices(int product) const {
        IndexSet own = draft_.nodes[product].summed;
        IndexSet seen = 0;
        for (int child = product + 1; child < draft_.nodes[product].end; child = draft_.nodes[child].end) {
            const IndexSet indices = used(child);
            own |= draft_.nodes[child].is_leaf() ? indices : indices & seen;
            seen |= indices;
        }
        return own;
    }

    /// Two terms may sum the same letter over different extents, so each gets its own number.
    constexpr int make_private(int product, int index) {
        const int own = contains(claimed_, index) ? draft_.new_index(draft_.names[index]) : index;
        claimed_ |= only(own);
        int occurrences = 0;
        for (int slot = first_slot(product), end = end_slot(product); slot < end; ++slot) {
            if (draft_.slots[slot] == index) {
                draft_.slots[slot] = own;
                ++occurrences;
            }
        }
        if (occurrences == 1 && !contains(draft_.explicitly, index)) {
            strays |= only(own);
            report(Mistake::stray_index, only(own));
        }
        return own;
    }

    /// `bound` holds the indices that are kept, or summed further out.
    constexpr void visit(int id, IndexSet bound) {
        Node& node = draft_.nodes[id];
        if (node.kind == NodeKind::product) {
            const IndexSet summed = own_indices(id) & ~bound;
            node.summed = 0;
            for (const int index : Members{summed}) {
                node.summed |= only(make_private(id, index));
            }
        }
        node.free = used(id) & bound;
        for (int child = id + 1; child < node.end; child = draft_.nodes[child].end) {
            if (node.kind == NodeKind::sum && used(child) != 0) {
                report(Mistake::ambiguous_scope, node.free & ~kept_ & ~draft_.explicitly & ~used(child));
            }
            visit(child, bound | node.summed);
        }
    }

    Draft& draft_;
    IndexSet kept_ = 0;
    IndexSet claimed_ = 0;
    Verdict verdict_;
};

/// Finds an extent that nothing will determine, or static extents that disagree.
constexpr Verdict check_extents(const Formula& formula) {
    Layout layouts[Draft::max_slots];
    Size extents[max_indices]{};
    fixed_layouts(formula, layouts);
    if (const int mode = find_extents(formula, layouts, extents); mode >= 0) {
        return {Mistake::unequal_extents, formula.slots[formula.modes[mode].first_slot]};
    }
    // Extent 1 everywhere cannot conflict, and shows how far the extents reach.
    for (std::size_t mode = 0; mode < formula.modes.size(); ++mode) {
        layouts[mode].extent = 1;
    }
    find_extents(formula, layouts, extents);
    for (int index = 0; index < formula.summary.indices; ++index) {
        if (extents[index] == dynamic) {
            return {Mistake::undetermined_extent, index};
        }
    }
    return {};
}

/// Completes a draft, or says what is wrong with it.
constexpr Verdict check(Draft& draft) {
    const Verdict scopes = draft.too_large ? Verdict{} : Scopes(draft).resolve();
    if (draft.too_large) {
        return {Mistake::too_large};
    }
    if (scopes.mistake != Mistake::none) {
        return scopes;
    }
    const ScalarKind target = draft.nodes[Formula::target].scalar;
    const ScalarKind value = draft.nodes[Formula::root].scalar;
    if (value.complex && !target.complex) {
        return {Mistake::complex_into_real};
    }
    draft.summary.precision = value.precision == Precision::none ? target.precision : value.precision;
    draft.summary.fingerprint = fingerprint(draft.view());
    return check_extents(draft.view());
}

} // namespace eintrain::detail
