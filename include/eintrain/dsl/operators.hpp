// The arithmetic of expressions: + - * /, `sum` and `delta`.
#pragma once

#include <eintrain/dsl/expression.hpp>

namespace eintrain {
namespace detail {

template <class T>
concept PlainNumber = std::is_arithmetic_v<std::remove_cvref_t<T>> || Complex<std::remove_cvref_t<T>>;

/// A tensor of ours or of xtensor's that lacks its indices.
template <class T>
concept Unindexed = !Expression<T> && requires(const std::remove_cvref_t<T>& tensor) { tensor.shape(); };

template <class T>
concept Term = Expression<T> || PlainNumber<T> || Unindexed<T>;

/// Mistakes are let in, to be reported by the assignment.
template <class L, class R>
concept Combinable = (Expression<L> || Expression<R>)&&Term<L> && Term<R>;

template <class T>
auto as_node(T&& value) {
    if constexpr (Expression<T>) {
        return std::remove_cvref_t<T>(std::forward<T>(value));
    } else if constexpr (Complex<std::remove_cvref_t<T>>) {
        return Number<true>{{}, value};
    } else if constexpr (PlainNumber<T>) {
        return Number<false>{{}, static_cast<double>(value)};
    } else {
        return Invalid<Mistake::missing_indices>{};
    }
}

/// Appends to a sum or a product, so that a chain stays flat.
template <template <class...> class Chain, class... Nodes, class Last>
auto append(Chain<Nodes...> chain, Last last) {
    return hana::unpack(std::move(chain.children), [&](Nodes&&... nodes) {
        return Chain<Nodes..., Last>{{},
                                     hana::basic_tuple<Nodes..., Last>(std::move(nodes)..., std::move(last))};
    });
}

template <template <class...> class Chain, class First, class Last>
auto append(First first, Last last) {
    return Chain<First, Last>{{}, hana::basic_tuple<First, Last>(std::move(first), std::move(last))};
}

template <class How, class X>
Marked<How, X> marked(X node) {
    return {{}, std::move(node)};
}

template <class Function, class X>
Applied<Function, X> applied(Function function, X node) {
    return {{}, std::move(function), std::move(node)};
}

// The operators live beside the nodes, where argument-dependent lookup finds them.

template <class L, class R>
    requires Combinable<L, R>
auto operator*(L&& left, R&& right) {
    return append<Product>(as_node(std::forward<L>(left)), as_node(std::forward<R>(right)));
}

template <class L, class R>
    requires Combinable<L, R>
auto operator/(L&& left, R&& right) {
    return append<Product>(as_node(std::forward<L>(left)),
                           applied(Reciprocal{}, as_node(std::forward<R>(right))));
}

template <class L, class R>
    requires Combinable<L, R>
auto operator+(L&& left, R&& right) {
    return append<Sum>(as_node(std::forward<L>(left)), as_node(std::forward<R>(right)));
}

template <class L, class R>
    requires Combinable<L, R>
auto operator-(L&& left, R&& right) {
    return append<Sum>(as_node(std::forward<L>(left)), marked<Negate>(as_node(std::forward<R>(right))));
}

template <Expression X>
auto operator-(X expression) {
    return marked<Negate>(std::move(expression));
}

template <class Tag, class Other>
inline constexpr std::size_t length_as_part = 0;
template <class Tag, std::size_t Position, std::size_t Count>
inline constexpr std::size_t length_as_part<Tag, Part<Tag, Position, Count>> = Count;

template <class Tag, class... Known>
TypeList<Tag> with_length(TypeList<Tag>, TypeList<Known...>);

template <class Tag, class... Known>
auto with_length(TypeList<Unsized<Tag>> /*tag*/, TypeList<Known...> /*known*/) {
    return decltype(parts_of<Tag>(std::make_index_sequence<(0U | ... | length_as_part<Tag, Known>)>{})){};
}

template <class... Tags, class Known>
auto with_lengths(TypeList<Tags...> /*tags*/, Known known) {
    return (TypeList<>{} + ... + decltype(with_length(TypeList<Tags>{}, known)){});
}

/// The tags of an index group, where `many(i)` has the length that it has in the expression.
template <class Group, class X>
using TagsFor = decltype(with_lengths(TagsOf<Group>{}, TagsIn<X>{}));

} // namespace detail

/// Sums all of an expression over an index, or over a product of indices. They are private to it.
template <IndexGroup Group, Expression X>
auto sum(Group /*indices*/, X expression) {
    return detail::marked<detail::SumOver<detail::TagsFor<Group, X>>>(std::move(expression));
}

/// The same expression, with a compiled nest for each extent from 1 to `Most` of these indices, such as the
/// ranks of a core. Other extents take the kernels.
template <int Most, IndexGroup Group, Expression X>
    requires(Most >= 1)
auto unrolled(Group /*indices*/, X expression) {
    return detail::marked<detail::Unroll<Most, detail::TagsFor<Group, X>>>(std::move(expression));
}

/// The Kronecker delta. It is never stored: it renames an index.
template <class First, class Second>
detail::Delta<First, Second, false> delta(Index<First> /*first*/, Index<Second> /*second*/) {
    return {{}, dynamic};
}

/// A Kronecker delta that gives its indices their extent.
template <class First, class Second>
detail::Delta<First, Second, true> delta(Index<First> /*first*/, Index<Second> /*second*/,
                                         std::size_t extent) {
    return {{}, static_cast<std::ptrdiff_t>(extent)};
}

} // namespace eintrain
