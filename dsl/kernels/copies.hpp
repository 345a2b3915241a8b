// Copies that change the layout, times a number.
#pragma once

#include "pack.hpp"
#include "sums.hpp"

namespace eintrain::detail {
namespace {

/// Keeps the lines of both tensors in cache while the other axis passes.
constexpr Size copy_strip = 32;

/// The result is contiguous along `row` and the input along `next`. Squares at the edges overlap.
template <class T>
void copy_squares(T* out, const T* a, T factor, Axis row, Axis next) {
    for (Size first = 0; first < row.extent; first += copy_strip) {
        for (Size j = 0; j < next.extent; j += lanes<T>) {
            const Size top = smaller(j, next.extent - lanes<T>);
            for (Size k = first; k < smaller(first + copy_strip, row.extent); k += lanes<T>) {
                const Size left = smaller(k, row.extent - lanes<T>);
                Vector<T> square[lanes<T>];
                unrolled<lanes<T>>(
                    EINTRAIN_EACH(n) { square[n] = Vector<T>(factor) * load(a + (left + n) * row.a + top); });
                transpose<T>(square);
                unrolled<lanes<T>>(
                    EINTRAIN_EACH(n) { square[n].store_unaligned(out + (top + n) * next.out + left); });
            }
        }
    }
}

/// Any strides, for entries of `Width` numbers.
template <int Width, class T>
void copy_entries(T* out, const T* a, T factor, Axis row, Axis next) {
    const bool turns = row.extent < 8 && next.extent > row.extent;
    const Axis inner = turns ? next : row;
    const Axis outer = turns ? row : next;
    const Size strip = outer.extent < 8 ? 8 * copy_strip : copy_strip;
    for (Size first = 0; first < inner.extent; first += strip) {
        const Size count = smaller(strip, inner.extent - first);
        for (Size j = 0; j < outer.extent; ++j) {
            T* to = out + j * outer.out + first * inner.out;
            const T* from = a + j * outer.a + first * inner.a;
#pragma GCC unroll 4
            for (Size k = 0; k < count; ++k) {
                store_register(to + k * inner.out,
                               factor * load_register<Register<T, Width>>(from + k * inner.a));
            }
        }
    }
}

/// Runs a `loops` job and returns true if it is such a copy.
template <class T>
bool run_as_copy(const Job<T>& job) {
    bool is_copy = !job.accumulate && job.inner.count == 0;
    for (int k = 0; k < job.batch.count; ++k) {
        is_copy = is_copy && job.batch.axes[k].b == 0;
    }
    const Axis& first = fastest(job.batch);
    const bool contiguous = first.out == 1 && (first.a == 1 || first.a == 0);
    const bool in_pairs = contiguous && first.a == 1 && first.extent == 2; // as complex numbers are
    if (!is_copy || (contiguous && !in_pairs)) {
        return false;
    }
    const Axes axes = in_pairs ? without_fastest(job.batch) : job.batch;
    const Axis& row = fastest(axes);
    const Axis& next = fastest(without_fastest(axes));
    const bool squares = row.out == 1 && next.a == 1 && smaller(row.extent, next.extent) >= lanes<T>;
    const auto copy = in_pairs ? copy_entries<2, T> : (squares ? copy_squares<T> : copy_entries<1, T>);
    for_each_position(without_fastest(without_fastest(axes)), 0, 0, 0, [&](Size out, Size a, Size /*b*/) {
        copy(job.out + out, job.a + a, job.alpha * *job.b, row, next);
    });
    return true;
}

} // namespace
} // namespace eintrain::detail
