// A sparse operand against dense rows, with the long index in the vector lanes.
// Each stored entry costs one load and one multiply-add a vector.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

template <class T>
[[gnu::always_inline]] inline T read_lanes(const T* from, T /*kind*/) {
    return *from;
}
template <class T>
[[gnu::always_inline]] inline Vector<T> read_lanes(const T* from, Vector<T> /*kind*/) {
    return load(from);
}

/// One row of the result, for `Count` registers of type V from lane `at` on.
template <class V, int Count, class T>
[[gnu::always_inline]] inline void gather_tile(const GatherJob<T>& job, const GatherLink& row, Size at) {
    constexpr Size width = std::is_same_v<V, T> ? 1 : lanes<T>;
    const auto read = [](const T* from, int v) __attribute__((always_inline)) {
        return read_lanes(from + v * width, V{});
    };
    const T* x = job.x + at;
    V total[Count];
    unrolled<Count>(EINTRAIN_EACH(v) { total[v] = V(T{0}); });
    for (const GatherLink* group = job.groups + row.first; group < job.groups + (&row)[1].first; ++group) {
        const GatherLink* entry = job.entries + group->first;
        const GatherLink* end = job.entries + group[1].first;
        V sum[Count];
        V value(job.values[entry->first]);
        unrolled<Count>(EINTRAIN_EACH(v) { sum[v] = value * read(x + entry->offset, v); });
        while (++entry < end) {
            value = V(job.values[entry->first]);
            unrolled<Count>(
                EINTRAIN_EACH(v) { sum[v] = multiply_add(value, read(x + entry->offset, v), sum[v]); });
        }
        if (job.y == nullptr) {
            unrolled<Count>(EINTRAIN_EACH(v) { total[v] = sum[v]; });
        } else {
            const T* y = job.y + at + group->offset;
            unrolled<Count>(EINTRAIN_EACH(v) { total[v] = multiply_add(sum[v], read(y, v), total[v]); });
        }
    }
    T* out = job.out + at + row.offset;
    const V alpha(job.alpha);
    const bool accumulate = job.accumulate;
    unrolled<Count>(EINTRAIN_EACH(v) {
        const V result = accumulate ? multiply_add(alpha, total[v], read(out, v)) : alpha * total[v];
        __builtin_memcpy(out + v * width, &result, sizeof result);
    });
}

template <class T>
void run_gather(const GatherJob<T>& given) {
    constexpr int vectors = 6;
    constexpr Size tile = vectors * lanes<T>;
    const GatherJob<T> job = given; // the stores cannot change a copy
    // Blocks keep x and y in cache. If they have too many rows for that, long runs suit memory better.
    const Size fitting = (Size{24} << 10U) / (job.lines * tile * Size{sizeof(T)});
    const Size block = job.lines > 512 ? job.end : tile * smaller(larger(fitting, 4), 32);
    for (Size first = job.begin; first < job.end; first += block) {
        const Size end = smaller(job.end, first + block);
        for (const GatherLink* row = job.rows; row < job.rows + job.row_count; ++row) {
            Size at = first;
            for (; at + tile <= end; at += tile) {
                gather_tile<Vector<T>, vectors>(job, *row, at);
            }
            // A last tile that overlaps the one before it costs less than the rest in parts.
            if (at < end && !job.accumulate && end - job.begin >= tile) {
                gather_tile<Vector<T>, vectors>(job, *row, end - tile);
                continue;
            }
            for (; at + lanes<T> <= end; at += lanes<T>) {
                gather_tile<Vector<T>, 1>(job, *row, at);
            }
            for (; at < end; ++at) {
                gather_tile<T, 1>(job, *row, at);
            }
        }
    }
}

} // namespace
} // namespace eintrain::detail
