// Runs the stages of a program, chunk by chunk and task by task.
#include "execute.hpp"

#include "../rewrite/rewrites.hpp"
#include "step.hpp"
#include "threads.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

#include <atomic>
#include <utility>

namespace eintrain {
namespace detail {
namespace {

std::atomic<std::size_t> limit_bytes{std::size_t{8} << 30U};

void run_task(const Stage& stage, Frame frame, Size task) {
    // A user's function or kernel may run other formulas meanwhile.
    thread_local Memory kept;
    Memory memory = std::exchange(kept, {});
    frame.chunk_memory = memory.reserve(stage.chunk_bytes);
    const Size end = std::min(stage.chunks, (task + 1) * stage.chunks_per_task);
    for (frame.chunk = task * stage.chunks_per_task; frame.chunk < end; ++frame.chunk) {
        const bool shorter = frame.chunk + 1 == stage.chunks && !stage.last_steps.empty();
        run_steps(shorter ? stage.last_steps : stage.steps, frame);
        frame.later_chunk = true;
    }
    kept = std::move(memory);
}

/// Partial sums are computed `wave` at a time, and added in the order of their tasks.
void run_stage(const Stage& stage, const Frame& frame, Size wave) {
    if (stage.chunks == 1 && stage.chunk_bytes == 0 && stage.last_steps.empty()) {
        return run_steps(stage.steps, frame);
    }
    if (stage.chunks == stage.chunks_per_task) {
        return run_task(stage, frame, 0);
    }
    const Size tasks = (stage.chunks + stage.chunks_per_task - 1) / stage.chunks_per_task;
    const auto frame_of = [&](Size slot) {
        Frame own = frame;
        own.partial += slot * stage.partial_bytes;
        return own;
    };
    wave = stage.merge.empty() ? tasks : wave;
    for (Size first = 0; first < tasks; first += wave) {
        const Size count = std::min(wave, tasks - first);
        for_each_task(count, [&](Size slot) { run_task(stage, frame_of(slot), first + slot); });
        for (Size slot = 0; slot < count && !stage.merge.empty(); ++slot) {
            run_steps(stage.merge, frame_of(slot));
        }
    }
}

} // namespace

bool fits_memory(const Program& program) {
    return program.bytes(1) <= static_cast<double>(memory_limit());
}

void execute(const Program& program, const Call& call, Memory& memory) {
    if (!fits_memory(program)) {
        return run_in_slices(call);
    }
    const auto wave =
        program.bytes(threads()) <= static_cast<double>(memory_limit()) ? static_cast<Size>(threads()) : 1;
    char* temporaries = memory.reserve(program.temporary_bytes + wave * program.partial_bytes);
    const Frame frame{
        .call = call, .temporaries = temporaries, .partial = temporaries + program.temporary_bytes};
    for (const Stage& stage : program.stages) {
        run_stage(stage, frame, wave);
    }
}

} // namespace detail

void set_memory_limit(std::size_t bytes) {
    detail::limit_bytes = std::min(bytes, static_cast<std::size_t>(detail::max_bytes / 4));
}

std::size_t memory_limit() {
    return detail::limit_bytes.load(std::memory_order_relaxed);
}

} // namespace eintrain
