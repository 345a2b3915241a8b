// Loops that pack nothing: elementwise products, sums, and products too small or too thin for tiles.
#pragma once

#include "copies.hpp"

namespace eintrain::detail {
namespace {

/// The three innermost loops of a job, on entries of type E.
template <class E>
struct InnerLoops {
    using Real = typename Sums<E, 1>::Real;
    using Run = void (*)(const InnerLoops&, E*, const E*, const E*, bool);

    Axis row;  ///< kept
    Axis next; ///< kept
    Axis summed;
    Factors<Real> factors;
};

/// `tiles` times `Count` registers of each row, from position `first` on. The last register ends at the
/// row's end at the latest, and may so overlap the one before it.
template <class S, bool ARuns, bool BRuns, int Count, class E>
[[gnu::noinline]] void row_tiles(const InnerLoops<E>& loops, E* out, const E* a, const E* b, bool accumulate,
                                 Size first, Size tiles) {
    const auto [given, next, summed, factors] = loops;
    const Axis row = S::count == 1 ? given : Axis{given.extent, 1, ARuns, BRuns};
    const Size last = smaller((Count - 1) * S::count, row.extent - first - S::count);
    const auto place = [last](int v) { return v + 1 < Count ? v * S::count : last; };
    for (Size j = next.extent; j > 0; --j, out += next.out, a += next.a, b += next.b) {
        for (Size at = first, end = first + tiles * Count * S::count; at < end; at += Count * S::count) {
            const E* from_a = a + at * row.a;
            const E* from_b = b + at * row.b;
            S sums[Count];
            unrolled<Count>(EINTRAIN_EACH(v) {
                sums[v] = S::of(read<S, ARuns>(from_a + place(v) * row.a),
                                read<S, BRuns>(from_b + place(v) * row.b));
            });
            for (Size k = summed.extent; k > 1; --k) {
                from_a += summed.a;
                from_b += summed.b;
                unrolled<Count>(EINTRAIN_EACH(v) {
                    sums[v].add(read<S, ARuns>(from_a + place(v) * row.a),
                                read<S, BRuns>(from_b + place(v) * row.b));
                });
            }
            E* to = out + at * row.out;
            typename S::Value values[Count];
            unrolled<Count>([&, factors = factors ](int v)
                                __attribute__((always_inline)) { values[v] = sums[v].value(factors); });
            if (accumulate) {
                unrolled<Count>(EINTRAIN_EACH(v) { values[v] += read<S, true>(to + place(v) * row.out); });
            }
            unrolled<Count>(EINTRAIN_EACH(v) { store_register(to + place(v) * row.out, values[v]); });
        }
    }
}

/// Registers along the kept row.
template <class S, bool ARuns, bool BRuns, class E>
void row_loops(const InnerLoops<E>& loops, E* out, const E* a, const E* b, bool accumulate) {
    // A few summed rows at a time keep the streams few enough to prefetch.
    constexpr Size rows_at_once = 8;
    if (S::count > 1 && loops.row.extent > 64 && loops.summed.extent > rows_at_once) {
        InnerLoops<E> part = loops;
        for (Size k = 0; k < loops.summed.extent; k += rows_at_once) {
            part.summed.extent = smaller(rows_at_once, loops.summed.extent - k);
            row_loops<S, ARuns, BRuns>(part, out, a + k * part.summed.a, b + k * part.summed.b,
                                       accumulate || k > 0);
        }
        return;
    }
    // Strided rows share their cache lines with the next ones.
    constexpr Size strip = 128;
    if (S::count == 1 && loops.row.extent > strip && loops.next.extent > 1) {
        InnerLoops<E> part = loops;
        for (Size k = 0; k < loops.row.extent; k += strip) {
            part.row.extent = smaller(strip, loops.row.extent - k);
            row_loops<S, ARuns, BRuns>(part, out + k * part.row.out, a + k * part.row.a, b + k * part.row.b,
                                       accumulate);
        }
        return;
    }
    static constexpr decltype(&row_tiles<S, ARuns, BRuns, 1, E>) kernels[] = {
        row_tiles<S, ARuns, BRuns, 1, E>, row_tiles<S, ARuns, BRuns, 2, E>, row_tiles<S, ARuns, BRuns, 3, E>,
        row_tiles<S, ARuns, BRuns, 4, E>};
    // An overlapping register must share its tile with the one before it.
    const Size registers = divide_up(loops.row.extent, S::count);
    const Size tiles = (registers - (loops.row.extent % S::count == 0 ? 0 : 2)) / 4;
    if (tiles > 0) {
        kernels[3](loops, out, a, b, accumulate, 0, tiles);
    }
    for (Size done = 4 * tiles, count = 0; done < registers; done += count) {
        count = next_tile(registers - done, 4);
        kernels[count - 1](loops, out, a, b, accumulate, done * S::count, 1);
    }
}

/// `Rows` sums at once, each in `Splits` registers.
template <class S, bool BRuns, int Rows, int Splits, class E>
[[gnu::always_inline]] inline void dot_tile(const InnerLoops<E>& loops, E* out, const E* a, const E* b,
                                            bool accumulate) {
    const Axis& row = loops.row;
    const Axis summed = S::count == 1 ? loops.summed : Axis{loops.summed.extent, 0, 1, BRuns};
    S sums[Splits][Rows]{};
    Size at = 0;
    const auto add = EINTRAIN_EACH(split) {
        unrolled<Rows>(EINTRAIN_EACH(m) {
            sums[split][m].add(read<S, true>(a + m * row.a + at * summed.a),
                               read<S, BRuns>(b + m * row.b + at * summed.b));
        });
        at += S::count;
    };
    while (Splits > 1 && at + Splits * S::count <= summed.extent) {
        unrolled<Splits>(add);
    }
    while (at + S::count <= summed.extent) {
        add(0);
    }
    if constexpr (S::count > 1) {
        if (const Size last = summed.extent - S::count; at < summed.extent) {
            unrolled<Rows>(EINTRAIN_EACH(m) {
                sums[0][m].add(without_first<S>(at - last, read<S, true>(a + m * row.a + last)),
                               without_first<S>(at - last, read<S, BRuns>(b + m * row.b + last * summed.b)));
            });
        }
    }
    unrolled<Rows>(EINTRAIN_EACH(m) {
        auto lanes = sums[0][m].value(loops.factors);
        unrolled<Splits - 1>(EINTRAIN_EACH(split) { lanes += sums[split + 1][m].value(loops.factors); });
        const auto total = folded<S::parts, S::count * S::parts>(lanes);
        E* to = out + m * row.out;
        store_register(to, accumulate ? total + read<Sums<E, 1>, true>(to) : total);
    });
}

/// Registers along the summed axis.
template <class S, bool BRuns, class E>
void dot_loops(const InnerLoops<E>& given, E* out, const E* a, const E* b, bool accumulate) {
    const InnerLoops<E> loops = given; // the stores cannot change a copy
    const auto& [row, next, summed, factors] = loops;
    for (Size j = next.extent; j > 0; --j, out += next.out, a += next.a, b += next.b) {
        Size m = 0;
        for (; m + 4 <= row.extent; m += 4) {
            dot_tile<S, BRuns, 4, 1>(loops, out + m * row.out, a + m * row.a, b + m * row.b, accumulate);
        }
        for (; m < row.extent; ++m) {
            dot_tile<S, BRuns, 1, 4>(loops, out + m * row.out, a + m * row.a, b + m * row.b, accumulate);
        }
    }
}

/// The widest loops that the strides allow. Along a register, a runs if b does. A long `next`
/// takes the place of a row that is too short for a tile.
template <class E>
typename InnerLoops<E>::Run choose_loops(InnerLoops<E>& loops) {
    using One = Sums<E, 1>;
    constexpr Size full = lanes<typename One::Real> / One::parts;
    using Full = Sums<E, full>;
    using Half = Sums<E, larger(full / 2, 1)>;
    const auto& [row, next, summed, factors] = loops;
    const auto length = [](const Axis& axis) {
        return 0 <= axis.b && axis.b <= axis.a && axis.a <= 1 ? axis.extent : 0;
    };
    const Size along_row = row.out == 1 ? length(row) : 0;
    const Size along_sum = summed.a == 1 ? length(summed) : 0;
    if (along_row >= full) {
        return row.a == 0   ? row_loops<Full, false, false, E>
               : row.b == 0 ? row_loops<Full, true, false, E>
                            : row_loops<Full, true, true, E>;
    }
    if (along_sum >= full) {
        return summed.b == 0 ? dot_loops<Full, false, E> : dot_loops<Full, true, E>;
    }
    if (row.extent < 4 && next.extent >= 16 && summed.extent < 16) {
        const Axis shorter = row;
        loops.row = next;
        loops.next = shorter;
        return row.b == 0 ? row_loops<One, true, false, E> : row_loops<One, true, true, E>;
    }
    if (along_row >= Half::count && row.a == 1) {
        return row.b == 0 ? row_loops<Half, true, false, E> : row_loops<Half, true, true, E>;
    }
    if (row.extent < 4 && summed.extent >= 16) {
        return dot_loops<One, true, E>;
    }
    return row.b == 0 ? row_loops<One, true, false, E> : row_loops<One, true, true, E>;
}

template <class E>
void run_loops(const Job<E>& job) {
    using Real = typename InnerLoops<E>::Real;
    if constexpr (std::is_same_v<E, Real>) {
        if (run_as_copy(job)) {
            return;
        }
    }
    const Axes above_row = without_fastest(job.batch);
    InnerLoops<E> loops{fastest(job.batch),
                        fastest(above_row),
                        fastest(job.inner),
                        {job.alpha, job.conjugates_a ? Real{-1} : 1, job.conjugates_b ? Real{-1} : 1}};
    const auto run = choose_loops(loops);
    if (job.batch.count <= 2 && job.inner.count <= 1) {
        return run(loops, job.out, job.a, job.b, job.accumulate);
    }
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
