// The register tile of `tiles`: a few rows, by a few vectors of columns.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

constexpr int tile_rows = vector_registers / 4;
constexpr int tile_vectors = 3;

/// A strip of tiles side by side.
template <class T>
struct Strip {
    const T* a;
    const Size* a_rows;
    Size a_inner;
    Size a_outer;
    const T* b;
    Size b_inner;
    Size b_tile;
    const T* y;
    Size y_outer;
    const T* b_ahead; ///< b's next block of columns, if it is to be prefetched with y's
    Size b_ahead_inner;
    T* out;
    const Size* out_rows;
    const Size* out_columns; ///< null if the columns are contiguous and fill their vectors
    bool out_runs;           ///< whether the fastest column axis has stride 1, and fills a vector
    bool prefetches;         ///< whether the result is too large for the cache
    Size columns;
    Size inner;
    Size outer;
    T alpha;
    bool accumulate;
};

/// Writes a tile whose columns are not whole, contiguous vectors.
template <class T>
[[gnu::noinline]] void scatter(const Strip<T>& strip, const T* values, int rows, Size width, Size first) {
    const Size count = smaller(width, strip.columns - first);
    const Size* columns = strip.out_columns + first;
    const T alpha = strip.alpha;
    const bool accumulate = strip.accumulate;
    for (int m = 0; m < rows; ++m, values += width) {
        T* __restrict row = strip.out + strip.out_rows[m];
        for (Size n = 0; n < count; ++n) {
            row[columns[n]] = accumulate ? row[columns[n]] + alpha * values[n] : alpha * values[n];
        }
    }
}

template <int Rows, int Vectors, class T>
[[gnu::always_inline]] inline void write_tile(const Strip<T>& strip, const Vector<T> (&tile)[Rows][Vectors],
                                              Size first) {
    Size columns[Vectors];
    bool whole = true;
    if (strip.out_columns == nullptr) {
        unrolled<Vectors>(EINTRAIN_EACH(v) { columns[v] = first + v * lanes<T>; });
    } else {
        whole = strip.out_runs && first + Vectors * lanes<T> <= strip.columns;
        unrolled<Vectors>(EINTRAIN_EACH(v) {
            const Size* offsets = strip.out_columns + first + v * lanes<T>;
            columns[v] = offsets[0];
            whole = whole && offsets[lanes<T> - 1] - offsets[0] == lanes<T> - 1;
        });
    }
    if (whole) {
        const auto write =
            [&, out = strip.out, rows = strip.out_rows ](const auto& value) __attribute__((always_inline)) {
            unrolled<Rows>(EINTRAIN_EACH(m) {
                T* row = out + rows[m];
                unrolled<Vectors>(EINTRAIN_EACH(v) {
                    value(tile[m][v], row + columns[v]).store_unaligned(row + columns[v]);
                });
            });
        };
        const T alpha = strip.alpha;
        if (strip.accumulate) {
            write([alpha](Vector<T> sum, const T* old) {
                return multiply_add(Vector<T>(alpha), sum, load(old));
            });
        } else if (alpha != 1) {
            write([alpha](Vector<T> sum, const T* /*old*/) { return Vector<T>(alpha) * sum; });
        } else {
            write([](Vector<T> sum, const T* /*old*/) { return sum; });
        }
        return;
    }
    T values[Rows][Vectors * lanes<T>];
    unrolled<Rows>(EINTRAIN_EACH(m) {
        unrolled<Vectors>(EINTRAIN_EACH(v) { tile[m][v].store_unaligned(&values[m][v * lanes<T>]); });
    });
    scatter(strip, &values[0][0], Rows, Vectors * lanes<T>, first);
}

/// Asks for the result's lines of the tile after next, or of the strip's last columns.
template <int Rows, int Vectors, class T>
[[gnu::always_inline]] inline void prefetch_tile(const Strip<T>& strip, Size first) {
    unrolled<Vectors>(EINTRAIN_EACH(v) {
        const Size column = smaller(first + (2 * Vectors + v) * lanes<T>, strip.columns - 1);
        const T* line = strip.out + (strip.out_columns == nullptr ? column : strip.out_columns[column]);
        unrolled<Rows>(EINTRAIN_EACH(m) { __builtin_prefetch(line + strip.out_rows[m], 1); });
    });
}

template <int Vectors, class T>
[[gnu::always_inline]] inline void prefetch_inputs(const Strip<T>& strip, Size first) {
    for (Size k = 0; k < strip.inner; ++k) {
        prefetch(strip.b_ahead + k * strip.b_ahead_inner + first, Vectors * lanes<T>);
    }
    for (Size j = 0; j < strip.outer; ++j) {
        prefetch(strip.y + j * strip.y_outer + strip.columns + first, Vectors * lanes<T>);
    }
}

template <bool Starts, int Rows, int Vectors, class T>
[[gnu::always_inline]] inline void add_outer_product(Vector<T> (&tile)[Rows][Vectors],
                                                     const T* const (&rows)[Rows], Size at, const T* b) {
    Vector<T> line[Vectors];
    unrolled<Vectors>(EINTRAIN_EACH(v) { line[v] = in_register(load(b + v * lanes<T>)); });
    unrolled<Rows>(EINTRAIN_EACH(m) {
        const Vector<T> factor(rows[m][at]);
        unrolled<Vectors>(EINTRAIN_EACH(v) {
            tile[m][v] = Starts ? factor * line[v] : multiply_add(factor, line[v], tile[m][v]);
        });
    });
}

template <int Rows, int Vectors, class T>
[[gnu::always_inline]] inline void multiply(Vector<T> (&tile)[Rows][Vectors], const T* const (&rows)[Rows],
                                            Size at, const T* b, Size a_inner, Size b_inner, Size inner) {
    add_outer_product<true>(tile, rows, at, b);
    for (Size k = inner - 1; k > 0; --k) {
        at += a_inner;
        b += b_inner;
        add_outer_product<false>(tile, rows, at, b);
    }
}

/// Runs the tiles from column `first` on. `Fused` weighs the product for each outer position with a row
/// of y, which costs one more multiply-add in `inner`, and spares the Khatri-Rao product of b and y.
template <class T, int Rows, int Vectors, bool Fused>
void run_strip(const Strip<T>& strip, const T* b, Size first, Size tiles) {
    const T* rows[Rows];
    unrolled<Rows>(EINTRAIN_EACH(m) { rows[m] = strip.a + strip.a_rows[m]; });
    const Size a_inner = strip.a_inner;
    const Size b_inner = strip.b_inner;
    const Size inner = strip.inner;
    for (; tiles > 0; --tiles, first += Vectors * lanes<T>, b += strip.b_tile) {
        Vector<T> tile[Rows][Vectors];
        if constexpr (Fused) {
            if (strip.b_ahead != nullptr) {
                prefetch_inputs<Vectors>(strip, first);
            }
            alignas(cache_line) T sums[Rows][Vectors * lanes<T>];
            const T* y = strip.y + first;
            Size at = 0;
            const auto weigh = [&](auto starts) __attribute__((always_inline)) {
                const T* lines = b;
                asm("" : "+r"(lines)); // no registers are left to keep b's first line in
                multiply(tile, rows, at, lines, a_inner, b_inner, inner);
                unrolled<Vectors>(EINTRAIN_EACH(v) {
                    const Vector<T> weight = in_register(load(y + v * lanes<T>));
                    unrolled<Rows>(EINTRAIN_EACH(m) {
                        const T* sum = &sums[m][v * lanes<T>];
                        tile[m][v] =
                            starts ? tile[m][v] * weight : multiply_add(tile[m][v], weight, load(sum));
                    });
                });
            };
            weigh(std::true_type{});
            for (Size j = strip.outer - 1; j > 0; --j) {
                unrolled<Rows>(EINTRAIN_EACH(m) {
                    unrolled<Vectors>(EINTRAIN_EACH(v) { tile[m][v].store_aligned(&sums[m][v * lanes<T>]); });
                });
                if constexpr (2 * Rows * Vectors + Vectors >= vector_registers) {
                    asm("" : "+m"(sums)); // nor for the sums
                }
                at += strip.a_outer;
                y += strip.y_outer;
                weigh(std::false_type{});
            }
        } else {
            if (strip.prefetches) {
                prefetch_tile<Rows, Vectors>(strip, first);
            }
            multiply(tile, rows, 0, b, a_inner, b_inner, inner);
        }
        write_tile(strip, tile, first);
    }
}

template <class T>
using StripKernel = void (*)(const Strip<T>&, const T*, Size, Size);

template <class T, bool Fused, int... Shapes>
constexpr StripKernel<T> strip_kernels[] = {
    run_strip<T, Shapes / tile_vectors + 1, Shapes % tile_vectors + 1, Fused>...};

template <class T>
StripKernel<T> strip_kernel(Size rows, Size vectors, bool fused) {
    return [&]<int... Shapes>(std::integer_sequence<int, Shapes...>) {
        const auto* table = fused ? strip_kernels<T, true, Shapes...> : strip_kernels<T, false, Shapes...>;
        return table[(rows - 1) * tile_vectors + vectors - 1];
    }(std::make_integer_sequence<int, tile_rows * tile_vectors>{});
}

} // namespace
} // namespace eintrain::detail
