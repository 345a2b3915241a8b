// The number types of the notation.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace eintrain {

/// `std::complex<float>` or `std::complex<double>`.
template <class T>
concept Complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// What a tensor can hold.
template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || Complex<T>;

/// The type of a scalar's real part.
template <Scalar T>
using RealOf = decltype(std::real(T{}));

/// How an operand stores its entries.
enum class Storage : unsigned char { dense, blocks, points, selection };

namespace detail {

/// Extents, strides and offsets. Signed, since views can run backwards.
using Size = std::ptrdiff_t;

/// A number in a formula has no precision of its own, so `2.0 * x` keeps a `float` x.
enum class Precision : unsigned char { none, single, full };

/// A scalar type as a value.
struct ScalarKind {
    Precision precision = Precision::none;
    bool complex = false;

    constexpr ScalarKind operator|(ScalarKind other) const {
        return {precision < other.precision ? other.precision : precision, complex || other.complex};
    }
    constexpr Size real_bytes() const { return precision == Precision::single ? 4 : 8; }
    constexpr Size bytes() const { return complex ? 2 * real_bytes() : real_bytes(); }
};

template <Scalar T>
inline constexpr ScalarKind kind_of{std::same_as<RealOf<T>, float> ? Precision::single : Precision::full,
                                    Complex<T>};

template <Precision P>
using RealType = std::conditional_t<P == Precision::single, float, double>;

template <Precision P, bool IsComplex>
using ScalarType = std::conditional_t<IsComplex, std::complex<RealType<P>>, RealType<P>>;

/// Calls `body(T{})` with the type that the kind stands for.
void with_type(ScalarKind kind, const auto& body) {
    if (kind.precision == Precision::single) {
        kind.complex ? body(std::complex<float>{}) : body(float{});
    } else {
        kind.complex ? body(std::complex<double>{}) : body(double{});
    }
}

} // namespace detail
} // namespace eintrain
