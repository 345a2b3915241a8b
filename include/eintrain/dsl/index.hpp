// What can stand between an operand's brackets.
#pragma once

#include <eintrain/dsl/scalar.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace eintrain {

/// An extent, an order or a count that the type does not fix.
inline constexpr std::ptrdiff_t dynamic = -1;

/// A symbolic index (paper B, Def. 2.2). Declare your own: `constexpr Index<struct Sample> sample;`
template <class Tag>
struct Index {};

/// `l * e`: one mode that runs over several indices, the last one fastest (paper B, Def. 2.5).
template <class... Tags>
struct IndexProduct {};

/// `many(i)`: a symbolic multi-index.
template <class Tag, std::ptrdiff_t Count>
struct MultiIndex {};

/// `at(2)`: a fixed position in a mode.
struct At {
    std::ptrdiff_t position;
};

/// `range(i, 2, 5)`: an index that runs over a part of a mode.
template <class Tag>
struct Range {
    std::ptrdiff_t begin;
    std::ptrdiff_t end;
    std::ptrdiff_t step;
};

/// `(l * e) | r`: the row and column indices of a factorisation.
template <class Rows, class Columns>
struct Split {};

namespace detail {

/// The tag of entry `Position` of a multi-index. Multi-indices of unequal length share no index.
template <class Tag, std::size_t Position, std::size_t Count>
struct Part;

template <class... Tags>
struct TypeList {
    static constexpr std::size_t size = sizeof...(Tags);

    template <class... Others>
    constexpr TypeList<Tags..., Others...> operator+(TypeList<Others...> /*others*/) const {
        return {};
    }
};

/// Stands for a multi-index of unknown length until an expression gives it one.
template <class Tag>
struct Unsized;

template <class Tag, std::size_t... Positions>
TypeList<Part<Tag, Positions, sizeof...(Positions)>...> parts_of(std::index_sequence<Positions...>);

template <class Tag>
TypeList<Tag> tags_of(Index<Tag>);
template <class Tag>
TypeList<Tag> tags_of(Range<Tag>);
template <class... Tags>
TypeList<Tags...> tags_of(IndexProduct<Tags...>);
template <class Tag>
TypeList<Unsized<Tag>> tags_of(MultiIndex<Tag, dynamic>);
template <class Tag, std::ptrdiff_t Count>
    requires(Count >= 0)
decltype(parts_of<Tag>(std::make_index_sequence<Count>{})) tags_of(MultiIndex<Tag, Count>);
TypeList<> tags_of(At);

template <class Subscript>
using TagsOf = decltype(tags_of(std::declval<Subscript>()));

template <class... Tags>
IndexProduct<Tags...> product_of(TypeList<Tags...>);

/// An index as a value: what identifies it, and what messages call it.
struct IndexName {
    std::uint64_t id = 0;
    std::string_view text;
    int part = -1;
};

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29U);
}

/// Reads a tag's name from a signature that ends in "Tag = some::name]".
constexpr IndexName name_in(std::string_view signature) {
    IndexName name;
    std::size_t start = 0;
    for (std::size_t k = 0; k + 1 < signature.size(); ++k) {
        const char c = signature[k];
        name.id = mix(name.id, static_cast<unsigned char>(c));
        start = c == ':' || c == ' ' ? k + 1 : start;
    }
    name.text = signature.substr(start, signature.size() - start - 1);
    return name;
}

template <class Tag>
constexpr const char* signature() {
    return __PRETTY_FUNCTION__;
}

template <class Tag>
inline constexpr IndexName name_of = name_in(signature<Tag>());

template <class Tag, std::size_t Position, std::size_t Count>
inline constexpr IndexName name_of<Part<Tag, Position, Count>>{mix(mix(name_of<Tag>.id, Position), Count),
                                                               name_of<Tag>.text, int{Position}};

} // namespace detail

/// An index, a product of indices or a multi-index.
template <class T>
concept IndexGroup = std::is_empty_v<T> && requires { typename detail::TagsOf<T>; };

/// The product of indices.
template <IndexGroup Left, IndexGroup Right>
constexpr auto operator*(Left /*left*/, Right /*right*/) {
    return decltype(detail::product_of(detail::TagsOf<Left>{} + detail::TagsOf<Right>{})){};
}

/// Rows on the left, columns on the right.
template <IndexGroup Rows, IndexGroup Columns>
constexpr Split<Rows, Columns> operator|(Rows /*rows*/, Columns /*columns*/) {
    return {};
}

/// Fixes a mode at `position`, counted from 0.
constexpr At at(std::integral auto position) {
    return {static_cast<std::ptrdiff_t>(position)};
}

/// Lets an index run over the positions begin, begin + step, … before `end`.
template <class Tag>
constexpr Range<Tag> range(Index<Tag> /*index*/, std::integral auto begin, std::integral auto end,
                           std::ptrdiff_t step = 1) {
    return {static_cast<std::ptrdiff_t>(begin), static_cast<std::ptrdiff_t>(end), step};
}

/// `many<3>(i)` is three indices. `many(i)` is as many as the operand's other subscripts leave.
template <std::ptrdiff_t Count = dynamic, class Tag>
constexpr MultiIndex<Tag, Count> many(Index<Tag> /*index*/) {
    return {};
}

} // namespace eintrain
