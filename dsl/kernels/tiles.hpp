// A matrix product on scattered axes, with the columns in the vector lanes.
// It reads inputs in place where their strides allow, and else packs one cache block at a time.
#pragma once

#include "pack.hpp"
#include "tile.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

template <class T>
class Tiles {
public:
    explicit Tiles(const Job<T>& job)
        : job_(job), rows_(volume(job.rows)), columns_(volume(job.columns)), inner_(volume(job.inner)),
          outer_(volume(job.outer)), column_(fastest(job.columns)), depth_(fastest(job.inner)),
          inner_block_(even_block(inner_, max_inner)), linear_(job.columns.count <= 1) {
        const Size a_bytes = rows_ * outer_ * inner_ * Size{sizeof(T)};
        // Short contiguous lines that few columns use would take as long to pack as to multiply.
        const bool is_narrow = fastest(job.rows).a == 1 && depth_.a > 0 &&
                               depth_.a * Size{sizeof(T)} < 1024 && columns_ <= 8 * tile_width;
        a_in_place_ = job.inner.count <= 1 && job.outer.count <= 1 &&
                      (a_bytes <= level1_bytes || (outer_ == 1 && (depth_.a == 1 || is_narrow)));
        const Size reuse = divide_up(rows_, tile_rows) * outer_;
        const Size b_reach = inner_ * depth_.b * Size{sizeof(T)};
        const bool rows_collide = depth_.b * Size{sizeof(T)} % 1024 == 0; // in the cache's sets
        b_in_place_ =
            linear_ && column_.b == 1 && job.inner.count <= 1 &&
            ((reuse <= (rows_collide ? 4 : 32) && inner_ <= 32) || (b_reach > 0 && b_reach <= level1_bytes));

        // Samples stream through the first cache level. A matrix product keeps its block in the second.
        const Size column_bytes = (inner_block_ + (job.y != nullptr ? outer_ : 0)) * Size{sizeof(T)};
        const Size budget = rows_ <= 32 && column_bytes <= 512 ? level1_bytes : level2_bytes;
        column_block_ = smaller(larger(budget / (column_bytes * tile_width), 1) * tile_width, max_columns);
        across_ = !linear_ && job.columns.axes[1].b == 1 && column_.extent % lanes<T> == 0;
        if (const Size plane = across_ ? column_.extent * job.columns.axes[1].extent : 0;
            across_ && plane <= max_columns && plane * column_bytes <= 2 * level2_bytes) {
            column_block_ = larger(column_block_ / plane, 1) * plane;
        } else if (across_) {
            const Size lines =
                smaller(level2_bytes / column_bytes, max_columns) / (column_.extent * lanes<T>);
            column_block_ = lines > 0 ? lines * column_.extent * lanes<T> : column_block_;
        }
        const Size a_budget = columns_ <= column_block_ ? 4 * level1_bytes : level3_bytes;
        const Size row_tiles = a_budget / (outer_ * inner_block_ * tile_rows * Size{sizeof(T)});
        row_block_ = smaller(rows_, smaller(larger(row_tiles, 1) * tile_rows, max_rows));

        Scratch scratch{static_cast<char*>(job.scratch)};
        const Size width = smaller(column_block_, columns_) + tile_width;
        for (Size** table : {&a_rows_, &out_rows_}) {
            *table = scratch.take<Size>(row_block_);
        }
        for (Size** table : {&a_depths_, &b_depths_}) {
            *table = scratch.take<Size>(inner_block_);
        }
        for (Size** table : {&b_columns_, &out_columns_}) {
            *table = scratch.take<Size>(width);
        }
        outers_ = scratch.take<Size>(outer_);
        slots_ = scratch.take<Slot<T>>(width / lanes<T> + 1);
        packed_b_ = scratch.take<T>(inner_block_ * width);
        packed_y_ = scratch.take<T>(outer_ * width);
        packed_a_ = scratch.take<T>(0);
    }

    void run(T* out, const T* a, const T* b) {
        strip_.alpha = job_.alpha;
        strip_.outer = outer_;
        strip_.prefetches = rows_ * columns_ * Size{sizeof(T)} > level2_bytes;
        strip_.out_runs = column_.out == 1 && (linear_ || column_.extent >= lanes<T>);
        for (Size depth = 0; depth < inner_; depth += inner_block_) {
            strip_.inner = smaller(inner_block_, inner_ - depth);
            strip_.accumulate = job_.accumulate || depth > 0;
            Size prepared = -1;
            for (Size row = 0; row < rows_; row += row_block_) {
                const Size height = smaller(row_block_, rows_ - row);
                prepare_rows(a, row, height, depth);
                for (Size column = 0; column < columns_; column += strip_.columns) {
                    if (column != prepared) {
                        prepare_columns(out, b, column, depth);
                        prepared = column;
                    }
                    run_block(height);
                }
            }
        }
    }

private:
    static constexpr Size tile_width = tile_vectors * lanes<T>;
    static constexpr Size max_inner = 256;
    static constexpr Size max_rows = 2048;
    static constexpr Size max_columns = 3072;
    static constexpr Size level1_bytes = Size{16} << 10U;
    static constexpr Size level2_bytes = Size{192} << 10U;
    static constexpr Size level3_bytes = Size{2} << 20U;

    /// Tiles of one width.
    struct Run {
        Size tiles;
        Size vectors;
    };

    void prepare_rows(const T* a, Size row, Size height, Size depth) {
        fill_offsets(out_rows_, job_.rows, &Axis::out, row, height);
        fill_offsets(a_rows_, job_.rows, &Axis::a, row, height);
        if (a_in_place_) {
            a_ = a + depth * depth_.a;
            return;
        }
        const Size inner = strip_.inner;
        fill_offsets(a_depths_, job_.inner, &Axis::a, depth, inner);
        fill_offsets(outers_, job_.outer, &Axis::a, 0, outer_);
        T* __restrict to = packed_a_;
        for (Size first = 0, count = 0; first < height; first += count) {
            count = next_tile(height - first, tile_rows);
            const Size* rows = a_rows_ + first;
            for (Size j = 0; j < outer_; ++j) {
                if (count == tile_rows) {
                    pack_lines<tile_rows>(to, tile_rows, a + outers_[j], rows,
                                          {a_depths_, inner, depth_.a == 1 && depth_.extent >= lanes<T>});
                    to += tile_rows * inner;
                    continue;
                }
                for (Size k = 0; k < inner; ++k) {
                    for (Size m = 0; m < count; ++m) {
                        *to++ = a[outers_[j] + a_depths_[k] + rows[m]];
                    }
                }
            }
        }
    }

    void prepare_columns(T* out, const T* b, Size column, Size depth) {
        Size width = smaller(column_block_, columns_ - column);
        // A last, partial vector goes alone, so that the whole ones need no table.
        width -= linear_ && width > 4 * tile_width ? width % lanes<T> : 0;
        const bool whole = linear_ && width % lanes<T> == 0;
        const Size vectors = divide_up(width, lanes<T>);
        const Size left = vectors % tile_vectors;
        const bool two_pairs = left == 1 && vectors > tile_vectors;
        runs_[0] = {vectors / tile_vectors - (two_pairs ? 1 : 0), tile_vectors};
        runs_[1] = two_pairs ? Run{2, 2} : Run{left > 0 ? 1 : 0, left};

        strip_.columns = width;
        strip_.out = whole && column_.out == 1 ? out + column : out;
        strip_.out_columns = whole && column_.out == 1 ? nullptr : out_columns_;
        if (strip_.out_columns != nullptr) {
            fill_offsets(out_columns_, job_.columns, &Axis::out, column, width);
        }
        b_packed_ = !(whole && b_in_place_);
        b_ = b_packed_ ? packed_b_ : b + column + depth * depth_.b;
        if (b_packed_) {
            pack_b(b, column, depth);
        }
        if (job_.y != nullptr) {
            prepare_y(job_.y + column * column_.y, whole);
            const bool streams =
                column_.b == 1 && (inner_ + outer_) * depth_.b * Size{sizeof(T)} > streamed_bytes;
            strip_.b_ahead = streams ? b + column + width + depth * depth_.b : nullptr;
            strip_.b_ahead_inner = depth_.b;
        }
    }

    void pack_b(const T* b, Size column, Size depth) {
        const Depths depths{b_depths_, strip_.inner, depth_.b == 1 && depth_.extent >= lanes<T>};
        fill_offsets(b_depths_, job_.inner, &Axis::b, depth, depths.count);
        const Size width = strip_.columns;
        const Size tiles = linear_ && column_.b == 1 ? smaller(runs_[0].tiles, width / tile_width) : 0;
        for (Size k = 0; k < depths.count && tiles > 0; ++k) {
            const T* from = b + b_depths_[k] + column;
            T* line = packed_b_ + k * tile_width;
            for (Size tile = 0; tile < tiles; ++tile, from += tile_width, line += depths.count * tile_width) {
                unrolled<tile_vectors>(
                    EINTRAIN_EACH(v) { load(from + v * lanes<T>).store_aligned(line + v * lanes<T>); });
            }
        }
        const Size first = tiles * tile_width;
        fill_offsets(b_columns_, job_.columns, &Axis::b, column + first, width - first);
        // Lanes past the end are read, but never written. Clang 16 miscompiles a copy from lane to lane here.
        for (Size n = width - first; n % lanes<T> != 0; ++n) {
            b_columns_[n] = b_columns_[0];
        }
        Size count = 0;
        T* to = packed_b_ + first * depths.count;
        for (const Run& run : {Run{runs_[0].tiles - tiles, tile_vectors}, runs_[1]}) {
            for (Size tile = 0; tile < run.tiles; ++tile, to += run.vectors * lanes<T> * depths.count) {
                for (Size v = 0; v < run.vectors; ++v) {
                    slots_[count++] = {to + v * lanes<T>, run.vectors * lanes<T>};
                }
            }
        }
        pack_slots(b, count, depths);
    }

    /// Where b runs across the columns, vectors one first axis apart are read together.
    void pack_slots(const T* b, Size count, Depths depths) {
        const Size apart = column_.extent / lanes<T>;
        for (Size v = 0; v < count; ++v) {
            if (slots_[v].to == nullptr) {
                continue;
            }
            const Size* offsets = b_columns_ + v * lanes<T>;
            Size run = 1;
            while (across_ && v + run * apart < count && offsets[run * column_.extent] == offsets[0] + run) {
                ++run;
            }
            run -= run % lanes<T>;
            if (run == 0) {
                pack_lines<lanes<T>>(slots_[v].to, slots_[v].pitch, b, offsets, depths);
                continue;
            }
            pack_across(slots_ + v, apart, run, b, offsets, depths);
            for (Size done = 0; done < run; ++done) {
                slots_[v + done * apart].to = nullptr;
            }
        }
    }

    /// A job with y has one column axis.
    void prepare_y(const T* y, bool whole) {
        if (whole && column_.y == 1 && job_.outer.count <= 1) {
            strip_.y = y;
            strip_.y_outer = fastest(job_.outer).y;
            return;
        }
        strip_.y = packed_y_;
        strip_.y_outer = divide_up(strip_.columns, lanes<T>) * lanes<T>;
        fill_offsets(outers_, job_.outer, &Axis::y, 0, outer_);
        for (Size j = 0; j < outer_; ++j) {
            copy_row(packed_y_ + j * strip_.y_outer, y + outers_[j], column_.y, strip_.columns);
        }
    }

    void run_block(Size height) {
        static constexpr Size consecutive[] = {0, 1, 2, 3, 4, 5, 6, 7};
        for (Size first = 0, count = 0; first < height; first += count) {
            count = next_tile(height - first, tile_rows);
            strip_.a = a_in_place_ ? a_ : packed_a_ + first * outer_ * strip_.inner;
            strip_.a_rows = a_in_place_ ? a_rows_ + first : consecutive;
            strip_.a_inner = a_in_place_ ? depth_.a : count;
            strip_.a_outer = a_in_place_ ? fastest(job_.outer).a : count * strip_.inner;
            strip_.out_rows = out_rows_ + first;
            const T* b = b_;
            Size column = 0;
            for (const Run& run : runs_) {
                if (run.tiles > 0) {
                    const Size width = run.vectors * lanes<T>;
                    strip_.b_inner = b_packed_ ? width : depth_.b;
                    strip_.b_tile = b_packed_ ? width * strip_.inner : width;
                    strip_kernel<T>(count, run.vectors, job_.y != nullptr)(strip_, b, column, run.tiles);
                    b += run.tiles * strip_.b_tile;
                    column += run.tiles * width;
                }
            }
        }
    }

    const Job<T>& job_;
    Size rows_;
    Size columns_;
    Size inner_;
    Size outer_;
    Axis column_;
    Axis depth_;
    Size inner_block_;
    Size column_block_ = 0;
    Size row_block_ = 0;
    bool linear_;
    bool across_ = false; ///< whether b is contiguous along the second column axis
    bool a_in_place_ = false;
    bool b_in_place_ = false;
    bool b_packed_ = false;

    Size* a_rows_ = nullptr;
    Size* out_rows_ = nullptr;
    Size* a_depths_ = nullptr;
    Size* b_depths_ = nullptr;
    Size* b_columns_ = nullptr;
    Size* out_columns_ = nullptr;
    Size* outers_ = nullptr;
    Slot<T>* slots_ = nullptr;
    T* packed_a_ = nullptr;
    T* packed_b_ = nullptr;
    T* packed_y_ = nullptr;

    const T* a_ = nullptr;
    const T* b_ = nullptr;
    Run runs_[2]{};
    Strip<T> strip_{};
};

template <class T>
void run_tiles(const Job<T>& job) {
    Tiles<T> tiles(job);
    for_each_position(job.batch, 0, 0, 0,
                      [&](Size out, Size a, Size b) { tiles.run(job.out + out, job.a + a, job.b + b); });
}

} // namespace
} // namespace eintrain::detail
