// Runs a static schedule as loops of constant length.
#pragma once

#include <eintrain/dsl/bind.hpp>
#include <eintrain/dsl/static_schedule.hpp>

namespace eintrain::detail {

/// `Width` entries in one register. Left to itself, a compiler often vectorises the wrong loop.
template <class T, Size Width>
struct Lanes {
    typedef T Type __attribute__((vector_size(Width * sizeof(T)))); // NOLINT(modernize-use-using)

    template <Size Stride>
    [[gnu::always_inline]] static Type read(const T* from) {
        Type lanes;
        if constexpr (Stride == 1) {
            __builtin_memcpy(&lanes, from, sizeof lanes);
        } else {
            lanes = [from]<Size... L>(std::integer_sequence<Size, L...>) {
                return Type{from[L * Stride]...};
            }(std::make_integer_sequence<Size, Width>{});
        }
        return lanes;
    }

    template <Size Stride>
    [[gnu::always_inline]] static void write(T* to, Type lanes) {
        if constexpr (Stride == 1) {
            __builtin_memcpy(to, &lanes, sizeof lanes);
        } else {
#pragma GCC unroll 8
            for (Size lane = 0; lane < Width; ++lane) {
                to[lane * Stride] = lanes[lane];
            }
        }
    }
};

#if defined(__AVX__)
inline constexpr std::size_t static_vector_bytes = 32;
#else
inline constexpr std::size_t static_vector_bytes = 16;
#endif

template <StaticStep S, int Depth, class L, std::size_t Count, class T>
[[gnu::always_inline]] inline void sum_row(typename L::Type (&row)[Count], const T* left, const T* right) {
    if constexpr (Depth == S.count) {
        constexpr Size width = sizeof(row[0]) / sizeof(T);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < Count; ++k, left += width * S.row.left, right += width * S.row.right) {
            row[k] += L::template read<S.row.left>(left) * L::template read<S.row.right>(right);
        }
    } else {
        constexpr StaticStep::Loop loop = S.loops[Depth];
#pragma GCC unroll 4
        for (Size k = 0; k < loop.extent; ++k) {
            sum_row<S, Depth + 1, L>(row, left + k * loop.left, right + k * loop.right);
        }
    }
}

/// The last `Rest` entries of a row, in the widest registers that they fill.
template <StaticStep S, bool Accumulate, Size Rest, class T>
[[gnu::always_inline]] inline void run_static_row(T* out, const T* left, const T* right, T factor) {
    constexpr std::size_t widest = static_vector_bytes / sizeof(T);
    constexpr Size width = Rest < Size{widest} ? std::bit_floor(std::size_t{Rest}) : widest;
    constexpr Size count = Rest / width < 8 ? Rest / width : 8;
    using L = Lanes<T, width>;
    typename L::Type row[count]{};
    sum_row<S, S.kept, L>(row, left, right);
#pragma GCC unroll 8
    for (Size k = 0; k < count; ++k, out += width * S.row.out) {
        L::template write<S.row.out>(out, Accumulate ? L::template read<S.row.out>(out) + factor * row[k]
                                                     : factor * row[k]);
    }
    if constexpr (constexpr Size done = count * width; done < Rest) {
        run_static_row<S, Accumulate, Rest - done>(out, left + done * S.row.left, right + done * S.row.right,
                                                   factor);
    }
}

template <StaticStep S, bool Accumulate, int Depth, class T>
[[gnu::always_inline]] inline void run_static_step(T* __restrict out, const T* left, const T* right,
                                                   T factor) {
    if constexpr (Depth == S.kept) {
        run_static_row<S, Accumulate, S.row.extent>(out, left, right, factor);
    } else {
        constexpr StaticStep::Loop loop = S.loops[Depth];
        for (Size k = 0; k < loop.extent; ++k) {
            run_static_step<S, Accumulate, Depth + 1>(out + k * loop.out, left + k * loop.left,
                                                      right + k * loop.right, factor);
        }
    }
}

template <auto F>
class StaticNest {
public:
    static constexpr StaticPlan plan = StaticScheduler(F.view()).plan;

    /// Whether the target is clear of the operands.
    [[gnu::always_inline]] static bool suits(const Call& call) {
        const Reach target = reach_of(F.nodes[Formula::target], call.data[0], call.layouts);
        bool clear = true;
#pragma GCC unroll 16
        for (const Node& node : std::span(F.nodes).subspan(first_factor)) {
            clear = clear && (node.kind != NodeKind::tensor ||
                              !target.meets(reach_of(node, call.data[node.argument], call.layouts)));
        }
        return clear;
    }

    [[gnu::always_inline]] static void run(const Call& call) {
        T factor =
            F.nodes[first_factor - 1].negated == (F.summary.assignment == Assignment::subtract) ? 1 : -1;
#pragma GCC unroll 16
        for (const Node& node : std::span(F.nodes).subspan(first_factor)) {
            factor *= node.kind == NodeKind::number ? *static_cast<const T*>(call.data[node.argument]) : 1;
        }
        run_steps(call.data, factor, std::make_integer_sequence<int, plan.tensors - 1>{});
    }

private:
    using T = RealType<F.summary.precision>;
    static constexpr std::size_t first_factor = 3;

    template <int Input>
    [[gnu::always_inline]] static const T* input(void* const* data, const T* temporaries) {
        if constexpr (Input < plan.tensors) {
            return static_cast<const T*>(data[plan.operands[Input]]);
        } else {
            return temporaries + plan.offsets[Input - plan.tensors];
        }
    }

    template <int... Steps>
    [[gnu::always_inline]] static void run_steps(void* const* data, T factor,
                                                 std::integer_sequence<int, Steps...> /*steps*/) {
        constexpr int last = plan.tensors - 2;
        alignas(64) T temporaries[plan.offsets[last] + 1];
        (run_static_step < plan.steps[Steps], Steps == last && F.summary.assignment != Assignment::assign,
         0 > (Steps == last ? static_cast<T*>(data[0]) : temporaries + plan.offsets[Steps],
              input<plan.steps[Steps].left>(data, temporaries),
              input<plan.steps[Steps].right>(data, temporaries), Steps == last ? factor : T{1}),
         ...);
    }
};

} // namespace eintrain::detail
