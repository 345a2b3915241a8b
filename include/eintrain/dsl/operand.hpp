// What makes a type an operand: the call operator that takes its subscripts.
#pragma once

#include <eintrain/dsl/indexed.hpp>

#include <boost/hana/concat.hpp>

namespace eintrain {

/// A tensor, a view or a sparse tensor: anything that takes indices.
template <class T>
concept Operand = requires { std::remove_cvref_t<T>::static_order; };

namespace detail {

/// How many modes a subscript takes.
template <class Subscript>
inline constexpr Size width_of = 1;
template <class Tag, Size Count>
inline constexpr Size width_of<MultiIndex<Tag, Count>> = Count;

template <class... Tags>
auto indices_of(TypeList<Tags...> /*tags*/) {
    return hana::basic_tuple<Index<Tags>...>{};
}

/// One subscript for each mode. `Rest` is the length of a `many(i)`.
template <Size Rest, class Subscript>
auto spread(Subscript subscript) {
    return hana::basic_tuple<Subscript>(subscript);
}
template <Size Rest, class Tag, Size Count>
auto spread(MultiIndex<Tag, Count> /*index*/) {
    return indices_of(TagsOf<MultiIndex<Tag, Count == dynamic ? Rest : Count>>{});
}

inline auto joined() {
    return hana::basic_tuple<>{};
}
auto joined(auto first, auto... rest) {
    return hana::concat(first, joined(rest...));
}

template <class T>
inline constexpr bool is_multi_index = false;
template <class Tag, Size Count>
inline constexpr bool is_multi_index<MultiIndex<Tag, Count>> = true;

template <class T>
inline constexpr bool has_unsized_factor = false;
template <class... Tags>
inline constexpr bool has_unsized_factor<IndexProduct<Tags...>> = (has_unsized_factor<Tags> || ...);
template <class Tag>
inline constexpr bool has_unsized_factor<Unsized<Tag>> = true;

template <class Held, class... Subscripts>
auto subscripted(Held&& operand, Subscripts... subscripts) {
    constexpr Size order = std::remove_cvref_t<Held>::static_order;
    constexpr Size unsized = (0 + ... + Size{width_of<Subscripts> == dynamic});
    constexpr Size named = (unsized + ... + width_of<Subscripts>);
    constexpr bool no_integers = !(std::is_arithmetic_v<Subscripts> || ...);
    constexpr bool all_indices = ((requires { typename TagsOf<Subscripts>; }) && ...);
    constexpr bool lengths_known =
        unsized <= (order == dynamic ? 0 : 1) && !(has_unsized_factor<Subscripts> || ...);
    constexpr bool count_fits = order == dynamic || named == order || (unsized > 0 && named < order);
    if constexpr (!all_indices) {
        return Invalid < no_integers ? Mistake::not_a_subscript : Mistake::bare_integer > {};
    } else if constexpr (!lengths_known || !count_fits) {
        return Invalid < lengths_known ? Mistake::wrong_index_count : Mistake::open_multi_index > {};
    } else if constexpr ((is_multi_index<Subscripts> || ...)) {
        return hana::unpack(joined(spread<order - named>(subscripts)...), [&](auto... single) {
            return subscripted<Held>(std::forward<Held>(operand), single...);
        });
    } else {
        return Indexed<Held, Subscripts...>(std::forward<Held>(operand), subscripts...);
    }
}

/// The call operator of a type that owns its entries. Expressions borrow lvalues and own rvalues.
template <class Derived>
struct OwningOperand {
    template <class... Subscripts>
    auto operator()(Subscripts... subscripts) & {
        return subscripted(static_cast<Derived&>(*this), subscripts...);
    }
    template <class... Subscripts>
    auto operator()(Subscripts... subscripts) const& {
        return subscripted(static_cast<const Derived&>(*this), subscripts...);
    }
    template <class... Subscripts>
    auto operator()(Subscripts... subscripts) && {
        return subscripted(static_cast<Derived&&>(*this), subscripts...);
    }
    template <class... Subscripts>
    auto operator()(Subscripts... subscripts) const&& {
        return subscripted(Derived(static_cast<const Derived&>(*this)), subscripts...);
    }
};

/// The call operator of a handle, which expressions copy.
template <class Derived>
struct HandleOperand {
    static constexpr bool resizable = false;
    static constexpr Storage storage = Storage::dense;

    template <class... Subscripts>
    auto operator()(Subscripts... subscripts) const {
        return subscripted(Derived(static_cast<const Derived&>(*this)), subscripts...);
    }
};

} // namespace detail

/// A vector as a diagonal matrix, which is never formed: `diag(s)(i, j)` is `s(i) * delta(i, j)`.
template <class Vector>
struct Diagonal {
    Vector vector;

    template <class Row, class Column>
    auto operator()(Index<Row> row, Index<Column> column) const& {
        return vector(row) * delta(row, column);
    }
    template <class Row, class Column>
    auto operator()(Index<Row> row, Index<Column> column) && {
        return std::forward<Vector>(vector)(row) * delta(row, column);
    }
    std::size_t extent(std::size_t /*mode*/) const { return vector.extent(0); }
};

/// The diagonal matrix of a vector.
template <Operand Vector>
Diagonal<Vector> diag(Vector&& vector) {
    return {std::forward<Vector>(vector)};
}

} // namespace eintrain
