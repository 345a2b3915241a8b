// The elementary functions on contiguous entries, within 2 ulp.
//
// Each has a range in which its vector form holds. The C library takes the entries outside it, so infinities,
// NaN and subnormal numbers come out as they do there.
#pragma once

#include "simd.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace eintrain::detail {
namespace {

/// `in_vectors(x, inside)` may clear lanes of `inside`, which `by_entry` then computes.
template <class T>
void transform(const T* in, T* out, Size count, const auto& in_vectors, const auto& by_entry) {
    const auto run = [&](const T* from, T* to) __attribute__((always_inline)) {
        typename Vector<T>::batch_bool_type inside(true);
        const Vector<T> x = load(from);
        in_vectors(x, inside).store_unaligned(to);
        if (!xsimd::all(inside)) [[unlikely]] {
            T arguments[lanes<T>];
            T done[lanes<T>];
            x.store_unaligned(arguments);
            xsimd::select(inside, Vector<T>(T{1}), Vector<T>(T{0})).store_unaligned(done);
            for (Size lane = 0; lane < lanes<T>; ++lane) {
                to[lane] = done[lane] != 0 ? to[lane]
                                           : static_cast<T>(by_entry(static_cast<double>(arguments[lane])));
            }
        }
    };
    const Size whole = count - count % lanes<T>;
    T rest[lanes<T>];
    for (Size lane = 0; lane < lanes<T> && whole < count; ++lane) {
        rest[lane] = in[smaller(whole + lane, count - 1)];
    }
    for (Size k = 0; k < count; k += lanes<T>) {
        run(k < whole ? in + k : rest, k < whole ? out + k : rest);
    }
    for (Size k = whole; k < count; ++k) {
        out[k] = rest[k - whole];
    }
}

/// x = quarters · π/2 + angle, with sin(angle) = angle + sine and cos(angle) = 1 + cosine.
/// xsimd's own reduction loses digits near the zeros of these functions.
template <class T>
struct Turned {
    Vector<T> quarters; ///< from −2 to 2
    Vector<T> angle;
    Vector<T> sine;
    Vector<T> cosine;

    [[gnu::always_inline]] Turned(Vector<T> x, auto& inside) {
        // π/2 in three parts. The first two are so short that their multiples are exact (Cody and Waite).
        constexpr bool full = sizeof(T) == 8;
        constexpr T parts[] = {static_cast<T>(full ? 0x1.921fb544p0 : 0x1.922p0),
                               static_cast<T>(full ? 0x1.0b4611a6p-34 : -0x1.2aep-18),
                               static_cast<T>(full ? 0x1.3198a2e037073p-69 : -0x1.de973ep-31)};
        const Vector<T> turns = nearest(x * static_cast<T>(0x1.45f306dc9c883p-1));
        const Vector<T> coarse = x - turns * parts[0];
        angle = coarse - turns * parts[1];
        const Vector<T> rest = ((coarse - angle) - turns * parts[1]) - turns * parts[2];
        const Vector<T> rounded = angle + rest;
        const Vector<T> tail = (angle - rounded) + rest;
        angle = rounded;
        inside = (xsimd::abs(x) < Vector<T>(full ? T{0x1p20} : T{0x1p12})) &
                 (xsimd::abs(angle) > xsimd::abs(turns * (16 * parts[2])));
        quarters = turns - T{4} * nearest(turns * T{0.25});
        const Vector<T> square = angle * angle;
        sine = angle * square * taylor < 3, full ? 17 : 9 > (square) + (tail - T{0.5} * square * tail);
        cosine = square * taylor < 2, full ? 16 : 10 > (square)-tail * angle;
    }

    /// sin(x + shift · π/2), for a shift of 0 or 1.
    template <int Shift>
    [[gnu::always_inline]] Vector<T> sin() const {
        const auto odd = xsimd::abs(quarters) == Vector<T>(T{1});
        const Vector<T> value = Shift == 0 ? xsimd::select(odd, T{1} + cosine, angle + sine)
                                           : xsimd::select(odd, angle + sine, T{1} + cosine);
        const auto positive = xsimd::abs(quarters + (Shift - T{0.5})) < Vector<T>(T{1});
        return xsimd::select(positive, value, -value);
    }

    /// The angle or its reciprocal, and a correction so small that its own errors hardly count.
    [[gnu::always_inline]] Vector<T> tan() const {
        const auto odd = xsimd::abs(quarters) == Vector<T>(T{1});
        const Vector<T> share = (sine - angle * cosine) / xsimd::select(odd, angle + sine, T{1} + cosine);
        const Vector<T> reciprocal = T{1} / angle;
        return xsimd::select(odd, reciprocal * share - reciprocal, angle + share);
    }

private:
    [[gnu::always_inline]] static Vector<T> nearest(Vector<T> x) {
        constexpr T has_no_fraction = T{1.5} / std::numeric_limits<T>::epsilon();
        return (x + has_no_fraction) - has_no_fraction;
    }

    /// The terms of degree `First` to `Last` in the series of the sine or the cosine, over the first power.
    template <int First, int Last>
    [[gnu::always_inline]] static Vector<T> taylor(Vector<T> square) {
        constexpr auto coefficient = static_cast<T>([] {
            double factorial = First / 2 % 2 == 0 ? 1 : -1;
            for (int k = 2; k <= First; ++k) {
                factorial *= k;
            }
            return 1 / factorial;
        }());
        if constexpr (First == Last) {
            return Vector<T>(coefficient);
        } else {
            return taylor<First + 2, Last>(square) * square + coefficient;
        }
    }
};

/// The upper half of the digits, so that the product of two such numbers is exact.
[[gnu::always_inline]] inline Vector<double> upper_half(Vector<double> x) {
    return x & Vector<double>(__builtin_bit_cast(double, ~std::uint64_t{0} << 27U));
}

/// exp(y log x), where the logarithm and the product carry the digits that the exponential magnifies.
[[gnu::always_inline]] inline Vector<double> power(Vector<double> x, double y, auto& inside) {
    using V = Vector<double>;
    using Words [[gnu::vector_size(sizeof(V))]] = std::uint64_t;
    // x = 2^e m, with m from √½ to √2. The exponent's bits become the last digits of 2^52.
    const Words biased = __builtin_bit_cast(Words, (x * std::numbers::sqrt2).data) >> 52U;
    const V e = V(__builtin_bit_cast(decltype(x.data), biased | 0x4330000000000000U)) - (0x1p52 + 1023);
    const V m =
        __builtin_bit_cast(decltype(x.data), __builtin_bit_cast(Words, x.data) - ((biased - 1023) << 52U));
    // log m = 2 (s + s³/3 + …), where s = (m − 1) / (m + 1)
    const V inverse = 1.0 / (m + 1.0);
    const V s = (m - 1.0) * inverse;
    const V s_high = upper_half(s);
    const V sum_high = upper_half(m + 1.0);
    const V s_low = (((m - 1.0) - s_high * sum_high) - s_high * (m - (sum_high - 1.0))) * inverse;
    V series(0.0);
    unrolled<11>(EINTRAIN_EACH(k) { series = (series + 2.0 / (23 - 2 * k)) * (s * s); });
    const V whole = e * 0x1.62e42feep-1; // the upper digits of log 2
    const V rest = e * 0x1.a39ef35793c76p-33 + 2.0 * s_low + s * series;
    const V high = upper_half(whole + 2.0 * s_high + rest);
    const V low = ((whole - high) + 2.0 * s_high) + rest;
    const V y_high = upper_half(V(y));
    const V correction = (y - y_high) * high + y * low;
    const V product = y_high * high + correction;
    const V value = xsimd::exp(product);
    inside = (x > V(0x1p-1000)) & (x < V(0x1p1000)) & (xsimd::abs(product) < V(700.0));
    return value + value * ((y_high * high - product) + correction);
}

#define EINTRAIN_IN_VECTORS [=](Vector<T> x, [[maybe_unused]] auto& inside) __attribute__((always_inline))

template <class T>
void run_power(double exponent, const T* in, T* out, Size count) {
    constexpr double largest_exponent = 12; // beyond it, the errors of `power` add up to more than 2 ulp
    const auto by_entry = [exponent](double x) { return std::pow(x, exponent); };
    if (exponent == 2) {
        transform(
            in, out, count, EINTRAIN_IN_VECTORS { return x * x; }, by_entry);
    } else if (exponent == 3) {
        transform(
            in, out, count, EINTRAIN_IN_VECTORS { return x * x * x; }, by_entry);
    } else if (exponent == 1 || exponent == -1 || exponent == 0.5 || exponent == -0.5) {
        transform(
            in, out, count,
            EINTRAIN_IN_VECTORS {
                if (exponent == 0.5 || exponent == -0.5) {
                    inside = x > Vector<T>(T{0});
                    x = xsimd::sqrt(x);
                }
                return exponent < 0 ? T{1} / x : x;
            },
            by_entry);
    } else if constexpr (sizeof(T) == 8) {
        transform(
            in, out, count,
            EINTRAIN_IN_VECTORS {
                // An integer power of a negative number is that of its size, with a sign.
                const bool integer =
                    exponent == static_cast<int>(exponent < 64 && exponent > -64 ? exponent : 0);
                const Vector<T> size = power(integer ? xsimd::abs(x) : x, exponent, inside);
                inside = inside & (xsimd::abs(Vector<T>(exponent)) <= Vector<T>(largest_exponent));
                return integer && static_cast<int>(exponent) % 2 != 0 ? size | (x & Vector<T>(-0.0)) : size;
            },
            by_entry);
    } else {
        constexpr Size block = 256;
        for (Size first = 0; first < count; first += block) {
            double wide[block];
            const Size part = smaller(block, count - first);
            for (Size k = 0; k < part; ++k) {
                wide[k] = in[first + k];
            }
            run_power(exponent, wide, wide, part);
            for (Size k = 0; k < part; ++k) {
                out[first + k] = static_cast<T>(wide[k]);
            }
        }
    }
}

template <class T>
void run_function(Elementary function, const T* in, T* out, Size count) {
    using Limits = std::numeric_limits<T>;
    constexpr T largest_exponent = sizeof(T) == 8 ? 700 : 85; // whose power of e is far from subnormal
    constexpr T least = Limits::min();
    constexpr T most = Limits::max();
    switch (function.kind) {
    case ElementaryKind::exp:
        return transform(
            in, out, count,
            EINTRAIN_IN_VECTORS {
                inside = xsimd::abs(x) < Vector<T>(largest_exponent);
                return xsimd::exp(x);
            },
            [](double x) { return std::exp(x); });
    case ElementaryKind::log:
        return transform(
            in, out, count,
            EINTRAIN_IN_VECTORS {
                inside = (x >= Vector<T>(least)) & (x <= Vector<T>(most));
                return xsimd::log(x);
            },
            [](double x) { return std::log(x); });
    case ElementaryKind::sqrt:
        return transform(
            in, out, count, EINTRAIN_IN_VECTORS { return xsimd::sqrt(x); },
            [](double x) { return std::sqrt(x); });
    case ElementaryKind::sin:
        return transform(
            in, out, count, EINTRAIN_IN_VECTORS { return Turned<T>(x, inside).template sin<0>(); },
            [](double x) { return std::sin(x); });
    case ElementaryKind::cos:
        return transform(
            in, out, count, EINTRAIN_IN_VECTORS { return Turned<T>(x, inside).template sin<1>(); },
            [](double x) { return std::cos(x); });
    case ElementaryKind::tan:
        return transform(
            in, out, count, EINTRAIN_IN_VECTORS { return Turned<T>(x, inside).tan(); },
            [](double x) { return std::tan(x); });
    case ElementaryKind::tanh:
        return transform(
            in, out, count,
            EINTRAIN_IN_VECTORS {
                inside = xsimd::abs(x) > Vector<T>(T{0});
                return xsimd::tanh(x);
            },
            [](double x) { return std::tanh(x); });
    default:
        return run_power(function.exponent, in, out, count);
    }
}

#undef EINTRAIN_IN_VECTORS

} // namespace
} // namespace eintrain::detail
