// Turns an assignment's types into a checked formula, or into one readable compile error.
#pragma once

#include <eintrain/dsl/check.hpp>
#include <eintrain/dsl/expression.hpp>

#include <array>

namespace eintrain::detail {

template <std::uint64_t Id, class... Tags>
auto tag_with_id(TypeList<Tags...> /*tags*/) {
    return (TypeList<>{} + ... + std::conditional_t<name_of<Tags>.id == Id, TypeList<Tags>, TypeList<>>{});
}

/// Fails to compile. The compiler's note shows the index among the template arguments.
template <Mistake M, class TheIndex = void, class... Again>
constexpr bool reject(TypeList<TheIndex, Again...> /*index*/) {
    static_assert(M != Mistake::too_large, "eintrain: a formula can have at most 64 operands and 64 indices");
    static_assert(
        M != Mistake::stray_index,
        "eintrain: an index occurs once and is not kept; if that is no typo, write sum(index, ...)");
    static_assert(M != Mistake::ambiguous_scope,
                  "eintrain: an index that is summed outside a bracket is missing from one of the bracket's "
                  "terms; write sum(index, ...) to say where it is summed");
    static_assert(M != Mistake::undetermined_extent, "eintrain: nothing determines the extent of an index");
    static_assert(M != Mistake::unequal_extents, "eintrain: an index has unequal static extents");
    static_assert(
        M != Mistake::complex_into_real,
        "eintrain: a complex value cannot be assigned to a real target; take real(...) or abs(...)");
    return false;
}

struct Checked {
    Draft draft;
    Verdict verdict;
};

template <Assignment A, class Target, class X>
constexpr Checked describe_and_check() {
    Checked result;
    result.draft.summary.assignment = A;
    Target::describe(result.draft, A == Assignment::assign && Target::resizable);
    describe_scope<X>(result.draft);
    result.verdict = result.draft.invalid ? Verdict{} : check(result.draft);
    return result;
}

template <std::size_t Nodes, std::size_t Modes, std::size_t Slots>
constexpr StoredFormula<Nodes, Modes, Slots> store(const Draft& draft) {
    StoredFormula<Nodes, Modes, Slots> stored;
    for (std::size_t k = 0; k < Nodes; ++k) {
        stored.nodes[k] = draft.nodes[k];
    }
    for (std::size_t k = 0; k < Modes; ++k) {
        stored.modes[k] = draft.modes[k];
    }
    for (std::size_t k = 0; k < Slots; ++k) {
        stored.slots[k] = draft.slots[k];
    }
    stored.summary = draft.summary;
    return stored;
}

template <std::size_t Count>
constexpr std::array<IndexName, Count> names_in(const Draft& draft) {
    std::array<IndexName, Count> names;
    for (std::size_t index = 0; index < Count; ++index) {
        names[index] = draft.names[index];
    }
    return names;
}

/// All that is known of an assignment at compile time.
template <Assignment A, class Target, class X>
struct Described {
    static constexpr Checked checked = describe_and_check<A, Target, X>();
    static constexpr bool valid = !checked.draft.invalid && checked.verdict.mistake == Mistake::none;
    static constexpr auto formula =
        store<checked.draft.node_count, checked.draft.mode_count, checked.draft.slot_count>(checked.draft);
    static constexpr auto names = names_in<checked.draft.summary.indices>(checked.draft);

    static auto culprit() {
        constexpr std::uint64_t id = checked.draft.names[checked.verdict.index].id;
        return tag_with_id<id>(TagsIn<Target>{} + TagsIn<X>{}) + TypeList<void>{};
    }
};

} // namespace eintrain::detail
