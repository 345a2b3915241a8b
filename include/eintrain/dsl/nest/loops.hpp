// The loops of a compiled nest: register tiles on constant strides.
//
// They are written on the compiler's own vector type, since xsimd's headers would take longer to compile than
// a user's formulas. Vectors pass by reference, so that these functions suit a caller with wider registers.
#pragma once

#include <eintrain/dsl/nest/cases.hpp>

#include <algorithm>
#include <utility>

namespace eintrain::detail {

/// `Width` entries in one register. Left to itself, a compiler often vectorises the wrong loop.
template <class T, Size Width>
struct Lanes {
    // NOLINTBEGIN(modernize-use-using): GCC drops these attributes from an alias
    typedef T Type __attribute__((vector_size(Width * sizeof(T))));
    typedef T Unaligned __attribute__((vector_size(Width * sizeof(T)), aligned(sizeof(T))));
    // NOLINTEND(modernize-use-using)

    template <Size Stride, class From>
    [[gnu::always_inline]] static void read(Type& lanes, const From* from) {
        if constexpr (Stride == 1 && std::is_same_v<From, T>) {
            lanes = *reinterpret_cast<const Unaligned*>(from);
        } else {
            gather<Stride>(lanes, from, std::make_integer_sequence<Size, Width>{});
        }
    }

    template <Size Stride, class To>
    [[gnu::always_inline]] static void write(To* to, const Type& lanes) {
        if constexpr (Stride == 1 && std::is_same_v<To, T>) {
            *reinterpret_cast<Unaligned*>(to) = lanes;
        } else {
#pragma GCC unroll 16
            for (Size lane = 0; lane < Width; ++lane) {
                to[lane * Stride] = static_cast<To>(lanes[lane]);
            }
        }
    }

    /// Keeps GCC from loading a vector again for each of its uses, though it may straddle two cache lines.
    [[gnu::always_inline]] static void keep_in_register([[maybe_unused]] Type& lanes) {
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)
        if constexpr (sizeof(Type) >= 32) {
            asm("" : "+v"(lanes));
        }
#endif
    }

    /// Gives the first `count` lanes the values that `other` has there.
    [[gnu::always_inline]] static void replace_first(Size count, Type& lanes, const Type& other) {
        using Word = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
        using Bits = typename Lanes<Word, Width>::Type;
        static constexpr Word masks[32] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
        Bits first;
        Lanes<Word, Width>::template read<1>(first, masks + 16 - std::clamp<Size>(count, 0, Width));
        lanes = reinterpret_cast<Type>((reinterpret_cast<Bits>(other) & first) |
                                       (reinterpret_cast<Bits>(lanes) & ~first));
    }

    /// Writes the sums of `Count` vectors. The rest of a vector at `to` is overwritten too.
    template <Size Count>
    [[gnu::always_inline]] static void sum_each(T* to, const T* from) {
        Type sums;
        read_sums<Count, Width>(sums, from);
        write<1>(to, sums);
    }

private:
    template <Size Count, Size Span>
    [[gnu::always_inline]] static void read_sums(Type& sums, const T* from) {
        if constexpr (Span == 1) {
            read<1>(sums, from);
        } else {
            constexpr Size half = Span / 2;
            read_sums<(Count < half ? Count : half), half>(sums, from);
            Type upper = sums;
            if constexpr (Count > half) {
                read_sums<Count - half, half>(upper, from + half * Width);
            }
            add_neighbours(sums, upper, std::make_integer_sequence<int, Width>{});
        }
    }

    template <Size Stride, class From, Size... L>
    [[gnu::always_inline]] static void gather(Type& lanes, const From* from,
                                              std::integer_sequence<Size, L...> /*all*/) {
        lanes = Type{static_cast<T>(from[L * Stride])...};
    }

    template <int... L>
    [[gnu::always_inline]] static void add_neighbours(Type& lower, const Type& upper,
                                                      std::integer_sequence<int, L...> /*all*/) {
        lower = __builtin_shufflevector(lower, upper, (2 * L)...) +
                __builtin_shufflevector(lower, upper, (2 * L + 1)...);
    }
};

/// The entries of the widest register that `count` entries fill.
constexpr Size widest_for(Size count, Size lanes) {
    return count < lanes ? static_cast<Size>(std::bit_floor(static_cast<std::size_t>(count))) : lanes;
}

/// One product as loops. Strides are of the result and of the inputs.
struct StaticLoops {
    struct Loop {
        Size extent = 1; ///< `dynamic` for a short index
        Size out = 0;
        Size a = 0;
        Size b = 0;
        Size y = 0;
    };

    int kept = 0;  ///< loops [0, kept) run over the result
    int count = 0; ///< loops [kept, count) are summed
    Loop loops[max_static_indices + 1]{};
    Loop row{}; ///< runs over the result too, in the lanes of the registers
    Size lanes = 1;
    Size accumulators = 1; ///< how many registers a tile may take
    bool accumulate = false;
    bool scaled = false;
    bool divides = false;
};

/// The part of a result that stays in registers while it is summed.
struct StaticTile {
    static constexpr Size max_size = 64;

    Size width = 1;
    Size size = 0;
    StaticLoops::Loop offsets[max_size]{};

    /// This tile, `count` times along a loop.
    constexpr StaticTile along(const StaticLoops::Loop& loop, Size count) const {
        StaticTile tile{width};
        for (Size step = 0; step < count; ++step) {
            for (const auto& at : std::span(offsets, size)) {
                tile.offsets[tile.size++] = {1, at.out + step * loop.out, at.a + step * loop.a,
                                             at.b + step * loop.b, at.y + step * loop.y};
            }
        }
        return tile;
    }
};

/// The run-time part of a product. `extents` is by loop, and read for short indices only.
template <class T>
struct StaticOperands {
    T* out;
    const T* a;
    const T* b;
    const T* y;
    T scale;
    const Size* extents;

    [[gnu::always_inline]] StaticOperands moved(const StaticLoops::Loop& loop, Size steps) const {
        return {out + steps * loop.out,
                a + steps * loop.a,
                b + steps * loop.b,
                y + steps * loop.y,
                scale,
                extents};
    }
};

template <StaticLoops S, class T>
class StaticProduct {
public:
    /// The last `Rest` entries of the row, in the widest registers that they fill.
    template <Size Rest = S.row.extent>
    [[gnu::always_inline]] static void run(const StaticOperands<T>& at) {
        constexpr Size width = widest_for(Rest, S.lanes);
        constexpr Size most = S.kept > 0 ? S.accumulators / 4 : S.accumulators / 2; // the rest for other rows
        constexpr Size vectors = Rest / width < most ? Rest / width : most;
        constexpr Size done = Rest / (vectors * width) * (vectors * width);
        for (Size first = 0; first < done; first += vectors * width) {
            keep<width, vectors, 0>(at.moved(S.row, first));
        }
        if constexpr (done < Rest) {
            run<Rest - done>(at.moved(S.row, done));
        }
    }

private:
    /// Up to this many multiply-adds are written out, so that their inputs need not pass through memory.
    static constexpr Size max_unrolled = 96;

    /// The positions of loops [first, end), or more than any limit here if one of them is short.
    static constexpr Size positions(int first, int end) {
        Size count = 1;
        for (int depth = first; depth < end; ++depth) {
            count *= S.loops[depth].extent == dynamic ? 2 * max_unrolled : S.loops[depth].extent;
        }
        return count;
    }

    /// `count` positions of loop `depth`, and all of the kept loops after it.
    static constexpr StaticTile tile_of(Size width, Size vectors, int depth, Size count) {
        StaticTile tile = StaticTile{width, 1}.along(
            {1, width * S.row.out, width * S.row.a, width * S.row.b, width * S.row.y}, vectors);
        for (int inner = S.kept - 1; inner >= depth; --inner) {
            tile = tile.along(S.loops[inner], inner == depth ? count : S.loops[inner].extent);
        }
        return tile;
    }

    template <Size Width, Size Vectors, int Depth, Size Count>
    static constexpr StaticTile tile = tile_of(Width, Vectors, Depth, Count);

    template <Size Width, Size Vectors, int Depth>
    [[gnu::always_inline]] static void keep(const StaticOperands<T>& at) {
        constexpr StaticLoops::Loop loop = S.loops[Depth];
        constexpr Size fitting = S.accumulators / (Vectors * positions(Depth + 1, S.kept));
        if constexpr (Depth == S.kept) {
            run_tile<tile<Width, Vectors, Depth, 1>>(at);
        } else if constexpr (fitting == 0 || loop.extent == dynamic) {
            for (Size k = 0, end = loop.extent == dynamic ? at.extents[Depth] : loop.extent; k < end; ++k) {
                keep<Width, Vectors, Depth + 1>(at.moved(loop, k));
            }
        } else {
            constexpr Size tiles = (loop.extent + fitting - 1) / fitting;
            constexpr Size count = (loop.extent + tiles - 1) / tiles;
            constexpr Size whole = loop.extent / count * count;
#pragma GCC unroll 1
            for (Size k = 0; k < whole; k += count) {
                run_tile<tile<Width, Vectors, Depth, count>>(at.moved(loop, k));
            }
            if constexpr (whole < loop.extent) {
                run_tile<tile<Width, Vectors, Depth, loop.extent - whole>>(at.moved(loop, whole));
            }
        }
    }

    template <const StaticTile& Tile>
    [[gnu::always_inline]] static void run_tile(const StaticOperands<T>& at) {
        using L = Lanes<T, Tile.width>;
        typename L::Type sums[Tile.size];
#pragma GCC unroll 64
        for (Size k = 0; k < Tile.size; ++k) {
            sums[k] = -typename L::Type{}; // −0 + x is x, so the compiler drops the first addition
            if constexpr (S.accumulate && !S.scaled) {
                L::template read<S.row.out>(sums[k], at.out + Tile.offsets[k].out);
            }
        }
        sum<Tile, S.kept>(sums, at);
#pragma GCC unroll 64
        for (Size k = 0; k < Tile.size; ++k) {
            if constexpr (S.scaled) {
                typename L::Type old = -typename L::Type{};
                if constexpr (S.accumulate) {
                    L::template read<S.row.out>(old, at.out + Tile.offsets[k].out);
                }
                sums[k] = old + at.scale * sums[k];
            }
            L::template write<S.row.out>(at.out + Tile.offsets[k].out, sums[k]);
        }
    }

    template <const StaticTile& Tile, int Depth, class Vector>
    [[gnu::always_inline]] static void sum(Vector* sums, const StaticOperands<T>& at) {
        constexpr StaticLoops::Loop loop = S.loops[Depth];
        if constexpr (Depth == S.count) {
#pragma GCC unroll 64
            for (Size k = 0; k < Tile.size; ++k) {
                Vector a;
                Vector b;
                Lanes<T, Tile.width>::template read<S.row.a>(a, at.a + Tile.offsets[k].a);
                Lanes<T, Tile.width>::template read<S.row.b>(b, at.b + Tile.offsets[k].b);
                if constexpr (S.row.y != 0) {
                    Vector y;
                    Lanes<T, Tile.width>::template read<S.row.y>(y, at.y + Tile.offsets[k].y);
                    a *= y;
                }
                sums[k] = S.divides ? a / b : sums[k] + a * b;
            }
        } else if constexpr (Tile.size * positions(Depth, S.count) <= max_unrolled) {
#pragma GCC unroll 96
            for (Size k = 0; k < loop.extent; ++k) {
                sum<Tile, Depth + 1>(sums, at.moved(loop, k));
            }
        } else {
            const Size end = loop.extent == dynamic ? at.extents[Depth] : loop.extent;
#pragma GCC unroll 1
            for (Size k = 0; k < end; ++k) {
                sum<Tile, Depth + 1>(sums, at.moved(loop, k));
            }
        }
    }
};

} // namespace eintrain::detail
