// What a user can assert of a formula at compile time: whether it is sound, and how it is planned.
#pragma once

#include <eintrain/dsl/indexed.hpp>

namespace eintrain {

/// The extent of an index that a formula's types leave open; see `static_plan`.
struct StatedExtent {
    std::uint64_t index;
    std::size_t extent;
};

/// `with_extent(n, 1000)`
template <class Tag>
constexpr StatedExtent with_extent(Index<Tag> /*index*/, std::size_t extent) {
    return {detail::name_of<Tag>.id, extent};
}

/// A text that is made at compile time. It compares with a string.
template <std::size_t Capacity>
struct StaticText {
    char characters[Capacity]{};
    std::size_t size = 0;

    constexpr operator std::string_view() const { return {characters, size}; }
    constexpr bool operator==(std::string_view other) const { return std::string_view(*this) == other; }
    constexpr void operator+=(std::string_view more) {
        for (const char character : more) {
            characters[size++] = character;
        }
    }
};

/// The plan of an assignment whose target has `Order` modes.
template <std::size_t Order, std::size_t Capacity>
struct StaticPlan {
    StaticText<Capacity> order;  ///< such as "A * (B * C)", where A, B, … are the tensors on the right
    double flops = 0;            ///< of the products and their sums
    std::size_t temporaries = 0; ///< how many intermediate tensors the order has
    std::size_t temporary_entries = 0;        ///< of them all, before any fusion
    std::array<std::size_t, Order> extents{}; ///< of the result
};

namespace detail {

/// A number type stands for the conversion to it.
template <class Target>
using TargetNode = std::conditional_t<Scalar<std::remove_cvref_t<Target>>,
                                      ScalarTarget<std::remove_cvref_t<Target>>, std::remove_cvref_t<Target>>;

template <class Target, class X>
using DescribedAssignment =
    Described<Assignment::assign, TargetNode<Target>, decltype(as_node(std::declval<X>()))>;

/// Not possible unless each statement names an index and agrees with the types, and no extent stays open.
constexpr StaticCase stated_case(const Formula& formula, const IndexName* names,
                                 std::initializer_list<StatedExtent> stated) {
    StaticCase found = static_extents(formula);
    for (const auto& [id, extent] : stated) {
        bool named = false;
        for (int index = 0; index < found.indices; ++index) {
            if (Size& known = found.extents[index]; names[index].id == id) {
                found.possible = found.possible && (known == dynamic || known == static_cast<Size>(extent));
                known = static_cast<Size>(extent);
                named = true;
            }
        }
        found.possible = found.possible && named;
    }
    Layout layouts[Draft::max_slots];
    fixed_layouts(formula, layouts);
    found.possible = found.possible && infer_extents(formula, layouts, found.extents) < 0;
    for (int index = 0; index < found.indices; ++index) {
        found.possible = found.possible && found.extents[index] != dynamic;
    }
    return found;
}

/// Writes what a place of a schedule holds. Numbers and deltas are left out, since they take no step.
constexpr void write_order(auto& text, const Formula& formula, const auto& schedule, int place,
                           bool bracket) {
    int letters = 0;
    for (const Node& node : formula.nodes.subspan(Formula::root)) {
        if (node.kind == NodeKind::tensor && node.argument == place) {
            const char name[] = {static_cast<char>('A' + letters % 26),
                                 static_cast<char>('0' + letters / 26)};
            return text += {name, letters < 26 ? 1U : 2U};
        }
        letters += int{node.kind == NodeKind::tensor};
    }
    const std::span steps(schedule.steps, schedule.count - 1);
    const auto terms = std::ranges::count(steps, place, [](const auto& step) { return step.out.place; });
    text += terms == 0 ? "1" : (bracket && terms > 1 ? "(" : "");
    for (bool first = true; const auto& step : steps) {
        if (step.out.place != place) {
            continue;
        }
        const bool negated = step.scale.constant < 0;
        text += std::exchange(first, false) ? (negated ? "-" : "") : (negated ? " - " : " + ");
        const bool pair = step.b.place >= 0;
        const bool closes = step.work == StaticWork::function || (pair && bracket && terms == 1);
        text += step.work == StaticWork::function ? "f(" : (closes ? "(" : "");
        write_order(text, formula, schedule,
                    step.work == StaticWork::load ? formula.nodes[step.node].argument : step.a.place,
                    pair || (step.work != StaticWork::function && (bracket || terms > 1 || negated)));
        if (pair) {
            text += step.work == StaticWork::divide ? " / " : " * ";
            write_order(text, formula, schedule, step.b.place, true);
        }
        text += closes ? ")" : "";
    }
    text += bracket && terms > 1 ? ")" : "";
}

template <auto F, StaticCase Sizes>
constexpr auto plan_of() {
    constexpr Formula formula = F.view();
    const auto schedule = StaticScheduler<Sizes.indices, std::size(F.nodes)>(formula, Sizes, 1, 1).schedule;
    StaticPlan<F.nodes[Formula::target].end_mode, 12 * std::size(F.nodes)> plan;
    const int result = schedule.steps[schedule.count - 1].a.place;
    write_order(plan.order, formula, schedule, result, false);
    for (int counted = -1; const auto& step : std::span(schedule.steps, schedule.count - 1)) {
        const int operations = int{step.indices() != step.out.indices} + int{step.b.place >= 0};
        plan.flops += schedule.volume(step.indices()) * operations * step.real_products();
        if (step.work != StaticWork::load && step.out.place != result && step.out.place > counted) {
            ++plan.temporaries;
            plan.temporary_entries += static_cast<std::size_t>(step.out.entries);
        }
        counted = std::max(counted, step.out.place);
    }
    for (std::size_t mode = 0; mode < plan.extents.size(); ++mode) {
        plan.extents[mode] = 1;
        for (int slot = F.modes[mode].first_slot; slot < F.modes[mode].end_slot; ++slot) {
            plan.extents[mode] *= static_cast<std::size_t>(Sizes.extents[F.slots[slot]]);
        }
    }
    return plan;
}

template <class Description, StatedExtent... Stated>
constexpr auto stated_plan() {
    if constexpr (Description::mistake != Mistake::none) {
        return reject<Description::mistake>(decltype(Description::culprit()){});
    } else {
        constexpr StaticCase sizes =
            stated_case(Description::formula.view(), Description::names.data(), {Stated...});
        static_assert(sizes.possible,
                      "eintrain: static_plan needs a with_extent(index, extent) for each index whose "
                      "extent the types leave open, and none that contradicts them");
        if constexpr (sizes.possible) {
            return plan_of<Description::formula, sizes>();
        }
    }
}

} // namespace detail

/// The first mistake in `target = expression`, by their types: `mistake_in<decltype(Y(i)), decltype(A(i,
/// j))>`. For an expression that converts to a number, the target is that number's type.
template <class Target, class X>
inline constexpr Mistake mistake_in = detail::DescribedAssignment<Target, X>::mistake;

/// Whether `target = expression` compiles. A mistake makes it false, and is no error.
template <class Target, class X>
inline constexpr bool well_formed = mistake_in<Target, X> == Mistake::none;

/// The `StaticPlan` of `target = expression`. Extents that the types leave open follow them:
/// `static_plan<Target, X, with_extent(n, 1000)>`. Sparse operands count as dense.
template <class Target, class X, StatedExtent... Stated>
inline constexpr auto static_plan = detail::stated_plan<detail::DescribedAssignment<Target, X>, Stated...>();

} // namespace eintrain
