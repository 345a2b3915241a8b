// Sums of products in one register, real or complex. Registers may be narrower than the machine's, so that
// short rows fill them.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace {

template <class T, int Width>
struct RegisterOf {
    typedef T Type __attribute__((vector_size(Width * sizeof(T)))); // NOLINT(modernize-use-using)
};

template <class T>
struct RegisterOf<T, 1> {
    using Type = T;
};

template <class T, int Width>
using Register = typename RegisterOf<T, Width>::Type;

template <class V>
[[gnu::always_inline]] inline V load_register(const void* from) {
    V value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}

[[gnu::always_inline]] inline void store_register(void* to, auto value) {
    __builtin_memcpy(to, &value, sizeof value);
}

/// Lane k of the result is lane `Source(k)` of the two arguments, laid end to end.
template <int Width, auto Source>
[[gnu::always_inline]] inline auto shuffled(auto first, auto second) {
    return [&]<int... L>(std::integer_sequence<int, L...>) __attribute__((always_inline)) {
        return __builtin_shufflevector(first, second, Source(L)...);
    }
    (std::make_integer_sequence<int, Width>{});
}

/// Adds the upper half of a register to the lower, until `Rest` lanes are left.
template <int Rest, int Width>
[[gnu::always_inline]] inline auto folded(auto value) {
    if constexpr (Width == Rest) {
        return value;
    } else if constexpr (Width == 2) {
        return value[0] + value[1];
    } else {
        return folded<Rest, Width / 2>(
            shuffled<Width / 2, [](int k) { return k; }>(value, value) +
            shuffled<Width / 2, [](int k) { return k + Width / 2; }>(value, value));
    }
}

/// What the results of a job are multiplied by. The signs are −1 for a conjugated input.
template <class T>
struct Factors {
    T alpha;
    T a_sign;
    T b_sign;
};

/// `Count` sums side by side.
template <class T, int Count>
struct Sums {
    using Entry = T;
    using Real = T;
    using Value = Register<T, Count>;
    static constexpr int count = Count;
    static constexpr int parts = 1;

    Value total;

    [[gnu::always_inline]] static Value spread(const T* from) { return *from - Value{}; }
    [[gnu::always_inline]] static Sums of(Value a, Value b) { return {a * b}; }
    [[gnu::always_inline]] void add(Value a, Value b) { total += a * b; }
    [[gnu::always_inline]] Value value(Factors<T> factors) const { return factors.alpha * total; }
};

/// The four products of the parts are summed apart, so that the signs are applied once.
template <class T, int Count>
struct Sums<std::complex<T>, Count> {
    using Entry = std::complex<T>;
    using Real = T;
    using Value = Register<T, 2 * Count>;
    static constexpr int count = Count;
    static constexpr int parts = 2;

    Value like;    ///< re · re, im · im
    Value crossed; ///< re · im, im · re

    [[gnu::always_inline]] static Value spread(const Entry* from) {
        return repeated(load_register<Register<T, 2>>(from));
    }
    [[gnu::always_inline]] static Sums of(Value a, Value b) { return {a * b, a * swapped(b)}; }

    [[gnu::always_inline]] void add(Value a, Value b) {
        like += a * b;
        crossed += a * swapped(b);
    }

    [[gnu::always_inline]] Value value(Factors<T> factors) const {
        const auto [alpha, a_sign, b_sign] = factors;
        const Value of_real = shuffled<width, [](int k) { return k + k % 2 * (width - 1); }>(like, crossed);
        const Value of_imaginary =
            shuffled<width, [](int k) { return k + 1 + k % 2 * (width - 1); }>(like, crossed);
        return alpha * (of_real * repeated(Register<T, 2>{1, b_sign}) +
                        of_imaginary * repeated(Register<T, 2>{-a_sign * b_sign, a_sign}));
    }

private:
    static constexpr int width = 2 * Count;

    [[gnu::always_inline]] static Value repeated(Register<T, 2> pair) {
#if defined(__AVX512F__) // GCC 12 would shuffle through memory
        if constexpr (sizeof(Value) == 64 && sizeof(T) == 8) {
            return _mm512_broadcast_f64x2(pair);
        } else if constexpr (sizeof(Value) == 64) {
            return __builtin_bit_cast(Value, _mm512_set1_pd(__builtin_bit_cast(double, pair)));
        }
#endif
        return shuffled<width, [](int k) { return k % 2; }>(pair, pair);
    }

    [[gnu::always_inline]] static Value swapped(Value value) {
        return shuffled<width, [](int k) { return k ^ 1; }>(value, value);
    }
};

/// An input that runs along the register, or is constant along it.
template <class S, bool Runs>
[[gnu::always_inline]] inline typename S::Value read(const typename S::Entry* from) {
    return Runs ? load_register<typename S::Value>(from) : S::spread(from);
}

/// How the registers of a row are read and written: whole, or as far as a row goes that is shorter than one.
template <class S, bool Masked>
struct Access {
    explicit Access(Size /*entries*/) {}

    template <bool Runs>
    [[gnu::always_inline]] typename S::Value get(const typename S::Entry* from) const {
        return read<S, Runs>(from);
    }
    [[gnu::always_inline]] void put(void* to, typename S::Value value) const { store_register(to, value); }
};

#if defined(__AVX512F__)
template <class S>
struct Access<S, true> {
    using Value = typename S::Value;
    __mmask16 words;

    explicit Access(Size entries) : words(words_of<typename S::Entry>(entries)) {}

    template <bool Runs>
    [[gnu::always_inline]] Value get(const typename S::Entry* from) const {
        return Runs ? __builtin_bit_cast(Value, _mm512_maskz_loadu_ps(words, from)) : S::spread(from);
    }
    [[gnu::always_inline]] void put(void* to, Value value) const {
        _mm512_mask_storeu_ps(to, words, __builtin_bit_cast(__m512, value));
    }
};
#endif

/// Clears the first entries of a register.
template <class S>
[[gnu::always_inline]] inline typename S::Value without_first(Size entries, typename S::Value value) {
    using Real = typename S::Real;
    const auto places = []<int... L>(std::integer_sequence<int, L...>) {
        return typename S::Value{static_cast<Real>(L)...};
    }(std::make_integer_sequence<int, S::count * S::parts>{});
    return places < static_cast<Real>(entries * S::parts) ? typename S::Value{} : value;
}

} // namespace
} // namespace eintrain::detail
