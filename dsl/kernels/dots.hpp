// Many dot products along one long summed axis, which lies in the vector lanes.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

constexpr int dot_rows = 3;
constexpr int dot_columns = vector_registers / 4;

/// Longer blocks spend less on summing their lanes, but a tile's lines must fit the first cache level.
constexpr Size dot_block_vectors = vector_registers == 32 ? 42 : 66;

/// From one packed row to the next: an odd number of cache lines.
template <class T>
constexpr Size dot_pitch =
    (divide_up(dot_block_vectors * Size{sizeof(Vector<T>)}, cache_line) | 1) * cache_line / Size{sizeof(T)};

/// Rows against columns, all contiguous.
template <class T>
struct DotTile {
    const T* const* rows;
    const T* const* weights; ///< of the rows, for a tile that forms them
    T* formed;               ///< where it leaves them for the next tiles
    const T* const* columns;
    Size length;
    T* out;
    const Size* out_rows;
    const Size* out_columns;
    T alpha;
    bool accumulate;
};

/// Lane k of the result is the sum of the lanes of vector k.
template <class T, int Step = 1>
[[gnu::always_inline]] inline Vector<T> lane_sums(Vector<T> (&vectors)[lanes<T>]) {
    if constexpr (Step == lanes<T>) {
        return vectors[0];
    } else {
        unrolled<lanes<T> / (2 * Step)>(EINTRAIN_EACH(pair) {
            const int first = 2 * Step * pair;
            exchange_blocks<Step, T>(vectors[first], vectors[first + Step]);
            vectors[first] += vectors[first + Step];
        });
        return lane_sums<T, 2 * Step>(vectors);
    }
}

template <class T, int Rows, int Columns, bool Forms>
void run_dot_tile(const DotTile<T>& tile) {
    constexpr int groups = divide_up(Size{Rows} * Columns, lanes<T>);
    Vector<T> sums[groups * lanes<T>];
    unrolled<groups * lanes<T>>(EINTRAIN_EACH(k) { sums[k] = Vector<T>(T{0}); });
    const T* rows[Rows];
    const T* columns[Columns];
    const T* weights[Rows];
    unrolled<Rows>(EINTRAIN_EACH(m) {
        rows[m] = tile.rows[m];
        weights[m] = Forms ? tile.weights[m] : nullptr;
    });
    T* const formed = tile.formed;
    unrolled<Columns>(EINTRAIN_EACH(n) { columns[n] = tile.columns[n]; });
    const Size length = tile.length;
    Size at = 0;
    const auto add = [&](const auto& fetch) __attribute__((always_inline)) {
        Vector<T> line[Rows];
        unrolled<Rows>(EINTRAIN_EACH(m) {
            line[m] = fetch(rows[m] + at);
            if constexpr (Forms) {
                line[m] *= fetch(weights[m] + at);
                line[m].store_aligned(formed + m * dot_pitch<T> + at);
            }
        });
        unrolled<Columns>(EINTRAIN_EACH(n) {
            const Vector<T> column = in_register(fetch(columns[n] + at));
            unrolled<Rows>(EINTRAIN_EACH(m) {
                sums[m * Columns + n] = multiply_add(line[m], column, sums[m * Columns + n]);
            });
        });
    };
    for (; at + lanes<T> <= length; at += lanes<T>) {
        add([](const T* from) { return load(from); });
    }
    if (at < length) {
        add([rest = length - at](const T* from) { return load_first(rest, from); });
    }

    T totals[groups * lanes<T>];
    unrolled<groups>(EINTRAIN_EACH(g) {
        Vector<T> group[lanes<T>];
        unrolled<lanes<T>>(EINTRAIN_EACH(k) { group[k] = sums[g * lanes<T> + k]; });
        (lane_sums<T>(group) * Vector<T>(tile.alpha)).store_unaligned(totals + g * lanes<T>);
    });
    const DotTile<T> local = tile; // the stores cannot change a copy
    unrolled<Rows>(EINTRAIN_EACH(m) {
        T* row = local.out + local.out_rows[m];
        unrolled<Columns>(EINTRAIN_EACH(n) {
            T& entry = row[local.out_columns[n]];
            entry = local.accumulate ? entry + totals[m * Columns + n] : totals[m * Columns + n];
        });
    });
}

template <class T, bool Forms, int... Shapes>
constexpr void (*dot_kernels[])(const DotTile<T>&) = {
    run_dot_tile<T, Shapes / dot_columns + 1, Shapes % dot_columns + 1, Forms>...};

template <class T>
auto dot_kernel(Size rows, Size columns, bool forms) {
    return [&]<int... Shapes>(std::integer_sequence<int, Shapes...>) {
        const auto* table = forms ? dot_kernels<T, true, Shapes...> : dot_kernels<T, false, Shapes...>;
        return table[(rows - 1) * dot_columns + columns - 1];
    }(std::make_integer_sequence<int, dot_rows * dot_columns>{});
}

/// Walks the summed axis in blocks. A panel of rows, times y if there is one, stays in the first cache
/// level while the columns pass it.
template <class T>
class Dots {
public:
    explicit Dots(const Job<T>& job)
        : job_(job), along_(fastest(job.inner)), rows_(volume(job.rows)), lines_(rows_ * volume(job.outer)),
          columns_(volume(job.columns)), column_block_(even_block(columns_, max_columns)) {
        const Size pitches = rows_ * fastest(job.rows).a + columns_ * fastest(job.columns).b;
        streams_ = along_.b == 1 && pitches * Size{sizeof(T)} > streamed_bytes;

        Scratch scratch{static_cast<char*>(job.scratch)};
        const Size line_block = smaller(lines_, max_lines);
        for (Size** table : {&a_lines_, &y_lines_, &out_lines_}) {
            *table = scratch.take<Size>(line_block);
        }
        for (Size** table : {&b_columns_, &out_columns_}) {
            *table = scratch.take<Size>(column_block_);
        }
        column_data_ = scratch.take<const T*>(column_block_);
        line_axes_ = scratch.take<Axis>(job.rows.count + job.outer.count);
        panel_ = scratch.take<T>((panel_rows + 1) * pitch);
        packed_b_ = scratch.take<T>(0);
        for (int k = 0; k < job.rows.count + job.outer.count; ++k) {
            line_axes_[k] = k < job.rows.count ? job.rows.axes[k] : job.outer.axes[k - job.rows.count];
        }
    }

    void run(T* out, const T* a, const T* b) {
        const Axes lines{line_axes_, job_.rows.count + job_.outer.count};
        for (Size line = 0; line < lines_; line += max_lines) {
            const Size height = smaller(max_lines, lines_ - line);
            fill_offsets(a_lines_, lines, &Axis::a, line, height);
            fill_offsets(y_lines_, lines, &Axis::y, line, height);
            fill_offsets(out_lines_, lines, &Axis::out, line, height);
            for (Size column = 0; column < columns_; column += column_block_) {
                const Size width = smaller(column_block_, columns_ - column);
                fill_offsets(b_columns_, job_.columns, &Axis::b, column, width);
                fill_offsets(out_columns_, job_.columns, &Axis::out, column, width);
                const Size block =
                    even_block(divide_up(along_.extent, lanes<T>), max_length / lanes<T>) * lanes<T>;
                for (Size first = 0; first < along_.extent; first += block) {
                    diagonal_ = job_.lower_only ? line - column : columns_;
                    run_block(out, a, b, height, width, first, smaller(block, along_.extent - first));
                }
            }
        }
    }

private:
    static constexpr Size max_length = dot_block_vectors * lanes<T>;
    static constexpr Size pitch = dot_pitch<T>;
    static constexpr Size panel_rows = Size{3} * dot_rows;
    static constexpr Size max_columns = (Size{288} << 10U) / (max_length * Size{sizeof(T)});
    static constexpr Size max_lines = 32768;

    void run_block(T* out, const T* a, const T* b, Size height, Size width, Size first, Size length) {
        for (Size n = 0; n < width; ++n) {
            const T* column = b + b_columns_[n] + first * along_.b;
            const bool aligned = reinterpret_cast<std::uintptr_t>(column) % sizeof(Vector<T>) == 0;
            const bool in_place = along_.b == 1 && (aligned || height <= 2 * panel_rows);
            column_data_[n] = in_place ? column : packed_b_ + n * pitch;
            if (!in_place) {
                copy_row(packed_b_ + n * pitch, column, along_.b, length);
            }
        }
        const bool contiguous = along_.a == 1 && (job_.y == nullptr || along_.y == 1);
        const bool forms = contiguous && job_.y != nullptr;
        const bool in_place = contiguous && !forms && width <= 4 * dot_columns;
        const T* sources[panel_rows];
        const T* weights[panel_rows];
        const T* rows[panel_rows];
        DotTile<T> tile{
            .length = length, .out = out, .alpha = job_.alpha, .accumulate = job_.accumulate || first > 0};
        // Each tile asks for one line of the next block.
        Size unasked = contiguous && streams_ ? width + smaller(rows_, height) : 0;
        for (Size top = 0, panel = 0; top < height; top += panel) {
            panel =
                height - top == panel_rows + 1 ? panel_rows - dot_rows : smaller(panel_rows, height - top);
            for (Size m = 0; m < panel; ++m) {
                sources[m] = a + a_lines_[top + m] + first * along_.a;
                weights[m] = job_.y == nullptr ? nullptr : job_.y + y_lines_[top + m] + first * along_.y;
                rows[m] = in_place ? sources[m] : panel_ + m * pitch;
                if (!in_place && !forms) {
                    pack_row(panel_ + m * pitch, sources[m], weights[m], length);
                }
            }
            for (Size n = 0, columns = 0; n < smaller(width, diagonal_ + top + panel); n += columns) {
                columns = next_tile(width - n, dot_columns);
                tile.columns = column_data_ + n;
                tile.out_columns = out_columns_ + n;
                for (Size m = 0, count = 0; m < panel; m += count) {
                    count = next_tile(panel - m, dot_rows);
                    tile.rows = (forms && n == 0 ? sources : rows) + m;
                    tile.weights = weights + m;
                    tile.formed = panel_ + m * pitch;
                    tile.out_rows = out_lines_ + top + m;
                    if (--unasked >= 0) {
                        prefetch(input_line(a, b, width, unasked) + first + length, length);
                    }
                    dot_kernel<T>(count, columns, forms && n == 0)(tile);
                }
            }
        }
    }

    /// The `width` columns of b, and then the rows of a.
    const T* input_line(const T* a, const T* b, Size width, Size number) const {
        return number < width ? b + b_columns_[number] : a + a_lines_[number - width];
    }

    void pack_row(T* to, const T* from, const T* y, Size length) {
        copy_row(to, from, along_.a, length);
        if (y != nullptr) {
            T* weights = panel_ + panel_rows * pitch;
            copy_row(weights, y, along_.y, length);
            for (Size k = 0; k < length; k += lanes<T>) {
                (load(to + k) * load(weights + k)).store_aligned(to + k);
            }
        }
    }

    const Job<T>& job_;
    Axis along_;
    Size rows_;
    Size lines_; ///< rows times outer positions
    Size columns_;
    Size column_block_;
    bool streams_ = false; ///< whether the inputs come from memory
    Size diagonal_ = 0;    ///< how many columns of the block its first row needs, less one
    Axis* line_axes_ = nullptr;
    Size* a_lines_ = nullptr;
    Size* y_lines_ = nullptr;
    Size* out_lines_ = nullptr;
    Size* b_columns_ = nullptr;
    Size* out_columns_ = nullptr;
    const T** column_data_ = nullptr;
    T* panel_ = nullptr;
    T* packed_b_ = nullptr;
};

template <class T>
void run_dots(const Job<T>& job) {
    Dots<T> dots(job);
    for_each_position(job.batch, 0, 0, 0,
                      [&](Size out, Size a, Size b) { dots.run(job.out + out, job.a + a, job.b + b); });
}

} // namespace
} // namespace eintrain::detail
