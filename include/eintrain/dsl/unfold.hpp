// Evaluates an expression into a new tensor or matrix, for the functions that take a whole expression.
#pragma once

#include <eintrain/dsl/sparse.hpp>

namespace eintrain::detail {

/// A new tensor with these indices, of the given entry type and storage.
template <class T, Storage S = Storage::dense, class... Tags, class X>
auto evaluate_as(TypeList<Tags...> /*tags*/, const X& expression) {
    StoredAs<T, sizeof...(Tags), sizeof...(Tags) == 0 ? Storage::dense : S> result;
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

/// Throws if a factorisation cannot take a matrix of these sides.
using SideCheck = void (*)(std::size_t rows, std::size_t columns);

/// Applies a check before the matrix is allocated.
template <class T, class... Rows, class... Columns, class X>
void check_sides(TypeList<Rows...> /*rows*/, TypeList<Columns...> /*columns*/, const X& expression,
                 SideCheck check) {
    Tensor<T, sizeof...(Rows) + sizeof...(Columns)> none;
    const auto target = none(Index<Rows>{}..., Index<Columns>{}...);
    using Description = Described<Assignment::assign, std::remove_const_t<decltype(target)>, X>;
    if constexpr (Description::mistake == Mistake::none) {
        typename BoundFormula<Description::formula>::Bound bound;
        target.collect(bound);
        expression.collect(bound);
        bind_extents(BoundFormula<Description::formula>::call_of(bound, Description::names.data()));
        const auto side = [&](std::size_t first, std::size_t end) { // the target's indices come first
            double entries = 1;
            for (; first < end; ++first) {
                entries *= static_cast<double>(bound.extents[first]);
            }
            return static_cast<std::size_t>(std::min(entries, 0x1p62));
        };
        check(side(0, sizeof...(Rows)), side(sizeof...(Rows), none.order()));
    }
}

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

/// A sparse tensor whose first modes are the rows.
template <class T>
struct SparseMatrix {
    const Pattern* pattern;
    std::span<const T> values;
    std::size_t row_modes;
    bool points;
};

template <class T>
struct SparseFactor {
    std::shared_ptr<const Pattern> pattern;
    Tensor<T, 1> values;
};

/// The counterpart of `Unfolding` for a sparse expression. Its factors keep their modes apart.
template <class T, std::size_t Rows, std::size_t Columns, Storage S>
struct SparseUnfolding {
    SparseTensor<T, Rows + Columns, S> tensor;
    SparseMatrix<T> matrix{&tensor.pattern(), tensor.values(), Rows, S == Storage::points};
    std::array<std::size_t, Rows> rows = [this] {
        std::array<std::size_t, Rows> shape{};
        std::copy_n(tensor.shape().begin(), Rows, shape.begin());
        return shape;
    }();

    template <Storage As = S, class U>
    static SparseTensor<U, Rows + 1, As> fold_rows(SparseFactor<U> factor) {
        return {std::move(factor.pattern), std::move(factor.values)};
    }
    static SparseTensor<T, Columns + 1, S> fold_columns(SparseFactor<T> factor) {
        return {std::move(factor.pattern), std::move(factor.values)};
    }
};

/// Unfolds an expression in the given storage. A check concerns a dense matrix only.
template <Storage S, class X, class Rows, class Columns>
auto unfold_as(const X& expression, Split<Rows, Columns> /*split*/,
               [[maybe_unused]] std::same_as<SideCheck> auto... checks) {
    using T = typename X::value_type;
    using RowTags = TagsFor<Rows, X>;
    using ColumnTags = TagsFor<Columns, X>;
    if constexpr (S == Storage::dense) {
        (check_sides<T>(RowTags{}, ColumnTags{}, expression, checks), ...);
        return unfold<T>(RowTags{}, ColumnTags{}, expression);
    } else {
        static_assert(all_differ(RowTags{} + ColumnTags{}),
                      "eintrain: an index stands twice among the rows and columns");
        return SparseUnfolding<T, RowTags::size, ColumnTags::size, S>{
            evaluate_as<T, S>(RowTags{} + ColumnTags{}, expression)};
    }
}

} // namespace eintrain::detail
