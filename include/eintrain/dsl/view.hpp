// Operands over entries that live elsewhere.
#pragma once

#include <eintrain/dsl/tensor.hpp>

#include <memory>

namespace eintrain {

/// A pointer with extents and strides, counted in entries. T may be const.
template <class T, std::size_t N>
    requires Scalar<std::remove_const_t<T>>
class Strided : public detail::HandleOperand<Strided<T, N>> {
public:
    using value_type = std::remove_const_t<T>;
    using Shape = std::array<std::size_t, N>;

    static constexpr std::ptrdiff_t static_order = N;
    static constexpr detail::Layout static_layout(std::size_t /*mode*/) { return {}; }

    /// Strides may be negative or 0. The entries must outlive it.
    Strided(T* data, const Shape& shape, const std::array<std::ptrdiff_t, N>& strides)
        : data_(data), shape_(shape), strides_(strides) {}

    /// Row-major.
    Strided(T* data, const Shape& shape) : data_(data), shape_(shape) {
        xt::compute_strides(shape_, xt::layout_type::row_major, strides_);
    }

    T* data() const { return data_; }
    static constexpr std::size_t order() { return N; }
    const Shape& shape() const& { return shape_; }
    Shape shape() const&& { return shape(); }
    std::size_t extent(std::size_t mode) const { return shape_[mode]; }
    std::ptrdiff_t stride(std::size_t mode) const { return strides_[mode]; }

    /// One entry. A position outside the operand throws.
    T& operator[](const detail::Position<N>& position) const { return data_[position.offset_in(*this)]; }

private:
    T* data_;
    Shape shape_;
    std::array<std::ptrdiff_t, N> strides_{};
};

namespace detail {

/// What the type of an xtensor shape says.
template <class Shape>
struct ShapeTraits {
    static constexpr Size order = dynamic;
    using Static = Extents<>;
};
template <class I, std::size_t N>
struct ShapeTraits<std::array<I, N>> {
    static constexpr Size order = N;
    using Static = Extents<>;
};
template <std::size_t... Sizes>
struct ShapeTraits<xt::fixed_shape<Sizes...>> {
    static constexpr Size order = sizeof...(Sizes);
    using Static = Extents<static_cast<Size>(Sizes)...>;
};

/// `xt::real` and `xt::imag` have a pointer and strides too, but count the strides in complex numbers.
template <class X>
concept StridedXtensor = xt::has_data_interface<X>::value && requires(X& array) {
    array.strides();
    requires std::is_same_v<typename X::value_type,
                            std::remove_const_t<typename X::storage_type::value_type>>;
};

/// The handle is a nested struct, so that argument-dependent lookup does not find xtensor's functions.
template <class X, class Pointer>
struct Viewed {
    using Traits = ShapeTraits<typename X::shape_type>;

    struct Handle : HandleOperand<Handle> {
        using value_type = typename X::value_type;

        static constexpr Size static_order = Traits::order;
        static constexpr Layout static_layout(std::size_t mode) {
            const Layout row_major = Traits::Static::layout(mode);
            return X::static_layout == xt::layout_type::row_major ? row_major : Layout{row_major.extent, 0};
        }

        // Read at each use: assigning to an xtensor replaces its storage.
        auto* data() const { return array->data() + array->data_offset(); }
        std::size_t order() const { return array->dimension(); }
        const auto& shape() const { return array->shape(); }
        std::size_t extent(std::size_t mode) const { return array->shape()[mode]; }
        Size stride(std::size_t mode) const { return static_cast<Size>(array->strides()[mode]); }

        Pointer array;
    };
};

struct MakeView {
    template <class Source>
        requires requires(Source& array) { array.dimension(); }
    auto operator()(Source&& array) const {
        using X = std::remove_reference_t<Source>;
        constexpr bool strided = StridedXtensor<std::remove_const_t<X>>;
        static_assert(strided, "eintrain: this xtensor expression has no strides; evaluate it first, "
                               "with xt::eval");
        static_assert(Scalar<typename X::value_type>,
                      "eintrain: entries must be float, double, or a std::complex of those");
        if constexpr (!strided || !Scalar<typename X::value_type>) {
            return [](auto... /*subscripts*/) { return Invalid<Mistake::no_strides>{}; };
        } else if constexpr (std::is_lvalue_reference_v<Source>) {
            return typename Viewed<X, X*>::Handle{{}, std::addressof(array)};
        } else {
            return typename Viewed<X, std::shared_ptr<X>>::Handle{
                {}, std::make_shared<std::remove_const_t<X>>(std::forward<Source>(array))};
        }
    }
};

} // namespace detail

/// An operand over any strided xtensor container, view or adaptor, with no copy of its entries.
/// It borrows an lvalue, and keeps an rvalue alive.
inline constexpr detail::MakeView view;

} // namespace eintrain
