// The dense operand that owns its entries.
#pragma once

#include <eintrain/dsl/dependencies.hpp>
#include <eintrain/dsl/operand.hpp>

#include <algorithm>
#include <array>

namespace eintrain {

namespace detail {

/// Asks the system to back a large block with huge pages, which spare strided walks their TLB misses.
void advise_huge_pages(void* block, std::size_t bytes);

/// The entries of a temporary, which it keeps alive.
template <class T>
class KeptSpan : public std::span<T> {
public:
    template <class X>
    KeptSpan(std::shared_ptr<X> tensor) : std::span<T>(tensor->values()), owner_(std::move(tensor)) {}

private:
    std::shared_ptr<const void> owner_;
};

/// Where one entry is: `v[3]`, or `A[{row, column}]`.
template <std::size_t N>
class Position {
public:
    template <std::integral... Integers>
        requires(sizeof...(Integers) == N)
    Position(Integers... along) : along_{static_cast<std::size_t>(along)...} {}
    Position(const std::array<std::size_t, N>& along) : along_(along) {}

    /// Its distance from the first entry of a dense operand. Throws, naming the mode, if it lies outside.
    std::ptrdiff_t offset_in(const auto& operand) const {
        std::ptrdiff_t offset = 0;
        for (std::size_t mode = 0; mode < N; ++mode) {
            const auto along = static_cast<std::ptrdiff_t>(along_[mode]);
            detail::check_position(mode, along, static_cast<std::ptrdiff_t>(operand.extent(mode)));
            offset += along * operand.stride(mode);
        }
        return offset;
    }

private:
    std::array<std::size_t, N> along_;
};

} // namespace detail

/// The extents of a `Tensor` that its type fixes. `dynamic` leaves one open, and an empty list all.
template <std::ptrdiff_t... Sizes>
struct Extents {
    static constexpr std::size_t count = sizeof...(Sizes);
    static constexpr bool all_static = count > 0 && ((Sizes != dynamic) && ...);

    template <class T>
    using FixedArray = xt::xtensor_fixed<T, xt::xshape<static_cast<std::size_t>(Sizes)...>,
                                         xt::layout_type::row_major, false>;

    /// The extent of a mode, and its row-major stride if the type fixes that too.
    static constexpr detail::Layout layout(std::size_t mode) {
        const std::ptrdiff_t sizes[] = {Sizes..., dynamic};
        std::ptrdiff_t stride = count > 0 ? 1 : 0;
        for (std::size_t later = mode + 1; later < count; ++later) {
            stride *= sizes[later] == dynamic ? 0 : sizes[later];
        }
        return {sizes[std::min(mode, count)], stride};
    }
};

/// A row-major tensor whose order is known only at run time. Its allocator is that of a `Tensor`.
template <Scalar T>
using AnyOrder = xt::xarray<T, xt::layout_type::row_major, std::allocator<T>>;

/// A dense row-major tensor of order N. It takes its shape on assignment.
template <Scalar T, std::size_t N, class Static = Extents<>>
class Tensor : public detail::OwningOperand<Tensor<T, N, Static>> {
    static_assert(Static::count == 0 || Static::count == N, "eintrain: give one extent for each mode");

public:
    using value_type = T;
    using Shape = std::array<std::size_t, N>;
    /// The allocator is named, since XTENSOR_USE_XSIMD changes the default in one file and not in the
    /// library.
    using Array = std::conditional_t<Static::all_static, typename Static::template FixedArray<T>,
                                     xt::xtensor<T, N, xt::layout_type::row_major, std::allocator<T>>>;

    static constexpr std::ptrdiff_t static_order = N;
    static constexpr Storage storage = Storage::dense;
    static constexpr bool resizable = !Static::all_static && N > 0;
    static constexpr detail::Layout static_layout(std::size_t mode) { return Static::layout(mode); }

    /// Zeros, with extent 0 in every mode that the type leaves open.
    Tensor() {
        if constexpr (resizable && Static::count > 0) {
            Shape shape;
            for (std::size_t mode = 0; mode < N; ++mode) {
                shape[mode] =
                    static_cast<std::size_t>(std::max<std::ptrdiff_t>(static_layout(mode).extent, 0));
            }
            array_.resize(shape);
        }
        std::fill_n(data(), size(), T{});
    }

    /// A tensor of that shape, with every entry equal to `value`.
    explicit Tensor(const Shape& shape, T value = T{}) : Tensor(shape, Unfilled{}) {
        std::fill_n(data(), size(), value);
    }

    /// Takes over an xtensor, or evaluates an xtensor expression.
    template <class X>
        requires std::is_base_of_v<xt::xexpression<std::remove_cvref_t<X>>, std::remove_cvref_t<X>> ||
                 std::is_same_v<std::remove_cvref_t<X>, Array>
    Tensor(X&& array) : array_(checked(std::forward<X>(array))) {} // NOLINT(*-forwarding-reference-overload)

    /// The xtensor that holds the entries.
    Array& array() & { return array_; }
    const Array& array() const& { return array_; }
    Array array() && { return std::move(array_); }
    Array array() const&& { return array_; }

    T* data() { return array_.data(); }
    const T* data() const { return array_.data(); }
    static constexpr std::size_t order() { return N; }
    std::size_t size() const { return array_.storage().size(); }
    std::size_t extent(std::size_t mode) const { return array_.shape()[mode]; }
    std::ptrdiff_t stride(std::size_t mode) const { return array_.strides()[mode]; }
    Shape shape() const {
        Shape shape{};
        std::copy_n(array_.shape().begin(), N, shape.begin());
        return shape;
    }

    /// One entry. A position outside the tensor throws.
    T& operator[](const detail::Position<N>& position) { return data()[position.offset_in(*this)]; }
    const T& operator[](const detail::Position<N>& position) const {
        return data()[position.offset_in(*this)];
    }

    /// All entries, in row-major order.
    std::span<T> values() & { return {data(), size()}; }
    std::span<const T> values() const& { return {data(), size()}; }
    detail::KeptSpan<T> values() && { return std::make_shared<Tensor>(std::move(*this)); }
    detail::KeptSpan<T> values() const&& { return std::make_shared<Tensor>(*this); }

    /// False after a move, which leaves an xtensor its shape.
    bool has_storage() const { return size() > 0 || xt::compute_size(array_.shape()) == 0; }

    /// A tensor whose entries an assignment is about to write.
    static Tensor uninitialised(const detail::Layout* layouts) {
        Shape shape;
        for (std::size_t mode = 0; mode < N; ++mode) {
            shape[mode] = static_cast<std::size_t>(layouts[mode].extent);
        }
        return Tensor(shape, Unfilled{});
    }

private:
    struct Unfilled {};

    Tensor(const Shape& shape, Unfilled /*tag*/) {
        check_shape(shape);
        if constexpr (resizable) {
            array_.resize(shape, true);
            detail::advise_huge_pages(data(), size() * sizeof(T));
        }
    }

    static void check_shape(const auto& shape) {
        if (shape.size() != N) {
            detail::fail("a tensor of order {} cannot hold an array of order {}", N, shape.size());
        }
        double entries = 1;
        for (std::size_t mode = 0; mode < N; ++mode) {
            const std::ptrdiff_t fixed = static_layout(mode).extent;
            if (fixed != dynamic && static_cast<std::size_t>(fixed) != shape[mode]) {
                detail::fail("mode {} has the static extent {}, not {}", mode, fixed, shape[mode]);
            }
            entries *= static_cast<double>(shape[mode]);
        }
        if (entries > 0x1p48) {
            detail::fail("a tensor of {:.3g} entries cannot be stored", entries);
        }
    }

    /// Only our own array type is moved from.
    static Array&& checked(Array&& array) {
        check_shape(array.shape());
        return std::move(array);
    }
    template <class X>
    static const X& checked(const X& array) {
        check_shape(array.shape());
        return array;
    }

    Array array_;
};

/// A tensor with static extents: `FixedTensor<double, 3, 3>`, or `FixedTensor<double, 3, dynamic>`.
template <Scalar T, std::ptrdiff_t... Sizes>
using FixedTensor = Tensor<T, sizeof...(Sizes), Extents<Sizes...>>;

/// The same entries in another shape. It takes over the storage.
template <std::size_t M, Scalar T, std::size_t N>
Tensor<T, M> reshaped(Tensor<T, N> tensor, const std::array<std::size_t, M>& shape) {
    using Array = typename Tensor<T, M>::Array;
    typename Array::inner_strides_type strides{};
    if (const auto size = xt::compute_strides(shape, xt::layout_type::row_major, strides);
        size != tensor.size()) {
        detail::fail("{} entries cannot take a shape of {} entries", tensor.size(), size);
    }
    return Array(std::move(tensor.array().storage()), typename Array::inner_shape_type(shape),
                 std::move(strides));
}

} // namespace eintrain
