// The operands of a compiled nest: which calls suit it, and the copies between operands and temporaries.
#pragma once

#include <eintrain/dsl/bind.hpp>
#include <eintrain/dsl/nest/rules.hpp>

namespace eintrain::detail {
inline namespace EINTRAIN_NESTS {

/// One case of a formula; see `static_case`.
template <auto F, int Number, bool WithTwins>
class NestFrame {
public:
    using T = RealType<F.summary.precision>;
    static constexpr Formula formula = F.view();
    static constexpr StaticCase sizes = static_case(formula, Number, WithTwins);
    static constexpr bool in_lanes = sizes.long_indices != 0;
    static constexpr Size lanes = (in_lanes ? lane_bytes : row_bytes) / sizeof(T);
    static constexpr Size block = lanes * vectors_in_block(formula, sizes);
    static constexpr auto plan = [] {
        using Scheduler = StaticScheduler<sizes.indices, std::size(F.nodes)>;
        if constexpr (sizes.possible) {
            return Scheduler(formula, sizes, lanes, block).schedule;
        } else {
            return StaticSchedule<0, 1>{.fits_nest = false};
        }
    }();

    /// Whether the call is of this case, and the kernels would be no faster.
    [[gnu::always_inline]] static bool suits(const Call& call) {
        constexpr double work = work_of(plan, sizes) / lanes;
        bool fits = true;
#pragma GCC unroll 12
        for (int index = 0; index < F.summary.indices; ++index) {
            const Size extent = call.extents[index];
            if (contains(sizes.long_indices, index)) {
                fits = fits && extent >= block &&
                       (sizes.short_indices == 0 || extent <= max_long_beside_short) &&
                       is_contiguous(call, index) && suits_machine(work * static_cast<double>(extent));
            } else if (contains(sizes.short_indices, index)) {
                fits = fits && extent > 0 && extent <= max_short_extent;
            } else if (F.summary.unrolled != 0 || WithTwins) {
                fits = fits && extent == sizes.extents[index];
            }
        }
#pragma GCC unroll 4
        for (int k = 0; k < sizes.twin_count; ++k) {
            fits = fits && are_one_tensor(call, sizes.twins[k]);
        }
        // Any other target is written after the last read.
        constexpr bool writes_early = (formula.kept() & sizes.long_indices) != 0;
        return fits &&
               (!writes_early || !NestFrame(call).reaches_target(nodes) || overlaps_only_in_place(call));
    }

protected:
    [[gnu::always_inline]] explicit NestFrame(const Call& call) : functions_(call.functions) {
#pragma GCC unroll 12
        for (int index = 0; index < F.summary.indices; ++index) {
            extents_[index] = sizes.extents[index] == dynamic ? call.extents[index] : sizes.extents[index];
        }
#pragma GCC unroll 4
        for (int k = 0; k < sizes.twin_count; ++k) {
            extents_[sizes.twins[k].pairs] = unordered_pairs(extents_[sizes.twins[k].rows[0]]);
        }
        [&]<int... Ids>(std::integer_sequence<int, Ids...>) __attribute__((always_inline)) {
            (bind<Ids>(call), ...);
        }
        (nodes);
    }

    [[gnu::always_inline]] T* at(int place, int part = 0) const {
        return static_cast<T*>(places_[place]) + part * plan.entries[place];
    }

    /// Copies between operand `Id` and a temporary, over the indices `Rest`. The offsets are of those two.
    template <int S, int Id, IndexSet Rest, bool Masked = false>
    [[gnu::always_inline]] void copy(Size offset, Size own) {
        constexpr auto box = Id == Formula::target ? plan.steps[S].a : plan.steps[S].out;
        constexpr bool along_row = box.fastest >= 0 && (Id != Formula::target || !WithTwins) &&
                                   contains(Rest, box.fastest) &&
                                   (plan.steps[S].lane >= 0 || fixed<Id>.of[box.fastest] != 0);
        constexpr IndexSet outer = along_row ? Rest ^ only(box.fastest) : Rest;
        const Size* strides = strides_[F.nodes[Id].argument];
        if constexpr (outer != 0) {
            constexpr int index = first_of(outer);
            const auto copy_at = [&](Size k) __attribute__((always_inline)) {
                positions_[index] = k;
                copy<S, Id, Rest ^ only(index), Masked>(offset + k * strides[index],
                                                        own + k * box.strides[index]);
            };
            if constexpr (constexpr double most_unrolled = 48;
                          (outer & sizes.short_indices) == 0 && plan.volume(outer) <= most_unrolled) {
#pragma GCC unroll 48
                for (Size k = 0; k < sizes.extents[index]; ++k) {
                    copy_at(k);
                }
            } else {
                for (Size k = 0; k < extents_[index]; ++k) {
                    copy_at(k);
                }
            }
        } else if constexpr (along_row) {
            constexpr Size stride = fixed<Id>.of[box.fastest] == 0 ? 1 : fixed<Id>.of[box.fastest];
            copy_row<Id, box.place, plan.extents[box.fastest], stride, Masked>(
                offset + (plan.steps[S].lane >= 0 ? first_ * stride : 0), own);
        } else {
            constexpr int pairs = Id == Formula::target ? sizes.twin_count : 0;
#pragma GCC unroll 4
            for (int k = 0; k < pairs; ++k) {
                const Size first = positions_[sizes.twins[k].rows[0]];
                const Size second = positions_[sizes.twins[k].rows[1]];
                own += (first < second ? unordered_pairs(second) + first : unordered_pairs(first) + second) *
                       box.strides[sizes.twins[k].pairs];
            }
            copy_row<Id, box.place, 1, 1, false>(offset, own);
        }
    }

    const BoundFunction* functions_;
    void* places_[plan.places + 1]{};
    T numbers_[F.summary.operands]{};
    Size strides_[F.summary.operands][F.summary.indices + 1]{};
    Size extents_[sizes.indices + 1]{};
    Size positions_[sizes.indices + 1]{};
    Size first_ = 0;   ///< of the present block, along the long index
    Size overlap_ = 0; ///< how many of its first positions belong to the block before it

private:
    static constexpr std::make_integer_sequence<int, std::size(F.nodes)> nodes{};

    [[gnu::always_inline]] static Size stride_in(const Call& call, int id, int index) {
        return stride_along(formula, F.nodes[id], index, call.layouts, call.extents);
    }

    /// Whether each tensor whose type leaves its stride along the index open has stride 1.
    [[gnu::always_inline]] static bool is_contiguous(const Call& call, int index) {
        return [&]<int... Ids>(std::integer_sequence<int, Ids...>) __attribute__((always_inline)) {
            return ((F.nodes[Ids].kind != NodeKind::tensor || !contains(F.nodes[Ids].free, index) ||
                     fixed<Ids>.of[index] != 0 || stride_in(call, Ids, index) == 1) &&
                    ...);
        }
        (nodes);
    }

    [[gnu::always_inline]] static bool are_one_tensor(const Call& call, const Twins& twins) {
        const Node& first = F.nodes[twins.nodes[0]];
        const Node& second = F.nodes[twins.nodes[1]];
        const auto alike = [&](int one, int other) __attribute__((always_inline)) {
            return call.extents[one] == call.extents[other] &&
                   stride_in(call, twins.nodes[0], one) == stride_in(call, twins.nodes[1], other);
        };
        const int lane = first_of(first.free & second.free);
        return call.data[first.argument] == call.data[second.argument] &&
               first.scalar.precision == second.scalar.precision && alike(twins.rows[0], twins.rows[1]) &&
               alike(lane, lane);
    }

    struct Strides {
        Size of[F.summary.indices + 1]{};
    };

    /// The strides that an operand's type fixes, and 0 for the others.
    template <int Id>
    static constexpr Strides fixed = [] {
        Strides strides;
        for (const int index : Members{F.nodes[Id].is_leaf() ? F.nodes[Id].free : 0}) {
            strides.of[index] = static_stride(formula, F.nodes[Id], index, sizes.extents);
        }
        return strides;
    }();

    /// Copies what the loops need of an operand, so that no store can change it.
    template <int Id>
    [[gnu::always_inline]] void bind(const Call& call) {
        constexpr Node node = F.nodes[Id];
        if constexpr (node.kind == NodeKind::tensor || node.kind == NodeKind::number) {
            places_[node.argument] = call.data[node.argument];
            numbers_[node.argument] = node.kind == NodeKind::number ? *at(node.argument) : 1;
#pragma GCC unroll 12
            for (int index = 0; index < F.summary.indices; ++index) {
                const Size known = contains(sizes.long_indices & node.free, index) && fixed<Id>.of[index] == 0
                                       ? 1
                                       : fixed<Id>.of[index];
                strides_[node.argument][index] =
                    known != 0 ? known : stride_along(formula, node, index, call.layouts, extents_);
            }
        }
    }

    /// As `reach_of`, on extents and strides that are mostly constants.
    template <int Id>
    [[gnu::always_inline]] Reach reach() const {
        constexpr Node node = F.nodes[Id];
        Reach reach = Reach::at(places_[node.argument], node.scalar);
#pragma GCC unroll 12
        for (int index = 0; index < F.summary.indices; ++index) {
            reach.extend((extents_[index] - 1) * strides_[node.argument][index] * node.scalar.bytes());
        }
        return reach;
    }

    template <int... Ids>
    [[gnu::always_inline]] bool
    reaches_target(std::integer_sequence<int, Formula::target, Ids...> /*ids*/) const {
        const Reach target = reach<Formula::target>();
        return ((F.nodes[Ids].kind == NodeKind::tensor && target.meets(reach<Ids>())) || ...);
    }

    template <int Id, int Place, Size Count, Size Stride, bool Masked>
    [[gnu::always_inline]] void copy_row(Size offset, Size own) {
        constexpr Node node = F.nodes[Id];
        constexpr Size width = widest_for(Count, lanes);
        constexpr Size parts = node.scalar.complex ? 2 : 1;
        using L = Lanes<T, width>;
        using Entry = RealType<node.kind == NodeKind::tensor ? node.scalar.precision : F.summary.precision>;
#pragma GCC unroll 4
        for (Size k = 0; k < Count / width * parts; ++k) {
            const Size part = k % parts;
            Entry* entries = static_cast<Entry*>(places_[node.argument]) +
                             (offset + k / parts * width * Stride) * parts + part;
            T* const temporary = at(Place, plan.complex[Place] ? part : 0) + own + k / parts * width;
            typename L::Type value{};
            if constexpr (Id != Formula::target) {
                L::template read<Stride * parts>(value, entries);
                L::keep_in_register(value);
                L::template write<1>(temporary, value);
            } else {
                if (part <= int{plan.complex[Place]}) {
                    L::template read<1>(value, temporary);
                }
                assign_lanes<width, Stride * parts, Masked>(entries, value);
            }
        }
        if constexpr (constexpr Size done = Count / width * width; done < Count) {
            copy_row<Id, Place, Count - done, Stride, Masked>(offset + done * Stride, own + done);
        }
    }

    /// In the target's own precision, so that `+=` rounds only what it adds.
    template <Size Width, Size Stride, bool Masked, class Entry>
    [[gnu::always_inline]] void assign_lanes(Entry* entries,
                                             const typename Lanes<T, Width>::Type& value) const {
        using L = Lanes<Entry, Width>;
        auto result = __builtin_convertvector(value, typename L::Type);
        if constexpr (Masked || F.summary.assignment != Assignment::assign) {
            typename L::Type old;
            L::template read<Stride>(old, entries);
            result = F.summary.assignment == Assignment::assign
                         ? result
                         : (F.summary.assignment == Assignment::add ? old + result : old - result);
            if constexpr (Masked) {
                L::replace_first(overlap_, result, old);
            }
        }
        L::template write<Stride>(entries, result);
    }
};

} // namespace EINTRAIN_NESTS
} // namespace eintrain::detail
