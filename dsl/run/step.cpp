#include "step.hpp"

#include "blas.hpp"
#include "custom_kernel.hpp"
#include "functions.hpp"
#include "memory.hpp"
#include "unpack_pairs.hpp"

namespace eintrain::detail {
namespace {

constexpr struct {
    double full[2] = {1, 0};
    float single[2] = {1, 0};
} constants;

template <class T>
[[gnu::always_inline]] inline T* address_of(const Ref& ref, const Frame& frame) {
    const void* base = nullptr;
    if (ref.buffer < no_buffer) {
        base = frame.call.data[ref.buffer];
    } else if (ref.buffer == no_buffer) {
        return nullptr;
    } else {
        const void* const special[] = {frame.temporaries, frame.chunk_memory, frame.partial, &constants};
        base = special[ref.buffer - temporaries_buffer];
    }
    return reinterpret_cast<T*>(static_cast<char*>(const_cast<void*>(base)) + ref.offset +
                                frame.chunk * ref.advance);
}

void* scratch_for(Kernel kernel) {
    if (kernel == Kernel::loops) {
        return nullptr;
    }
    thread_local Memory scratch;
    return scratch.reserve(scratch_bytes);
}

template <class T>
[[gnu::always_inline]] inline Job<T> job_of(const Step& step, const Frame& frame) {
    auto alpha = static_cast<RealOf<T>>(step.scale.constant);
    for (const Ref& number : step.scale.numbers) {
        alpha *= *address_of<RealOf<T>>(number, frame);
    }
    return {address_of<T>(step.out, frame),
            address_of<T>(step.a, frame),
            address_of<T>(step.b, frame),
            address_of<T>(step.y, frame),
            alpha,
            step.accumulate || (step.sums_chunks && frame.later_chunk),
            view_of(step.batch),
            view_of(step.rows),
            view_of(step.columns),
            view_of(step.inner),
            view_of(step.outer),
            scratch_for(step.kernel),
            step.conjugates_a,
            step.conjugates_b};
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

/// BLAS skips the product if alpha is 0, and would lose a NaN.
template <class T>
void run_complex_gemm(Job<std::complex<T>> job, const KernelSet<T>& set) {
    if (job.alpha != 0) {
        return run_gemm(job);
    }
    for_each_matrix(job, [&](Job<std::complex<T>> one) {
        const Axis kept[] = {one.rows.axes[0], one.columns.axes[0]};
        one.batch = {kept, 2};
        set.complex_loops(one);
    });
}

template <class T>
void run_step(const Step& step, const Frame& frame, const KernelSet<T>& set) {
    if (step.complex) {
        const auto job = job_of<std::complex<T>>(step, frame);
        return step.kernel == Kernel::loops ? set.complex_loops(job) : run_complex_gemm(job, set);
    }
    const Job<T> job = job_of<T>(step, frame);
    switch (step.kernel) {
    case Kernel::tiles:
    case Kernel::fused_tiles:
        return set.tiles(job);
    case Kernel::dots:
    case Kernel::fused_dots:
        return set.dots(job);
    case Kernel::gemm:
        return job.alpha == 0 ? set.tiles(job) : run_gemm(job);
    case Kernel::syrk:
        return job.alpha == 0 ? set.tiles(job) : run_symmetric(job, set);
    case Kernel::pair_products:
        return set.pair_products(job);
    case Kernel::unpack_pairs:
        return PairUnpacker<T>(job).run(job.out, job.a);
    case Kernel::convert:
        return convert(job.out, address_of<std::conditional_t<sizeof(T) == 4, double, float>>(step.a, frame),
                       job, job.rows.count);
    case Kernel::function:
        return apply_node(frame.call, frame.call.formula->nodes[step.function], job.a, job.out,
                          step.batch[0].extent);
    case Kernel::custom:
        return run_users_kernel(*step.custom, job_of<double>(step, frame));
    default:
        return set.loops(job);
    }
}

} // namespace

void run_steps(const std::vector<Step>& steps, const Frame& frame) {
    const Kernels& set = kernels();
    for (const Step& step : steps) {
        step.precision == Precision::single ? run_step(step, frame, set.single)
                                            : run_step(step, frame, set.full);
    }
}

} // namespace eintrain::detail
