// Copies a vector's worth of scattered lines into a packed panel, with whole-vector loads where it can.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

/// Exchanges the off-diagonal blocks of side `Step`, and then those of each larger side.
template <class T, int Step = 1>
[[gnu::always_inline]] inline void transpose(Vector<T> (&square)[lanes<T>]) {
    if constexpr (Step < lanes<T>) {
        unrolled<lanes<T> / 2>(EINTRAIN_EACH(pair) {
            const int row = pair / Step * 2 * Step + pair % Step;
            exchange_blocks<Step, T>(square[row], square[row + Step]);
        });
        transpose<T, 2 * Step>(square);
    }
}

template <class T>
[[gnu::always_inline]] inline void load_transposed(Vector<T> (&square)[lanes<T>],
                                                   const T* const (&lines)[lanes<T>], Size at) {
    unrolled<lanes<T>>(EINTRAIN_EACH(n) { square[n] = load(lines[n] + at); });
    transpose<T>(square);
}

/// The offsets along the summed side of a block.
struct Depths {
    const Size* offsets;
    Size count;
    bool runs; ///< whether the fastest axis has stride 1, and fills a vector
};

/// to[k * pitch + n] = from[offsets[n] + depths[k]] for n < Count.
template <int Count, class T>
void pack_lines(T* __restrict to, Size pitch, const T* from, const Size* offsets, Depths depths) {
    const T* lines[Count];
    bool adjacent = true;
    unrolled<Count>(EINTRAIN_EACH(n) {
        lines[n] = from + offsets[n];
        adjacent = adjacent && offsets[n] == offsets[0] + n;
    });
    for (Size k = 0; k < depths.count; ++k, to += pitch) {
        const Size depth = depths.offsets[k];
        if constexpr (Count == lanes<T>) {
            if (adjacent) {
                load(lines[0] + depth).store_unaligned(to);
                continue;
            }
            if (depths.runs && k + Count <= depths.count &&
                depths.offsets[k + Count - 1] == depth + Count - 1) {
                Vector<T> square[Count];
                load_transposed(square, lines, depth);
                unrolled<Count>(EINTRAIN_EACH(n) { square[n].store_unaligned(to + n * pitch); });
                k += Count - 1;
                to += (Count - 1) * pitch;
                continue;
            }
        }
        unrolled<Count>(EINTRAIN_EACH(n) { to[n] = lines[n][depth]; });
    }
}

/// Where one vector of columns goes in a packed block.
template <class T>
struct Slot {
    T* to;
    Size pitch;
};

/// Packs `count` vectors, `apart` slots from each other, whose sources follow each other in memory.
template <class T>
void pack_across(const Slot<T>* slots, Size apart, Size count, const T* from, const Size* offsets,
                 Depths depths) {
    const T* lines[lanes<T>];
    unrolled<lanes<T>>(EINTRAIN_EACH(n) { lines[n] = from + offsets[n]; });
    for (Size k = 0; k < depths.count; ++k) {
        const Size ahead = depths.offsets[smaller(k + 4, depths.count - 1)];
        for (Size first = 0; first < count; first += lanes<T>) {
            Vector<T> square[lanes<T>];
            load_transposed(square, lines, depths.offsets[k] + first);
            unrolled<lanes<T>>(EINTRAIN_EACH(n) {
                __builtin_prefetch(lines[n] + ahead + first);
                const Slot<T> slot = slots[(first + n) * apart];
                square[n].store_aligned(slot.to + k * slot.pitch);
            });
        }
    }
}

} // namespace
} // namespace eintrain::detail
