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

/// How registers lie along the kept row.
struct RowShape {
    bool a_runs;
    bool b_runs;
    bool shares_a = false; ///< among the rows, as in a matrix product
    bool masked = false;   ///< for a row shorter than a register
};

/// As many rows as keep the multiply-adds busy and their sums in registers.
template <class S>
constexpr int rows_that_share(int count) {
    return static_cast<int>(
        smaller(larger(vector_registers * 5 / 8 / (count * S::parts), 1), count == 1 ? 8 : 4));
}

/// `tiles` times `Count` registers of each row, from position `first` on. The last register ends at the
/// row's end at the latest, and may so overlap the one before it. Rows past the last repeat it.
template <class S, RowShape Shape, int Count, class E>
[[gnu::noinline]] void row_tiles(const InnerLoops<E>& loops, E* out, const E* a, const E* b, bool accumulate,
                                 Size first, Size tiles) {
    using Value = typename S::Value;
    constexpr int rows = Shape.shares_a ? rows_that_share<S>(Count) : 1;
    const Axis row = S::count == 1 ? loops.row : Axis{loops.row.extent, 1, Shape.a_runs, Shape.b_runs};
    const Axis next = loops.next; // the stores cannot change a copy
    const Axis summed = loops.summed;
    const auto factors = loops.factors;
    const Access<S, Shape.masked> access(row.extent);
    const Size last = Shape.masked ? 0 : smaller((Count - 1) * S::count, row.extent - first - S::count);
    const auto place = [&](int v) { return v + 1 < Count ? v * S::count : last; };
    for (Size left = next.extent; left > 0;
         left -= rows, out += rows * next.out, a += next.a, b += rows * next.b) {
        const auto line = [left](int k) { return k < Count ? 0 : smaller(k / Count, left - 1); };
        for (Size at = first, end = first + tiles * Count * S::count; at < end; at += Count * S::count) {
            const E* from_a = a + at * row.a;
            const E* from_b = b + at * row.b;
            S sums[rows * Count];
            const auto with_products = [&](const auto& use) __attribute__((always_inline)) {
                Value of_a[Count];
                unrolled<Count>(EINTRAIN_EACH(v) {
                    of_a[v] = access.template get<Shape.a_runs>(from_a + place(v) * row.a);
                });
                unrolled<rows * Count>(EINTRAIN_EACH(k) {
                    use(sums[k], of_a[k % Count],
                        access.template get<Shape.b_runs>(from_b + line(k) * next.b +
                                                          (Shape.b_runs ? place(k % Count) * row.b : 0)));
                });
            };
            with_products([](S& sum, Value x, Value y) { sum = S::of(x, y); });
            for (Size k = summed.extent; k > 1; --k) {
                from_a += summed.a;
                from_b += summed.b;
                with_products([](S& sum, Value x, Value y) { sum.add(x, y); });
            }
            const auto to = [&](int k) {
                return out + line(k) * next.out + (at + place(k % Count)) * row.out;
            };
            Value values[rows * Count];
            unrolled<rows * Count>(EINTRAIN_EACH(k) { values[k] = sums[k].value(factors); });
            if (accumulate) {
                unrolled<rows * Count>(EINTRAIN_EACH(k) { values[k] += access.template get<true>(to(k)); });
            }
            unrolled<rows * Count>(EINTRAIN_EACH(k) { access.put(to(k), values[k]); });
        }
    }
}

/// Registers along the kept row.
template <class S, RowShape Shape, class E>
void row_loops(const InnerLoops<E>& loops, E* out, const E* a, const E* b, bool accumulate) {
    // A few summed rows at a time keep the streams few enough to prefetch.
    constexpr Size rows_at_once = 8;
    if (S::count > 1 && !Shape.shares_a && loops.row.extent > 64 && loops.summed.extent > rows_at_once) {
        InnerLoops<E> part = loops;
        for (Size k = 0; k < loops.summed.extent; k += rows_at_once) {
            part.summed.extent = smaller(rows_at_once, loops.summed.extent - k);
            row_loops<S, Shape>(part, out, a + k * part.summed.a, b + k * part.summed.b, accumulate || k > 0);
        }
        return;
    }
    // Strided rows share their cache lines with the next ones.
    constexpr Size strip = 128;
    if (S::count == 1 && loops.row.extent > strip && loops.next.extent > 1) {
        InnerLoops<E> part = loops;
        for (Size k = 0; k < loops.row.extent; k += strip) {
            part.row.extent = smaller(strip, loops.row.extent - k);
            row_loops<S, Shape>(part, out + k * part.row.out, a + k * part.row.a, b + k * part.row.b,
                                accumulate);
        }
        return;
    }
    static constexpr decltype(&row_tiles<S, Shape, 1, E>) kernels[] = {
        row_tiles<S, Shape, 1, E>, row_tiles<S, Shape, 2, E>, row_tiles<S, Shape, 3, E>,
        row_tiles<S, Shape, 4, E>};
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

/// A row that is shorter than a whole register takes one with a mask, or two of half the width.
template <class S, RowShape Shape, class E>
void short_row_loops(const InnerLoops<E>& loops, E* out, const E* a, const E* b, bool accumulate) {
    if constexpr (has_masks) {
        row_tiles<S, RowShape{Shape.a_runs, Shape.b_runs, Shape.shares_a, true}, 1>(loops, out, a, b,
                                                                                    accumulate, 0, 1);
    } else {
        using Half = Sums<E, larger(S::count / 2, 1)>;
        (loops.row.extent == Half::count ? row_tiles<Half, Shape, 1, E>
                                         : row_tiles<Half, Shape, 2, E>)(loops, out, a, b, accumulate, 0, 1);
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
    constexpr Size shortest = shortest_row(full, has_masks);
    using Full = Sums<E, full>;
    constexpr RowShape neither{false, false};
    constexpr RowShape only_a{true, false};
    constexpr RowShape both{true, true};
    constexpr RowShape matrices{true, false, true};
    const auto& [row, next, summed, factors] = loops;
    const auto length = [](const Axis& axis) {
        return 0 <= axis.b && axis.b <= axis.a && axis.a <= 1 ? axis.extent : 0;
    };
    const Size along_row = row.out == 1 ? length(row) : 0;
    const Size along_sum = summed.a == 1 ? length(summed) : 0;
    const bool shares_a = next.a == 0 && next.extent > 2;
    if (along_row >= full) {
        return row.a == 0                      ? row_loops<Full, neither, E>
               : row.b != 0                    ? row_loops<Full, both, E>
               : shares_a && summed.extent > 1 ? row_loops<Full, matrices, E>
                                               : row_loops<Full, only_a, E>;
    }
    if (along_sum >= full) {
        return summed.b == 0 ? dot_loops<Full, false, E> : dot_loops<Full, true, E>;
    }
    const bool is_thin = row.extent < 4;
    const bool fills_part = row.a == 1 && along_row >= shortest;
    if (is_thin && next.extent >= 16 && summed.extent < 16 && !(has_masks && fills_part)) {
        const Axis shorter = row;
        loops.row = next;
        loops.next = shorter;
    } else if (is_thin && summed.extent >= 16 && !(fills_part && next.extent > 2)) {
        return dot_loops<One, true, E>;
    } else if (fills_part) {
        return row.b != 0 ? short_row_loops<Full, both, E>
               : shares_a ? short_row_loops<Full, matrices, E>
                          : short_row_loops<Full, only_a, E>;
    }
    return row.b == 0 ? row_loops<One, only_a, E> : row_loops<One, both, E>;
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
