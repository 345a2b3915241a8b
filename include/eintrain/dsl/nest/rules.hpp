// Which registers a compiled nest uses, how its loops are ordered, and where the kernels are faster.
#pragma once

#include <eintrain/dsl/nest/loops.hpp>
#include <eintrain/dsl/nest/schedule.hpp>
#include <eintrain/dsl/settings.hpp>

// The bytes of a register along a static row, and along a long index. A file for any x86-64 gets AVX2 for the
// long one, or it would lose to the kernels; a machine without AVX2 then runs those. Each width has a
// namespace of its own, so that the linker cannot mix the nests of files with different flags.
#if defined(__AVX512F__)
#define EINTRAIN_NESTS wide_nests
#define EINTRAIN_ROW_BYTES 64
#elif defined(__AVX__)
#define EINTRAIN_NESTS middle_nests
#define EINTRAIN_ROW_BYTES 32
#else
#define EINTRAIN_NESTS narrow_nests
#define EINTRAIN_ROW_BYTES 16
#endif

namespace eintrain::detail {
inline namespace EINTRAIN_NESTS {

inline constexpr Size row_bytes = EINTRAIN_ROW_BYTES;

#if defined(__x86_64__) && !defined(__AVX__)
#define EINTRAIN_LANE_UNITS gnu::noinline, gnu::target("avx2,fma")
inline constexpr Size lane_bytes = 32;
#else
#define EINTRAIN_LANE_UNITS gnu::noinline
inline constexpr Size lane_bytes = row_bytes;
#endif

/// Whether the machine can run a nest along a long index, and its kernels would not be faster by wider
/// vectors. Calling them costs as much as a thousand vector operations, and `work` counts those of the nest.
[[gnu::always_inline]] inline bool suits_machine([[maybe_unused]] double work) {
#if defined(__x86_64__) && !defined(__AVX512F__)
    constexpr double work_of_call = 1000;
    const InstructionSet set = instruction_set();
    return set == InstructionSet::avx2 || (set == InstructionSet::avx512 && work <= 2 * work_of_call);
#else
    return true;
#endif
}

/// Three quarters of the vector registers. The others hold a tile's inputs.
#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr Size static_accumulators = 24;
#else
inline constexpr Size static_accumulators = 12;
#endif

/// So many sums over a long index are left to the compiler, which keeps most of them in registers throughout.
inline constexpr Size max_held_sums = 8 * static_accumulators / 3;

/// Sums over a long index that do not fit the registers are read and written for each block. Longer blocks
/// spare most of that, but a call needs one whole block.
constexpr Size vectors_in_block(const Formula& formula, const StaticCase& sizes) {
    double sums = (formula.kept() & sizes.long_indices) == 0 ? 1 : 0;
    for (const int index : Members{formula.kept()}) {
        sums *=
            static_cast<double>(sizes.extents[index] == dynamic ? max_short_extent : sizes.extents[index]);
    }
    return sums > 0 && sizes.short_indices != 0 ? 4 : (sums > max_held_sums ? 2 : 1);
}

/// The multiply-adds of a schedule, for one position of a long index. A short index counts as half full.
template <class Schedule>
constexpr double work_of(const Schedule& schedule, const StaticCase& sizes) {
    double work = 0;
    for (const auto& step : std::span(schedule.steps, schedule.count)) {
        const int products = step.work == StaticWork::multiply ? step.real_products() : 0;
        work += products * schedule.volume(step.indices() & ~sizes.long_indices) /
                ((step.indices() & sizes.short_indices) != 0 ? 2 : 1);
    }
    return work;
}

template <class Schedule>
constexpr bool beats_kernels(const Schedule& schedule, const StaticCase& sizes, Size entry_bytes) {
    // Above this many multiply-adds, the library's tiles win.
    constexpr double max_work = 4608;
    constexpr double max_stack_bytes = 96 << 10U;
    double bytes = 0;
    for (int place = 0; place < schedule.places; ++place) {
        bytes +=
            static_cast<double>(schedule.entries[place] * entry_bytes * (schedule.complex[place] ? 2 : 1));
    }
    return schedule.fits_nest && work_of(schedule, sizes) <= max_work && bytes <= max_stack_bytes;
}

/// A nest with a loop of run-time length saves only the call. Beyond this, the kernels and their threads win.
inline constexpr Size max_long_beside_short = 2048;

/// The loops of a step, and the index of each.
struct OrderedLoops {
    StaticLoops loops{};
    int indices[max_static_indices + 1]{};
};

/// A tile takes the last kept loops. Those along which the row's input stands still share its loads, so they
/// go last.
template <class Schedule, class Step>
constexpr OrderedLoops loops_of(const Schedule& schedule, const Step& step, IndexSet short_indices,
                                Size lanes, bool accumulate, bool scaled) {
    OrderedLoops ordered{{.lanes = lanes,
                          .accumulators = static_accumulators,
                          .accumulate = accumulate,
                          .scaled = scaled,
                          .divides = step.work == StaticWork::divide}};
    const auto loop_along = [&](int index) {
        return StaticLoops::Loop{contains(short_indices, index) ? dynamic : schedule.extents[index],
                                 step.out.strides[index], step.a.strides[index], step.b.strides[index],
                                 step.y.strides[index]};
    };
    const auto add = [&](IndexSet indices) {
        for (const int index : Members{indices}) {
            ordered.indices[ordered.loops.count] = index;
            ordered.loops.loops[ordered.loops.count++] = loop_along(index);
        }
    };
    const IndexSet row = step.row < 0 ? 0 : only(step.row);
    const IndexSet kept = step.out.indices & ~row & ~short_indices;
    const IndexSet with_row = (step.a.indices & row) != 0 ? step.a.indices | step.y.indices : step.b.indices;
    add(step.out.indices & short_indices);
    add(kept & with_row);
    add(kept & ~with_row);
    ordered.loops.kept = ordered.loops.count;
    add(step.indices() & ~step.out.indices & short_indices);
    add(step.indices() & ~step.out.indices & ~short_indices);
    ordered.loops.row = step.row < 0 ? StaticLoops::Loop{} : loop_along(step.row);
    if (StaticLoops::Loop& along = ordered.loops.row; step.sums_lanes) { // the vectors of a block add up
        ordered.loops.loops[ordered.loops.count++] = {along.extent / lanes, 0, along.a * lanes,
                                                      along.b * lanes, along.y * lanes};
        ordered.loops.accumulators = along.extent == lanes ? max_held_sums : static_accumulators;
        along.extent = lanes;
        ordered.loops.scaled =
            scaled || short_indices != 0; // adds the old sum last, which it need not wait for
    }
    return ordered;
}

} // namespace EINTRAIN_NESTS
} // namespace eintrain::detail
