// How functions take points and values: from any container, with no copy.
#pragma once

#include <eintrain/dsl/view.hpp>

#include <cmath>
#include <vector>

namespace eintrain {

/// Read-only doubles of order N, from a `Tensor`, a `view`, a strided xtensor or a `std::vector`.
/// The source must outlive it.
template <std::size_t N>
struct Borrowed : Strided<const double, N> {
    using Base = Strided<const double, N>;
    using Base::Base;

    /// Empty.
    Borrowed() : Base(nullptr, {}) {}

    template <class X>
        requires(Operand<X> && X::storage == Storage::dense) ||
                requires(const X& array) { array.dimension(); }
    Borrowed(const X& source) : Base(strided(source)) {}

    Borrowed(const std::vector<double>& source)
        requires(N == 1)
        : Base(source.data(), {source.size()}) {}

    using Base::operator[];

    /// An entry of a vector, unchecked, so that loops over it vectorise.
    double operator[](std::size_t position) const
        requires(N == 1)
    {
        return this->data()[static_cast<std::ptrdiff_t>(position) * this->stride(0)];
    }

private:
    template <class X>
    static Base strided(const X& source) {
        if constexpr (Operand<X>) {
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
    return {count == 0 ? nullptr : matrix.data() + offset, {count}, {matrix.stride(0)}};
}

/// The same entries, with the modes exchanged.
inline MatrixView transposed(const MatrixView& matrix) {
    return {matrix.data(), {matrix.extent(1), matrix.extent(0)}, {matrix.stride(1), matrix.stride(0)}};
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
