// Operands that store some of their entries: in blocks, at coordinates, or as a selection.
#pragma once

#include <eintrain/dsl/pattern.hpp>
#include <eintrain/dsl/view.hpp>

namespace eintrain {

/// A stored block: its first position, and its extents.
template <std::size_t N>
struct Block {
    std::array<std::size_t, N> begin;
    std::array<std::size_t, N> extents;
};

/// A stored entry.
template <Scalar T, std::size_t N>
struct Entry {
    std::array<std::size_t, N> position;
    T value;
};

/// See `BlockTensor`, `CooTensor` and `Selection`.
template <Scalar T, std::size_t N, Storage S>
class SparseTensor : public detail::OwningOperand<SparseTensor<T, N, S>> {
    static_assert(N >= 1 && N <= detail::max_sparse_order,
                  "eintrain: a sparse tensor has from 1 to 12 modes");

public:
    using value_type = T;
    using Shape = std::array<std::size_t, N>;

    static constexpr std::ptrdiff_t static_order = N;
    static constexpr Storage storage = S;
    static constexpr bool resizable = S != Storage::blocks;
    static constexpr detail::Layout static_layout(std::size_t /*mode*/) { return {}; }

    /// No shape yet. The first assignment gives it one, and stores what the expression can make non-zero.
    SparseTensor() = default;

    /// Zeros in the given blocks.
    SparseTensor(const Shape& shape, const std::vector<Block<N>>& blocks)
        requires(S == Storage::blocks)
    {
        std::vector<std::size_t> begins;
        std::vector<std::size_t> extents;
        for (const Block<N>& block : blocks) {
            begins.insert(begins.end(), block.begin.begin(), block.begin.end());
            extents.insert(extents.end(), block.extents.begin(), block.extents.end());
        }
        pattern_ = std::make_shared<const Pattern>(listed(shape), std::move(begins), std::move(extents));
        pattern_->check();
        values_ = Tensor<T, 1>({pattern_->entries()});
    }

    /// The given entries. Those at one position add up.
    explicit SparseTensor(const Shape& shape, const std::vector<Entry<T, N>>& entries = {})
        requires(S == Storage::points)
    {
        std::vector<std::size_t> positions;
        std::vector<std::size_t> places;
        for (const Entry<T, N>& entry : entries) {
            positions.insert(positions.end(), entry.position.begin(), entry.position.end());
        }
        pattern_ = detail::sorted_points(listed(shape), positions, places);
        values_ = Tensor<T, 1>({pattern_->entries()});
        for (std::size_t k = 0; k < entries.size(); ++k) {
            values_.data()[places[k]] += entries[k].value;
        }
    }

    /// Position k of the last mode selects `rows[k]` of the others, whose extents are `row_shape`.
    SparseTensor(const std::array<std::size_t, N - 1>& row_shape,
                 const std::vector<std::array<std::size_t, N - 1>>& rows)
        requires(S == Storage::selection)
        : values_({rows.size()}, T{1}) {
        std::vector<std::size_t> shape = listed(row_shape);
        std::vector<std::size_t> positions;
        std::vector<std::size_t> places;
        shape.push_back(rows.size());
        for (std::size_t k = 0; k < rows.size(); ++k) {
            positions.insert(positions.end(), rows[k].begin(), rows[k].end());
            positions.push_back(k);
        }
        pattern_ = detail::sorted_points(std::move(shape), positions, places);
    }

    /// A pattern with its stored entries.
    SparseTensor(std::shared_ptr<const Pattern> pattern, Tensor<T, 1> values)
        : pattern_(std::move(pattern)), values_(std::move(values)) {
        detail::check_fit(*pattern_, N, values_.size());
        if constexpr (S == Storage::selection) {
            check_selection();
        }
    }

    /// False until a default-constructed tensor has been assigned to.
    bool has_shape() const { return pattern_ != nullptr; }
    Pattern pattern() const&& { return pattern(); }
    const Pattern& pattern() const& {
        static const Pattern empty(std::vector<std::size_t>(N, 0), {}, {});
        return has_shape() ? *pattern_ : empty;
    }

    static constexpr std::size_t order() { return N; }
    std::size_t extent(std::size_t mode) const { return pattern().shape()[mode]; }
    Shape shape() const {
        Shape shape{};
        std::copy_n(pattern().shape().begin(), N, shape.begin());
        return shape;
    }

    /// The stored entries, piece after piece, and how many they are.
    auto values() & {
        return std::span<std::conditional_t<S == Storage::selection, const T, T>>(values_.values());
    }
    std::span<const T> values() const& { return values_.values(); }
    auto values() const&& { return std::move(values_).values(); }
    std::size_t size() const { return values_.size(); }

    T* data() { return values_.data(); }
    const T* data() const { return values_.data(); }

    /// The stored entries with their positions.
    std::vector<Entry<T, N>> entries() const {
        const std::vector<std::size_t> positions = pattern().positions();
        std::vector<Entry<T, N>> list(size());
        for (std::size_t k = 0; k < list.size(); ++k) {
            std::copy_n(&positions[k * N], N, list[k].position.begin());
            list[k].value = data()[k];
        }
        return list;
    }

    /// Gives up the stored entries.
    Tensor<T, 1> release() && {
        pattern_.reset();
        return std::move(values_);
    }

    /// What the compiled half needs to read this tensor, or to replace it.
    detail::SparseOperand as_operand() const {
        const auto replace = [](const void* tensor, const std::shared_ptr<const Pattern>& pattern,
                                const void* entries) {
            Tensor<T, 1> values({pattern->entries()});
            std::copy_n(static_cast<const T*>(entries), values.size(), values.data());
            *static_cast<SparseTensor*>(const_cast<void*>(tensor)) = SparseTensor(pattern, std::move(values));
        };
        return {pattern_ != nullptr ? &pattern_ : nullptr, data(), S, this, replace};
    }

private:
    static std::vector<std::size_t> listed(const auto& shape) { return {shape.begin(), shape.end()}; }

    void check_selection() const {
        std::vector<std::size_t> ones(extent(N - 1));
        for (const auto& [position, value] : entries()) {
            ones[position[N - 1]] += value == T{1} ? 1 : 2;
        }
        if (const auto other = std::ranges::find_if(ones, [](std::size_t count) { return count != 1; });
            other != ones.end()) {
            detail::fail("a selection has a single 1 at each position of its last mode, but not at {}",
                         other - ones.begin());
        }
    }

    std::shared_ptr<const Pattern> pattern_;
    Tensor<T, 1> values_;
};

/// Dense blocks. Once it has a shape it keeps that and its blocks, and gains those that an assignment needs.
template <Scalar T, std::size_t N>
using BlockTensor = SparseTensor<T, N, Storage::blocks>;

/// Entries at coordinates. An assignment leaves it with exactly the entries that are not zero.
template <Scalar T, std::size_t N>
using CooTensor = SparseTensor<T, N, Storage::points>;

/// One 1 at each position of the last mode, so that a product with it is a gather.
template <std::size_t N, Scalar T = double>
using Selection = SparseTensor<T, N, Storage::selection>;

/// A pattern over entries that live elsewhere, piece after piece. T may be const. It acts as a `BlockTensor`
/// that cannot grow, so a storage kind of your own is a function that returns one.
template <class T, std::size_t N>
    requires Scalar<std::remove_const_t<T>> && (N >= 1 && N <= detail::max_sparse_order)
class SparseView : public detail::HandleOperand<SparseView<T, N>> {
public:
    using value_type = std::remove_const_t<T>;
    static constexpr std::ptrdiff_t static_order = N;
    static constexpr Storage storage = Storage::blocks;
    static constexpr detail::Layout static_layout(std::size_t /*mode*/) { return {}; }

    /// Throws if the pieces overlap or leave the shape, or if the values are not as many as their entries.
    SparseView(Pattern pattern, std::span<T> values)
        : pattern_(std::make_shared<const Pattern>(std::move(pattern))), values_(values) {
        detail::check_fit(*pattern_, N, values.size());
        pattern_->check();
    }

    T* data() const { return values_.data(); }
    std::span<T> values() const { return values_; }
    static constexpr std::size_t order() { return N; }
    const Pattern& pattern() const& { return *pattern_; }
    Pattern pattern() const&& { return pattern(); }
    std::size_t extent(std::size_t mode) const { return pattern_->shape()[mode]; }
    detail::SparseOperand as_operand() const { return {&pattern_, data(), storage}; }

private:
    std::shared_ptr<const Pattern> pattern_;
    std::span<T> values_;
};

namespace detail {

template <class X>
struct Projected : HandleOperand<Projected<X>> {
    using value_type = ScalarOf<X>;
    static constexpr std::ptrdiff_t static_order = std::remove_cvref_t<X>::static_order;
    static constexpr Storage storage = Storage::blocks;
    static constexpr Layout static_layout(std::size_t /*mode*/) { return {}; }

    auto* data() const { return tensor.data(); }
    std::size_t extent(std::size_t mode) const { return tensor.extent(mode); }
    SparseOperand as_operand() const {
        if (tensor.as_operand().pattern == nullptr) {
            fail("a sparse tensor that has no shape yet has no pattern to project on");
        }
        return tensor.as_operand().projected();
    }

    X tensor; ///< a reference, or a view
};

} // namespace detail

/// `projected(C)(i, j) = A(i, k) * B(k, j)` computes only the entries that C stores, and drops the others.
/// A dense tensor stores all.
template <Operand X>
    requires(std::remove_cvref_t<X>::storage != Storage::selection)
decltype(auto) projected(X&& tensor) {
    if constexpr (std::remove_cvref_t<X>::storage == Storage::dense) {
        return std::forward<X>(tensor);
    } else {
        return detail::Projected<X>{{}, std::forward<X>(tensor)};
    }
}

/// The tensor type of a storage kind.
template <Scalar T, std::size_t N, Storage S>
using StoredAs = std::conditional_t<S == Storage::dense, Tensor<T, N>, SparseTensor<T, N, S>>;

/// The stored entries of a tensor, dense or sparse, as a vector operand.
template <class X>
    requires requires(X& tensor) { tensor.values(); }
auto flat(X& tensor) {
    const auto values = tensor.values();
    return Strided<typename decltype(values)::element_type, 1>(values.data(), {values.size()});
}

/// Zeros, stored like `tensor`, with one more mode. Its stored entries form a matrix (entry, new mode).
template <class T, std::size_t N>
Tensor<T, N + 1> with_mode(const Tensor<T, N>& tensor, std::size_t extent) {
    typename Tensor<T, N + 1>::Shape shape{};
    *std::copy_n(tensor.shape().begin(), N, shape.begin()) = extent;
    return Tensor<T, N + 1>(shape);
}

/// The same for a sparse tensor.
template <class T, std::size_t N, Storage S>
BlockTensor<T, N + 1> with_mode(const SparseTensor<T, N, S>& tensor, std::size_t extent) {
    return {tensor.pattern().with_mode(extent), Tensor<T, 1>({tensor.size() * extent})};
}

/// The matrix (entry, new mode) of a tensor that `with_mode` made. It takes over the storage.
template <class X>
auto as_matrix(X tensor) {
    const std::size_t columns = tensor.extent(X::order() - 1);
    const std::array shape{columns == 0 ? 0 : tensor.size() / columns, columns};
    if constexpr (X::storage == Storage::dense) {
        return reshaped(std::move(tensor), shape);
    } else {
        return reshaped(std::move(tensor).release(), shape);
    }
}

} // namespace eintrain
