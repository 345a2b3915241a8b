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
    result.verdict =
        result.draft.mistake != Mistake::none ? Verdict{result.draft.mistake} : check(result.draft);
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
    static constexpr Mistake mistake = Target::writable ? checked.verdict.mistake : Mistake::const_target;
    static constexpr auto formula =
        store<checked.draft.node_count, checked.draft.mode_count, checked.draft.slot_count>(checked.draft);
    static constexpr auto names = names_in<checked.draft.summary.indices>(checked.draft);

    static auto culprit() {
        constexpr std::uint64_t id = checked.draft.names[checked.verdict.index].id;
        return tag_with_id<id>(TagsIn<Target>{} + TagsIn<X>{}) + TypeList<void>{};
    }
};

} // namespace eintrain::detail
