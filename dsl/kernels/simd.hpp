// What the kernels share: the vector type, and walks over axes.
//
// This code is compiled once for each instruction set. All of it has internal linkage or is keyed on the
// xsimd architecture, so that the linker cannot give one set's code to another.
#pragma once

#include "job.hpp"

#include <xsimd/xsimd.hpp>

#include <utility>

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

template <class T>
using Vector = xsimd::batch<T, xsimd::default_arch>;

template <class T>
constexpr Size lanes = Vector<T>::size;

#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int vector_registers = 32;
#else
constexpr int vector_registers = 16;
#endif

/// Whether writing part of a vector costs no more than writing all of it.
#if defined(__AVX512F__)
constexpr bool has_masks = true;
#else
constexpr bool has_masks = false;
#endif

constexpr Size cache_line = 64;

template <class T>
[[gnu::always_inline]] inline Vector<T> load(const T* from) {
    return Vector<T>::load_unaligned(from);
}

/// xsimd 8 has no architecture for every unit that can fuse, so the compiler contracts this.
template <class V>
[[gnu::always_inline]] inline V multiply_add(V x, V y, V z) {
    return x * y + z;
}

/// Keeps the compiler from loading a value again for each of its uses.
template <class T>
[[gnu::always_inline]] inline Vector<T> in_register(Vector<T> value) {
#if defined(__x86_64__)
    asm("" : "+v"(value.data));
#endif
    return value;
}

constexpr Size smaller(Size x, Size y) {
    return x < y ? x : y;
}
constexpr Size larger(Size x, Size y) {
    return x < y ? y : x;
}
constexpr Size divide_up(Size x, Size y) {
    return (x + y - 1) / y;
}

/// The size of equal blocks, none above `limit`, that cover `total`.
constexpr Size even_block(Size total, Size limit) {
    return total <= limit ? total : divide_up(total, divide_up(total, limit));
}

/// The size of the next tile. The last two share what is left, since a thin tile wastes registers.
constexpr Size next_tile(Size left, Size limit) {
    return left <= limit ? left : (left < 2 * limit - 1 ? (left + 1) / 2 : limit);
}

/// Calls `body(0)` … `body(Count - 1)` with constants, so that arrays of vectors stay in registers.
template <int Count>
[[gnu::always_inline]] inline void unrolled(const auto& body) {
    [&]<int... K>(std::integer_sequence<int, K...>) __attribute__((always_inline)) {
        (body(K), ...);
    }
    (std::make_integer_sequence<int, Count>{});
}
#define EINTRAIN_EACH(k) [&](int k) __attribute__((always_inline)) // NOLINT(bugprone-macro-parentheses)

/// The mask of the 32-bit words in `count` entries.
template <class T>
constexpr std::uint16_t words_of(Size count) {
    return (1U << (count * sizeof(T) / 4)) - 1;
}

/// Loads the first lanes of a vector, and zeros. Memory behind the other lanes is not touched.
template <class T>
[[gnu::always_inline]] inline Vector<T> load_first(Size count, const T* from) {
#if defined(__AVX512F__)
    return __builtin_bit_cast(decltype(Vector<T>::data), _mm512_maskz_loadu_ps(words_of<T>(count), from));
#elif defined(__AVX2__)
    const __m256i words = _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count * sizeof(T) / 4)),
                                             _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    return __builtin_bit_cast(decltype(Vector<T>::data),
                              _mm256_maskload_ps(reinterpret_cast<const float*>(from), words));
#else
    T entries[lanes<T>]{};
    for (Size k = 0; k < count; ++k) {
        entries[k] = from[k];
    }
    return load(entries);
#endif
}

/// Swaps the odd blocks of `Step` lanes in `upper` with the even ones in `lower`.
template <int Step, class T>
[[gnu::always_inline]] inline void exchange_blocks(Vector<T>& upper, Vector<T>& lower) {
    [&, first = upper.data, second = lower.data ]<int... L>(std::integer_sequence<int, L...>)
        __attribute__((always_inline)) {
        upper = __builtin_shufflevector(first, second, ((L & Step) != 0 ? lanes<T> + L - Step : L)...);
        lower = __builtin_shufflevector(first, second, ((L & Step) != 0 ? lanes<T> + L : L + Step)...);
    }
    (std::make_integer_sequence<int, lanes<T>>{});
}

inline Size volume(Axes group) {
    Size total = 1;
    for (int k = 0; k < group.count; ++k) {
        total *= group.axes[k].extent;
    }
    return total;
}

inline const Axis& fastest(Axes group) {
    static constexpr Axis single{1, 0, 0, 0, 0};
    return group.count > 0 ? group.axes[0] : single;
}

inline Axes without_fastest(Axes group) {
    return group.count > 0 ? Axes{group.axes + 1, group.count - 1} : group;
}

/// Writes the offsets of positions [first, first + count) of a group, for one of the tensors.
inline void fill_offsets(Size* table, Axes group, Size Axis::*tensor, Size first, Size count) {
    const Axis run = fastest(group);
    const Size step = run.*tensor;
    Size along = group.count > 1 ? first % run.extent : first;
    Size line = group.count > 1 ? first / run.extent : 0;
    for (Size done = 0; done < count; ++line, along = 0) {
        Size offset = along * step;
        Size rest = line;
        for (int k = 1; k < group.count; ++k) {
            offset += rest % group.axes[k].extent * group.axes[k].*tensor;
            rest /= group.axes[k].extent;
        }
        for (const Size end = smaller(count, done + run.extent - along); done < end; ++done, offset += step) {
            table[done] = offset;
        }
    }
}

/// Calls `body(out, a, b)` with the offsets of each position of a group.
void for_each_position(Axes group, Size out, Size a, Size b, const auto& body) {
    if (group.count == 0) {
        body(out, a, b);
        return;
    }
    const Axis axis = group.axes[group.count - 1];
    for (Size k = 0; k < axis.extent; ++k, out += axis.out, a += axis.a, b += axis.b) {
        if (group.count == 1) {
            body(out, a, b);
        } else {
            for_each_position({group.axes, group.count - 1}, out, a, b, body);
        }
    }
}

/// Operands of more bytes than this are taken to come from memory, and are asked for a block ahead.
constexpr Size streamed_bytes = Size{12} << 20U;

template <class T>
[[gnu::always_inline]] inline void prefetch(const T* from, Size count) {
    for (Size k = 0; k < count; k += cache_line / Size{sizeof(T)}) {
        __builtin_prefetch(from + k);
    }
}

/// Hands out parts of a job's scratch memory.
struct Scratch {
    char* next;

    template <class T>
    T* take(Size count) {
        T* part = reinterpret_cast<T*>(next);
        next += divide_up(count * Size{sizeof(T)}, cache_line) * cache_line;
        return part;
    }
};

/// Copies a strided row, and pads it with zeros to whole vectors.
template <class T>
[[gnu::always_inline]] inline void copy_row(T* __restrict to, const T* from, Size stride, Size count) {
    const Size rest = count % lanes<T>;
    const Size whole = count - rest;
    if (stride == 1) {
#pragma GCC unroll 4
        for (Size k = 0; k < whole; k += lanes<T>) {
            load(from + k).store_unaligned(to + k);
        }
        if (rest > 0) {
            load_first(rest, from + whole).store_unaligned(to + whole);
        }
        return;
    }
    if (rest > 0) {
        Vector<T>(T{0}).store_unaligned(to + whole);
    }
    for (Size k = 0; k < count; ++k) {
        to[k] = from[k * stride];
    }
}

} // namespace
} // namespace eintrain::detail
