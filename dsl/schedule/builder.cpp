#include "builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace eintrain::detail {
namespace {

constexpr Size cache_line = 64;

/// A task has at least this many multiply-adds, so that handing it to a thread pays.
constexpr double min_task_work = 0x1p20;
constexpr Size max_tasks = 32;

/// A part of a sum takes at least this many terms, so that merging it costs little.
constexpr Size min_partial_terms = 1024;

Size divide_up(Size x, Size y) {
    return (x + y - 1) / y;
}

/// Lays out a box densely, with `pitch` entries along its first index.
Box dense_box(std::span<const int> indices, ScalarKind scalar, const Sizes& sizes, Size pitch) {
    Box box{.scalar = scalar};
    double reals = scalar.complex ? 2 : 1;
    for (const int index : indices) {
        box.strides[index] = static_cast<Size>(reals);
        const Size extent = box.indices == 0 ? pitch : sizes.of[index];
        reals = std::min(reals * static_cast<double>(extent), max_bytes / 8);
        box.indices |= only(index);
    }
    box.bytes = divide_up(static_cast<Size>(reals) * scalar.real_bytes(), cache_line) * cache_line;
    return box;
}

/// An even number of tasks, or one.
Size task_count(double wanted) {
    return static_cast<Size>(
        std::bit_floor(static_cast<std::size_t>(std::clamp(wanted, 1.0, double{max_tasks}))));
}

struct Cut {
    int index = -1;
    Size pieces = 1;
};

/// Cuts a side of a product into pieces of `least` positions or more, along the index that leaves the
/// longest runs of memory in every tensor.
Cut cut_side(const Operation& operation, IndexSet side, const Sizes& sizes, double least,
             double most_pieces) {
    const Size pieces = task_count(std::min(sizes.volume(side) / least, most_pieces));
    constexpr Size long_run = 2048;
    Cut best;
    Size best_merit = 0;
    for (const int index : Members{side}) {
        Size run = std::numeric_limits<Size>::max();
        for (const Box* box : {&operation.out, &operation.a, operation.b ? &*operation.b : &operation.a}) {
            run = box->has(index) ? std::min(run, std::abs(box->strides[index]) * sizes.of[index]) : run;
        }
        const Size possible = std::min(
            {pieces, sizes.of[index], task_count(std::max(2.0, static_cast<double>(run) / long_run))});
        if (const Size merit = possible > 1 ? run : 0; merit > best_merit) {
            best = {index, possible};
            best_merit = merit;
        }
    }
    return best;
}

/// Each piece packs the whole other input again, so pieces of a matrix product must stay wide.
Cut best_cut(const Operation& operation, const Sizes& sizes) {
    const IndexSet out = operation.out.indices;
    const IndexSet a = operation.a.indices;
    const IndexSet b = operation.b ? operation.b->indices : 0;
    const IndexSet inner = (a | b) & ~out;
    const bool reuses = inner != 0 && (out & a & ~b) != 0 && (out & b & ~a) != 0;
    const double most = sizes.volume(operation.indices()) / (reuses ? 2 * min_task_work : min_task_work / 8);
    if (most < 2) {
        return {};
    }
    const auto wide = [&](IndexSet side) {
        const double width = sizes.volume(side);
        return cut_side(operation, side, sizes, std::clamp(width / 2, 128.0, 768.0), most);
    };
    Cut best = reuses ? cut_side(operation, out & a & b, sizes, 1, most)
                      : cut_side(operation, out, sizes, 256, most);
    if (reuses && !is_self_product(operation, sizes)) {
        for (const Cut other : {wide(out & a & ~b), wide(out & b & ~a)}) {
            best = other.pieces > best.pieces ? other : best;
        }
    }
    return best.pieces > 1 ? best : cut_side(operation, inner, sizes, min_partial_terms, most);
}

void follow_chunks(Box& box, int index, Size chunk) {
    if (box.at.buffer != chunk_buffer) {
        box.at.advance = box.strides[index] * chunk * box.scalar.real_bytes();
    }
}

} // namespace

Size Arena::take(Size bytes) {
    Size begin = 0;
    auto next = taken_.begin();
    for (; next != taken_.end() && next->first - begin < bytes; ++next) {
        begin = next->second;
    }
    taken_.insert(next, {begin, begin + bytes});
    peak_ = std::max(peak_, begin + bytes);
    return begin;
}

void Arena::release(Size offset) {
    std::erase_if(taken_, [offset](const auto& span) { return span.first == offset; });
}

Box Builder::temporary(std::span<const int> indices, ScalarKind scalar, const Sizes& sizes) {
    Box box = dense_box(indices, scalar, sizes, indices.empty() ? 1 : sizes.of[indices.front()]);
    box.at = {temporaries_buffer, temporaries_.take(box.bytes)};
    return labelled(box);
}

Box Builder::labelled(Box temporary) {
    temporary.label = -++labels_;
    for (const int index : Members{temporary.indices}) {
        program_.bytes_along[index] += static_cast<double>(temporary.bytes);
    }
    return temporary;
}

Box Builder::chunk_temporary(std::span<const int> indices, ScalarKind scalar, const Sizes& sizes,
                             Size chunk) {
    // An odd number of cache lines a row spreads the rows over the cache's sets.
    const Size per_line = cache_line / scalar.real_bytes();
    const Size lines = divide_up(chunk, per_line);
    Box box = dense_box(indices, scalar, sizes, (lines + 1 - lines % 2) * per_line);
    box.at = {chunk_buffer, chunk_temporaries_.take(box.bytes)};
    return labelled(box);
}

void Builder::release(const Box& box) {
    if (box.bytes > 0) {
        (box.at.buffer == chunk_buffer ? chunk_temporaries_ : temporaries_).release(box.at.offset);
    }
}

void Builder::record(const Operation& operation, const Sizes& sizes, Kernel kernel, Size chunk) {
    if (records_ == nullptr) {
        return;
    }
    const double points = sizes.volume(operation.indices());
    const bool sums = operation.indices() != operation.out.indices;
    const int parts =
        (operation.a.scalar.complex ? 2 : 1) * (operation.b && operation.b->scalar.complex ? 2 : 1);
    double flops =
        points * parts * (int{sums} + int{operation.b.has_value() || kernel == Kernel::pair_products});
    if (operation.y) {
        const IndexSet weighed =
            operation.y->indices | (kernel == Kernel::fused_dots ? operation.a : operation.out).indices;
        flops += (kernel == Kernel::fused_dots ? 1 : 2) * sizes.volume(weighed);
    }
    records_->push_back({operation, kernel, kernel == Kernel::syrk ? flops / 2 : flops, chunk});
}

void Builder::add(Operation operation, const Sizes& sizes) {
    if (const Cut cut = operation.kernel ? Cut{} : best_cut(operation, sizes); cut.pieces > 1) {
        const Size chunk = divide_up(sizes.of[cut.index], cut.pieces);
        const Size granule = chunk >= 192 ? 24 : 1; // whole tiles
        return add_chunked({std::move(operation)}, sizes, cut.index, divide_up(chunk, granule) * granule);
    }
    Stage& stage = program_.stages.emplace_back();
    program_.work += sizes.volume(operation.indices());
    lower(operation, sizes, stage.steps);
    record(operation, sizes, stage.steps.front().kernel, 0);
}

void Builder::add_chunked(std::vector<Operation> operations, const Sizes& sizes, int index, Size chunk) {
    const Size extent = sizes.of[index];
    const Box result = operations.back().out;
    const bool sums = !result.has(index);
    Stage stage{.chunks = divide_up(extent, chunk), .chunk_bytes = chunk_temporaries_.peak()};
    double work = 0;
    for (const Operation& operation : operations) {
        work += sizes.volume(operation.indices());
    }
    program_.work += work;
    const double terms = sizes.volume(operations.back().indices() & ~result.indices);
    const double tasks = std::min(work / min_task_work, sums ? terms / min_partial_terms : work);
    stage.chunks_per_task =
        operations.size() == 1 && !operations[0].y ? 1 : divide_up(stage.chunks, task_count(tasks));

    const std::vector<Operation> described = records_ != nullptr ? operations : std::vector<Operation>{};
    if (sums && stage.chunks_per_task < stage.chunks) {
        Operation& last = operations.back();
        if (!last.accumulate) {
            add_zeros(result, sizes);
        }
        const std::vector<int> order = fastest_first(result);
        const bool complex = last.a.scalar.complex || (last.b && last.b->scalar.complex);
        last.out = dense_box(order, {result.scalar.precision, complex}, sizes,
                             order.empty() ? 1 : sizes.of[order[0]]);
        last.out.at = {partial_buffer};
        last.accumulate = false;
        stage.partial_bytes = last.out.bytes;
        lower({.out = result, .a = last.out, .accumulate = true}, sizes, stage.merge);
    }

    Sizes whole_chunk = sizes;
    Sizes last_chunk = sizes;
    whole_chunk.of[index] = std::min(chunk, extent);
    last_chunk.of[index] = extent - (stage.chunks - 1) * chunk;
    for (std::size_t k = 0; k < operations.size(); ++k) {
        Operation& operation = operations[k];
        for (Box* box : {&operation.out, &operation.a, operation.b ? &*operation.b : nullptr,
                         operation.y ? &*operation.y : nullptr}) {
            if (box != nullptr) {
                follow_chunks(*box, index, chunk);
            }
        }
        operation.sums_chunks = sums && k + 1 == operations.size();
        lower(operation, whole_chunk, stage.steps);
        if (last_chunk.of[index] != whole_chunk.of[index]) {
            lower(operation, last_chunk, stage.last_steps);
        }
        if (records_ != nullptr) {
            record(described[k], sizes, stage.steps.back().kernel, stage.chunks > 1 ? chunk : 0);
        }
    }
    program_.chunk_bytes = std::max(program_.chunk_bytes, stage.chunk_bytes);
    program_.partial_bytes = std::max(program_.partial_bytes, stage.partial_bytes);
    program_.stages.push_back(std::move(stage));
    chunk_temporaries_ = {};
}

void Builder::add_zeros(const Box& out, const Sizes& sizes) {
    Box ones = unit_box(out.scalar.precision);
    ones.scalar.complex = out.scalar.complex;
    Stage& stage = program_.stages.emplace_back();
    lower({.out = out, .a = ones, .scale = {.constant = 0}}, sizes, stage.steps);
}

Program Builder::finish() && {
    program_.temporary_bytes = temporaries_.peak();
    return std::move(program_);
}

} // namespace eintrain::detail
