// How functions take points and values: from any container, with no copy.
#pragma once

#include <eintrain/dsl/view.hpp>

#include <cmath>
#include <vector>

namespace eintrain {
namespace detail {

template <class X, std::size_t N>
concept Borrowable = (Operand<X> && X::storage == Storage::dense) || requires(const X& array) {
    array.dimension();
} || (N == 1 && std::is_same_v<std::remove_const_t<X>, std::vector<double>>);

} // namespace detail

/// Read-only doubles of order N, from a `Tensor`, a `view`, a strided xtensor or a `std::vector`.
/// It borrows an lvalue, which must outlive it, and keeps an rvalue alive.
template <std::size_t N>
struct Borrowed : Strided<const double, N> {
    using Base = Strided<const double, N>;
    using Base::Base;

    /// Empty.
    Borrowed() : Base(nullptr, {}) {}

    template <detail::Borrowable<N> X>
    Borrowed(const X& source) : Base(strided(source)) {}

    template <detail::Borrowable<N> X>
        requires(!std::is_reference_v<X> && !std::derived_from<X, Base>)
    Borrowed(X&& source) : Borrowed(std::make_shared<const X>(std::forward<X>(source))) {}

    /// Other entries of the same source.
    template <std::size_t M>
    Borrowed<M> part(const double* first, const std::array<std::size_t, M>& shape,
                     const std::array<std::ptrdiff_t, M>& strides) const {
        Borrowed<M> other(first, shape, strides);
        other.owner_ = owner_;
        return other;
    }

    auto operator()(auto... subscripts) const& { return Base::operator()(subscripts...); }
    auto operator()(auto... subscripts) const&& {
        return detail::subscripted(Borrowed(*this), subscripts...);
    }

    using Base::operator[];

    /// An entry of a vector, unchecked, so that loops over it vectorise.
    double operator[](std::size_t position) const
        requires(N == 1)
    {
        return this->data()[static_cast<std::ptrdiff_t>(position) * this->stride(0)];
    }

private:
    template <std::size_t M>
    friend struct Borrowed;

    template <class X>
    explicit Borrowed(std::shared_ptr<const X> source) : Base(strided(*source)), owner_(std::move(source)) {}

    template <class X>
    static Base strided(const X& source) {
        if constexpr (std::is_same_v<X, std::vector<double>>) {
            return {source.data(), {source.size()}};
        } else if constexpr (Operand<X>) {
            if (source.order() != N) {
                detail::fail("a tensor of order {} stands where one of order {} is needed", source.order(),
                             N);
            }
            std::array<std::size_t, N> shape{};
            std::array<std::ptrdiff_t, N> strides{};
            for (std::size_t mode = 0; mode < N; ++mode) {
                shape[mode] = source.extent(mode);
                strides[mode] = source.stride(mode);
            }
            return {source.data(), shape, strides};
        } else {
            return strided(view(source));
        }
    }

    std::shared_ptr<const void> owner_;
};

/// Values at samples, or the unknowns of a local problem.
using Vector = Tensor<double, 1>;

/// A vector and a matrix.
using VectorView = Borrowed<1>;
using MatrixView = Borrowed<2>;

/// A matrix with a row for each point and a column for each input.
using Points = Borrowed<2>;

/// `count` entries of a column, from row `first` on.
inline VectorView column(const MatrixView& matrix, std::size_t position, std::size_t first = 0,
                         std::size_t count = std::size_t(-1)) {
    detail::check_position(1, static_cast<std::ptrdiff_t>(position),
                           static_cast<std::ptrdiff_t>(matrix.extent(1)));
    count = std::min(count, matrix.extent(0) - std::min(first, matrix.extent(0)));
    const auto offset = static_cast<std::ptrdiff_t>(position) * matrix.stride(1) +
                        static_cast<std::ptrdiff_t>(first) * matrix.stride(0);
    return matrix.part<1>(count == 0 ? nullptr : matrix.data() + offset, {count}, {matrix.stride(0)});
}

/// The same entries, with the modes exchanged.
inline MatrixView transposed(const MatrixView& matrix) {
    return matrix.part<2>(matrix.data(), {matrix.extent(1), matrix.extent(0)},
                          {matrix.stride(1), matrix.stride(0)});
}

/// Throws "`what` is nan in row 7" for the first entry that is not finite.
inline void check_finite(const VectorView& numbers, std::string_view what) {
    for (std::size_t row = 0; row < numbers.extent(0); ++row) {
        if (!std::isfinite(numbers[row])) {
            detail::fail("{} is {} in row {}", what, numbers[row], row + 1);
        }
    }
}

} // namespace eintrain
