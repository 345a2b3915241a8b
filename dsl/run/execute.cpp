// Runs the stages of a program, chunk by chunk and task by task.
#include "execute.hpp"

#include "blas.hpp"
#include "threads.hpp"
#include "unpack_pairs.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

#include <atomic>

namespace eintrain {
namespace detail {
namespace {

std::atomic<std::size_t> limit_bytes{std::size_t{8} << 30U};

constexpr struct {
    double full[2] = {1, 0};
    float single[2] = {1, 0};
} constants;

/// Where the buffers are, for one task.
struct Frame {
    const Call& call;
    char* temporaries;
    char* chunk_memory = nullptr;
    char* partial = nullptr;
    Size chunk = 0;
    bool later_chunk = false;

    template <class T>
    T* address(const Ref& ref) const {
        const void* const special[] = {nullptr, temporaries, chunk_memory, partial, &constants};
        const void* base = ref.buffer < no_buffer ? call.data[ref.buffer] : special[ref.buffer - no_buffer];
        return base == nullptr ? nullptr
                               : reinterpret_cast<T*>(static_cast<char*>(const_cast<void*>(base)) +
                                                      ref.offset + chunk * ref.advance);
    }
};

Axes view_of(const std::vector<Axis>& axes) {
    return {axes.data(), static_cast<int>(axes.size())};
}

template <class To, class From>
void convert(To* out, const From* in, const Job<To>& job, int depth) {
    const Axis axis = depth > 0 ? job.rows.axes[depth - 1] : Axis{};
    const To alpha = job.alpha;
    if (depth > 1) {
        for (Size k = 0; k < axis.extent; ++k) {
            convert(out + k * axis.out, in + k * axis.a, job, depth - 1);
        }
    } else if (axis.out == 1 && axis.a == 1 && !job.accumulate) {
        std::transform(in, in + axis.extent, out,
                       [alpha](From value) { return alpha * static_cast<To>(value); });
    } else {
        for (Size k = 0; k < axis.extent; ++k) {
            out[k * axis.out] =
                (job.accumulate ? out[k * axis.out] : 0) + alpha * static_cast<To>(in[k * axis.a]);
        }
    }
}

/// Up to a few hundred contiguous rows, `dots` on one triangle is faster than BLAS.
template <class T>
void run_symmetric(Job<T> job, const KernelSet<T>& set) {
    Axis rows = job.rows.axes[0];
    Axis columns = job.columns.axes[0];
    if (rows.extent > 400 || job.inner.axes[0].a != 1 || job.inner.axes[0].extent < 128 ||
        job.batch.count > 0) {
        return run_syrk(job);
    }

    columns.out = std::max(rows.out, columns.out);
    rows.out = 1;
    job.rows = {&rows, 1};
    job.columns = {&columns, 1};
    job.lower_only = true;
    set.dots(job);
    mirror_lower(job.out, rows.extent, columns.out);
}

template <class T>
void run_step(const Step& step, const Frame& frame, const KernelSet<T>& set) {
    thread_local Memory scratch;
    auto alpha = static_cast<T>(step.scale.constant);
    for (const Ref& number : step.scale.numbers) {
        alpha *= *frame.address<T>(number);
    }
    const Job<T> job{frame.address<T>(step.out),
                     frame.address<T>(step.a),
                     frame.address<T>(step.b),
                     frame.address<T>(step.y),
                     alpha,
                     step.accumulate || (step.sums_chunks && frame.later_chunk),
                     view_of(step.batch),
                     view_of(step.rows),
                     view_of(step.columns),
                     view_of(step.inner),
                     view_of(step.outer),
                     scratch.reserve(scratch_bytes)};
    switch (step.kernel) {
    case Kernel::tiles:
    case Kernel::fused_tiles:
        return set.tiles(job);
    case Kernel::dots:
    case Kernel::fused_dots:
        return set.dots(job);
    case Kernel::gemm:
        // BLAS skips the product if alpha is 0, and would lose a NaN.
        return alpha == 0 ? set.tiles(job) : run_gemm(job);
    case Kernel::syrk:
        return alpha == 0 ? set.tiles(job) : run_symmetric(job, set);
    case Kernel::pair_products:
        return set.pair_products(job);
    case Kernel::unpack_pairs:
        return PairUnpacker<T>(job).run(job.out, job.a);
    case Kernel::convert:
        return convert(job.out, frame.address<std::conditional_t<sizeof(T) == 4, double, float>>(step.a), job,
                       job.rows.count);
    case Kernel::function: {
        const BoundFunction& function = frame.call.functions[step.function];
        return function.apply(function.object, job.a, job.out, step.batch[0].extent);
    }
    default:
        return set.loops(job);
    }
}

void run_steps(const std::vector<Step>& steps, const Frame& frame) {
    const Kernels& set = kernels();
    for (const Step& step : steps) {
        step.precision == Precision::single ? run_step(step, frame, set.single)
                                            : run_step(step, frame, set.full);
    }
}

void run_task(const Stage& stage, Frame frame, Size task) {
    thread_local Memory chunk_memory;
    frame.chunk_memory = stage.chunk_bytes > 0 ? chunk_memory.reserve(stage.chunk_bytes) : nullptr;
    const Size end = std::min(stage.chunks, (task + 1) * stage.chunks_per_task);
    for (frame.chunk = task * stage.chunks_per_task; frame.chunk < end; ++frame.chunk) {
        const bool shorter = frame.chunk + 1 == stage.chunks && !stage.last_steps.empty();
        run_steps(shorter ? stage.last_steps : stage.steps, frame);
        frame.later_chunk = true;
    }
}

/// Partial sums are computed `wave` at a time, and added in the order of their tasks.
void run_stage(const Stage& stage, const Frame& frame, Size wave) {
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

void check_memory(const Program& program) {
    if (const double bytes = program.bytes(threads()); bytes > static_cast<double>(memory_limit())) {
        fail("the temporaries of this contraction need {}{:.3g} bytes, which is past the memory limit of "
             "{:.3g}; "
             "see set_memory_limit",
             bytes >= max_bytes / 2 ? "more than " : "", bytes, static_cast<double>(memory_limit()));
    }
}

void execute(const Program& program, const Call& call, Memory& memory) {
    check_memory(program);
    const auto wave = static_cast<Size>(threads());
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
