// Evaluates an expression into a new tensor or matrix, for the functions that take a whole expression.
#pragma once

#include <eintrain/dsl/tensor.hpp>

namespace eintrain::detail {

/// A new tensor with these indices, of the given entry type.
template <class T, class... Tags, class X>
Tensor<T, sizeof...(Tags)> evaluate_as(TypeList<Tags...> /*tags*/, const X& expression) {
    Tensor<T, sizeof...(Tags)> result;
    result(Index<Tags>{}...) = expression;
    return result;
}

/// Whether the tag at `position` is the first of its name, and occurs once in a term of X.
template <class X, class... Tags>
constexpr std::array<bool, sizeof...(Tags) + 1> find_open(TypeList<Tags...> /*tags*/) {
    Draft draft;
    ScalarTarget<double>::describe(draft, false);
    describe_scope<X>(draft);
    Scopes scopes(draft);
    scopes.resolve();
    const std::uint64_t ids[] = {name_of<Tags>.id..., 0};
    std::array<bool, sizeof...(Tags) + 1> open{};
    for (const int index : Members{scopes.strays}) {
        open[std::find(ids, ids + sizeof...(Tags), draft.names[index].id) - ids] = true;
    }
    return open;
}

template <class X, class... Tags, std::size_t... Positions, class... Except>
auto open_tags(TypeList<Tags...> /*tags*/, std::index_sequence<Positions...> /*positions*/,
               TypeList<Except...> /*except*/) {
    [[maybe_unused]] constexpr auto open = find_open<X>(TypeList<Tags...>{});
    return (TypeList<>{} + ... + std::conditional_t < open[Positions] &&
                all_differ(TypeList<Tags, Except...>{}),
            TypeList<Tags>, TypeList < >> {});
}

/// The indices that occur just once in a term of X, in the order in which they appear.
template <class X, class Except = TypeList<>>
using OpenTags = decltype(open_tags<X>(TagsIn<X>{}, std::make_index_sequence<TagsIn<X>::size>{}, Except{}));

template <class... Tags>
std::string_view name_at(TypeList<Tags...> /*tags*/, std::size_t position) {
    const std::string_view names[] = {name_of<Tags>.text..., {}};
    return names[position];
}

/// An expression as a matrix, and the shapes that its two sides had.
template <class T, std::size_t Rows, std::size_t Columns>
struct Unfolding {
    Tensor<T, 2> matrix;
    std::array<std::size_t, Rows> rows{};
    std::array<std::size_t, Columns> columns{};

    /// A factor (rows, k), with the row modes apart again.
    template <class U>
    Tensor<U, Rows + 1> fold_rows(Tensor<U, 2> factor) const {
        const std::array<std::size_t, 1> inner{factor.extent(1)};
        return reshaped(std::move(factor), joined_shape(rows, inner));
    }

    /// A factor (k, columns), with the column modes apart again.
    template <class U>
    Tensor<U, Columns + 1> fold_columns(Tensor<U, 2> factor) const {
        const std::array<std::size_t, 1> inner{factor.extent(0)};
        return reshaped(std::move(factor), joined_shape(inner, columns));
    }

    template <std::size_t M, std::size_t N>
    static std::array<std::size_t, M + N> joined_shape(const std::array<std::size_t, M>& first,
                                                       const std::array<std::size_t, N>& second) {
        std::array<std::size_t, M + N> shape{};
        std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), shape.begin()));
        return shape;
    }
};

template <class T, class RowTags, class ColumnTags, class X>
auto unfold(RowTags rows, ColumnTags columns, const X& expression) {
    static_assert(all_differ(RowTags{} + ColumnTags{}),
                  "eintrain: an index stands twice among the rows and columns");
    auto tensor = evaluate_as<T>(rows + columns, expression);
    Unfolding<T, RowTags::size, ColumnTags::size> unfolding;
    std::array<std::size_t, 2> sides{1, 1};
    const auto shape = tensor.shape();
    std::copy_n(shape.begin(), RowTags::size, unfolding.rows.begin());
    std::copy_n(shape.begin() + RowTags::size, ColumnTags::size, unfolding.columns.begin());
    for (std::size_t mode = 0; mode < shape.size(); ++mode) {
        sides[mode < RowTags::size ? 0 : 1] *= shape[mode];
    }
    unfolding.matrix = reshaped(std::move(tensor), sides);
    return unfolding;
}

template <class X, class Rows, class Columns>
auto unfold(const X& expression, Split<Rows, Columns> /*split*/) {
    return unfold<typename X::value_type>(TagsFor<Rows, X>{}, TagsFor<Columns, X>{}, expression);
}

} // namespace eintrain::detail
