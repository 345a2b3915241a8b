// A scheduled assignment: kernel calls on numbered buffers. It holds no address, so it can be run again.
#pragma once

#include "kernels/job.hpp"

#include <eintrain/dsl/bind.hpp>
#include <eintrain/dsl/kernel.hpp>

#include <vector>

namespace eintrain::detail {

/// Buffers below these are the operands, by number.
enum Buffer : int {
    no_buffer = max_operands + 1,
    temporaries_buffer, ///< results that outlive a stage
    chunk_buffer,       ///< results of one chunk, one buffer a thread
    partial_buffer,     ///< a task's part of a sum
    constants_buffer,   ///< 1 + 0i as doubles, then as floats
    buffer_count
};

/// A place in a buffer, in bytes.
struct Ref {
    int buffer = no_buffer;
    Size offset = 0;
    Size advance = 0; ///< from one chunk to the next

    bool operator==(const Ref&) const = default;
};

/// A factor on a step's result: a constant, times numbers that are read when it runs.
struct Scale {
    double constant = 1;
    std::vector<Ref> numbers;
};

struct UsersKernel;

/// One kernel call. See `Job` for the groups of axes.
struct Step {
    Kernel kernel = Kernel::loops;
    Precision precision = Precision::full; ///< of the result
    Ref out;
    Ref a;
    Ref b;
    Ref y;
    Scale scale;
    bool accumulate = false;
    bool sums_chunks = false; ///< accumulates from a task's second chunk on
    bool swapped = false;     ///< whether a and b have changed places
    bool complex = false;     ///< whether all three tensors are; then strides count complex entries
    bool conjugates_a = false;
    bool conjugates_b = false;
    int function = 0; ///< its node
    std::shared_ptr<const UsersKernel> custom;
    std::vector<Axis> batch;
    std::vector<Axis> rows;
    std::vector<Axis> columns;
    std::vector<Axis> inner;
    std::vector<Axis> outer;
};

/// Steps that run for each chunk of one index. Chunks and tasks depend on the extents alone, which makes
/// results independent of the number of threads.
struct Stage {
    std::vector<Step> steps;
    std::vector<Step> last_steps; ///< for a last chunk that is shorter
    Size chunks = 1;
    Size chunks_per_task = 1;
    Size chunk_bytes = 0;
    Size partial_bytes = 0;
    std::vector<Step> merge; ///< adds a task's partial sum to the result
};

inline Axes view_of(const std::vector<Axis>& axes) {
    return {axes.data(), static_cast<int>(axes.size())};
}

struct Program {
    std::vector<Stage> stages;
    Size temporary_bytes = 0;
    Size chunk_bytes = 0;
    Size partial_bytes = 0;
    double work = 0;                               ///< multiply-adds
    std::array<double, max_indices> bytes_along{}; ///< of the temporaries that have an index

    /// What a run allocates.
    double bytes(std::size_t threads) const {
        return static_cast<double>(temporary_bytes) +
               static_cast<double>(threads) * static_cast<double>(chunk_bytes + partial_bytes);
    }
};

/// The most that a size in bytes counts up to. It is past any memory, and sums of such sizes do not overflow.
inline constexpr double max_bytes = 0x1p52;

} // namespace eintrain::detail
