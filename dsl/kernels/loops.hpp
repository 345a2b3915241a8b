// Loops without reuse: copies, elementwise products, sums, and products of a matrix and a vector.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

/// The three innermost loops of a job.
template <class T>
struct InnerLoops {
    Axis row;    ///< kept, and fastest in the result
    Axis next;   ///< kept
    Axis summed; ///< summed
    T alpha;

    using Run = void (*)(const InnerLoops&, T*, const T*, const T*, bool);
};

/// An input that runs along the vector, or is constant along it.
template <bool Runs, class T>
[[gnu::always_inline]] inline Vector<T> read(const T* from, Size position) {
    return Runs ? load(from + position) : Vector<T>(*from);
}

template <class T>
[[gnu::always_inline]] inline T strided_dot(const T* a, const T* b, const Axis& axis, Size begin) {
    T total = a[begin * axis.a] * b[begin * axis.b];
    for (Size k = begin + 1; k < axis.extent; ++k) {
        total += a[k * axis.a] * b[k * axis.b];
    }
    return total;
}

/// Any strides. Square blocks keep a transposition in cache.
template <class T>
void scalar_loops(const InnerLoops<T>& loops, T* out, const T* a, const T* b, bool accumulate) {
    const auto [row, next, summed, alpha] = loops;
    const Size block = next.extent > 1 ? 32 : row.extent;
    for (Size first = 0; first < row.extent; first += block) {
        const Size count = smaller(block, row.extent - first);
        for (Size j = 0; j < next.extent; ++j) {
            T* __restrict to = out + j * next.out + first * row.out;
            const T* from_a = a + j * next.a + first * row.a;
            const T* from_b = b + j * next.b + first * row.b;
            if (summed.extent == 1 && !accumulate) {
#pragma GCC unroll 4
                for (Size k = 0; k < count; ++k) {
                    to[k * row.out] = alpha * (from_a[k * row.a] * from_b[k * row.b]);
                }
                continue;
            }
            for (Size k = 0; k < count; ++k) {
                const T total = alpha * strided_dot(from_a + k * row.a, from_b + k * row.b, summed, 0);
                to[k * row.out] = accumulate ? to[k * row.out] + total : total;
            }
        }
    }
}

template <int Count, bool ARuns, bool BRuns, class T>
[[gnu::always_inline]] inline void sum_vectors(T* out, const T* a, const T* b, Size at, const Axis& summed,
                                               Vector<T> alpha, bool accumulate) {
    Vector<T> total[Count];
    unrolled<Count>(EINTRAIN_EACH(v) {
        total[v] = read<ARuns>(a, at + v * lanes<T>) * read<BRuns>(b, at + v * lanes<T>);
    });
    for (Size k = 1; k < summed.extent; ++k) {
        a += summed.a;
        b += summed.b;
        unrolled<Count>(EINTRAIN_EACH(v) {
            total[v] =
                multiply_add(read<ARuns>(a, at + v * lanes<T>), read<BRuns>(b, at + v * lanes<T>), total[v]);
        });
    }
    unrolled<Count>(EINTRAIN_EACH(v) {
        T* to = out + at + v * lanes<T>;
        (accumulate ? multiply_add(alpha, total[v], load(to)) : alpha * total[v]).store_unaligned(to);
    });
}

/// Vectors along the kept row. A few summed rows at a time keep the streams few enough to prefetch.
template <bool ARuns, bool BRuns, class T>
void row_loops(const InnerLoops<T>& loops, T* out, const T* a, const T* b, bool accumulate) {
    const auto [row, next, summed, alpha] = loops;
    const Size rows_at_once = row.extent > 64 ? 8 : 256;
    for (Size j = 0; j < next.extent; ++j, out += next.out, a += next.a, b += next.b) {
        for (Size first = 0; first < summed.extent; first += rows_at_once) {
            Axis part = summed;
            part.extent = smaller(rows_at_once, summed.extent - first);
            const T* from_a = a + first * summed.a;
            const T* from_b = b + first * summed.b;
            const bool add = accumulate || first > 0;
            Size at = 0;
            for (; at + 4 * lanes<T> <= row.extent; at += 4 * lanes<T>) {
                sum_vectors<4, ARuns, BRuns>(out, from_a, from_b, at, part, Vector<T>(alpha), add);
            }
            for (; at + lanes<T> <= row.extent; at += lanes<T>) {
                sum_vectors<1, ARuns, BRuns>(out, from_a, from_b, at, part, Vector<T>(alpha), add);
            }
            for (; at < row.extent; ++at) {
                const T total = alpha * strided_dot(from_a + at * row.a, from_b + at * row.b, part, 0);
                out[at] = add ? out[at] + total : total;
            }
        }
    }
}

template <class T>
[[gnu::always_inline]] inline T sum_lanes(Vector<T> vector) {
    T values[lanes<T>];
    vector.store_unaligned(values);
    for (Size width = lanes<T> / 2; width > 0; width /= 2) {
        for (Size k = 0; k < width; ++k) {
            values[k] += values[k + width];
        }
    }
    return values[0];
}

/// Vectors along the summed axis.
template <bool ARuns, bool BRuns, class T>
void dot_loops(const InnerLoops<T>& loops, T* out, const T* a, const T* b, bool accumulate) {
    const auto [row, next, summed, alpha] = loops;
    const Axis kept[] = {row, next};
    for_each_position({kept, 2}, 0, 0, 0, [&, summed = summed, alpha = alpha](Size to, Size in_a, Size in_b) {
        Vector<T> totals[4] = {T{0}, T{0}, T{0}, T{0}};
        Size at = 0;
        const auto add = EINTRAIN_EACH(v) {
            totals[v] = multiply_add(read<ARuns>(a + in_a, at), read<BRuns>(b + in_b, at), totals[v]);
            at += lanes<T>;
        };
        while (at + 4 * lanes<T> <= summed.extent) {
            unrolled<4>(add);
        }
        while (at + lanes<T> <= summed.extent) {
            add(0);
        }
        T total = sum_lanes<T>((totals[0] + totals[1]) + (totals[2] + totals[3]));
        total += at < summed.extent ? strided_dot(a + in_a, b + in_b, summed, at) : T{0};
        out[to] = accumulate ? out[to] + alpha * total : alpha * total;
    });
}

template <class T>
typename InnerLoops<T>::Run choose_loops(const InnerLoops<T>& loops) {
    const auto vectorises = [](const Axis& axis) {
        return axis.extent >= lanes<T> && (axis.a == 0 || axis.a == 1) && (axis.b == 0 || axis.b == 1);
    };
    const bool along_row = vectorises(loops.row) && loops.row.out == 1;
    if (vectorises(loops.summed) && !along_row && loops.summed.a + loops.summed.b > 0) {
        const typename InnerLoops<T>::Run runs[] = {dot_loops<true, false, T>, dot_loops<false, true, T>,
                                                    dot_loops<true, true, T>};
        return runs[loops.summed.a + 2 * loops.summed.b - 1];
    }
    if (along_row) {
        const typename InnerLoops<T>::Run runs[] = {row_loops<false, false, T>, row_loops<true, false, T>,
                                                    row_loops<false, true, T>, row_loops<true, true, T>};
        return runs[loops.row.a + 2 * loops.row.b];
    }
    return scalar_loops<T>;
}

template <class T>
void run_loops(const Job<T>& job) {
    const Axes above_row = without_fastest(job.batch);
    const InnerLoops<T> loops{fastest(job.batch), fastest(above_row), fastest(job.inner), job.alpha};
    const auto run = choose_loops(loops);
    for_each_position(without_fastest(above_row), 0, 0, 0, [&](Size out, Size kept_a, Size kept_b) {
        bool accumulate = job.accumulate;
        for_each_position(without_fastest(job.inner), 0, kept_a, kept_b, [&](Size /*out*/, Size a, Size b) {
            run(loops, job.out + out, job.a + a, job.b + b, accumulate);
            accumulate = true;
        });
    });
}

} // namespace
} // namespace eintrain::detail
