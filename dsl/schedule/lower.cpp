// From one operation to kernel calls: the choice of kernel and of loop order, by extents and strides.
#include "operation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace eintrain::detail {
namespace {

using Group = std::vector<Axis>;
using Member = Size Axis::*;

/// BLAS wins once a product is large on two sides, and half as large on the third.
constexpr Size min_blas_side = 400;
constexpr Size max_dots_side = 48;

Size volume(const Group& group) {
    Size total = 1;
    for (const Axis& axis : group) {
        total *= axis.extent;
    }
    return total;
}

Group axes_of(IndexSet indices, const Operation& operation, const Sizes& sizes) {
    Group group;
    for (const int index : Members{indices}) {
        if (sizes.of[index] > 1) {
            group.push_back({sizes.of[index], operation.out.strides[index], operation.a.strides[index],
                             operation.b ? operation.b->strides[index] : 0,
                             operation.y ? operation.y->strides[index] : 0});
        }
    }
    return group;
}

/// Orders a group by one tensor's strides, and joins the axes that are contiguous in all of them.
void arrange(Group& group, Member by) {
    std::ranges::stable_sort(group, {}, [by](const Axis& axis) {
        return axis.*by == 0 ? std::numeric_limits<Size>::max() : std::abs(axis.*by);
    });
    for (std::size_t k = 0; k + 1 < group.size();) {
        const Axis& fast = group[k];
        const Axis& slow = group[k + 1];
        if (slow.out == fast.out * fast.extent && slow.a == fast.a * fast.extent &&
            slow.b == fast.b * fast.extent && slow.y == fast.y * fast.extent) {
            group[k].extent *= slow.extent;
            group.erase(group.begin() + static_cast<Size>(k) + 1);
        } else {
            ++k;
        }
    }
}

/// The extent of the group's axis along which a tensor is contiguous, or 0.
Size contiguous_extent(const Group& group, Member tensor) {
    const auto found = std::ranges::find(group, 1, tensor);
    return found == group.end() ? 0 : found->extent;
}

/// Moves the axis along which a tensor is contiguous to second place, so that a block uses whole cache
/// lines of it. A long first axis is cut, where it divides, to keep those lines close.
void keep_lines_whole(Group& group, Member tensor, Size lanes) {
    const auto found = std::ranges::find(group, 1, tensor);
    if (found == group.end() || found == group.begin()) {
        return;
    }
    std::rotate(group.begin() + 1, found, found + 1);
    const Axis first = group.front();
    for (const Size cut : {6 * lanes, 4 * lanes, 3 * lanes, 2 * lanes}) {
        if (first.extent > cut && first.extent % cut == 0) {
            group.front().extent = cut;
            group.insert(group.begin() + 2,
                         {first.extent / cut, first.out * cut, first.a * cut, first.b * cut, first.y * cut});
            return;
        }
    }
}

void swap_inputs(Step& step) {
    std::swap(step.a, step.b);
    step.swapped = !step.swapped;
    std::swap(step.rows, step.columns);
    for (Group* group : {&step.batch, &step.rows, &step.columns, &step.inner}) {
        for (Axis& axis : *group) {
            std::swap(axis.a, axis.b);
        }
    }
}

void as_loops(Step& step) {
    step.kernel = Kernel::loops;
    if (volume(step.columns) > volume(step.rows)) {
        swap_inputs(step);
    }
    step.batch.insert(step.batch.end(), step.rows.begin(), step.rows.end());
    step.batch.insert(step.batch.end(), step.columns.begin(), step.columns.end());
    step.rows.clear();
    step.columns.clear();
    arrange(step.batch, &Axis::out);
    arrange(step.inner, &Axis::a);
    if (step.batch.size() > 2 && std::abs(step.batch.front().a) > 1) {
        const auto found = std::ranges::find(step.batch, 1, &Axis::a);
        std::rotate(step.batch.begin() + 1, found, found == step.batch.end() ? found : found + 1);
    }
}

/// Whether BLAS can take a tensor as a matrix on these two axes.
bool is_matrix(const Axis& first, const Axis& second, Member tensor) {
    const auto fits = [tensor](const Axis& fast, const Axis& slow) {
        return fast.*tensor == 1 && slow.*tensor >= fast.extent &&
               std::max(slow.*tensor, slow.extent) <= std::numeric_limits<int>::max();
    };
    return fits(first, second) || fits(second, first);
}

bool suits_blas(const Step& step) {
    return step.rows.size() == 1 && step.columns.size() == 1 && step.inner.size() == 1 &&
           is_matrix(step.rows[0], step.columns[0], &Axis::out) &&
           is_matrix(step.rows[0], step.inner[0], &Axis::a) &&
           is_matrix(step.inner[0], step.columns[0], &Axis::b);
}

/// Cycles for `tiles` with this group in the lanes, roughly: padded arithmetic, packing and writing.
double tile_cycles(const Group& lanes_side, Member input, double other_side, double inner, Size lanes) {
    const auto width = static_cast<double>(volume(lanes_side));
    const double vectors = std::ceil(width / static_cast<double>(lanes));
    const auto per_line = [&](Member tensor) {
        return contiguous_extent(lanes_side, tensor) >= lanes ? vectors : 1.5 * width;
    };
    return std::max(vectors, 2.0) * std::max(other_side, 3.0) * inner / 2 + per_line(input) * inner +
           per_line(&Axis::out) * other_side * std::ceil(inner / 256) + other_side * inner / 2;
}

void as_tiles(Step& step, Size lanes) {
    step.kernel = Kernel::tiles;
    const auto inner = static_cast<double>(volume(step.inner));
    if (tile_cycles(step.rows, &Axis::a, static_cast<double>(volume(step.columns)), inner, lanes) <
        tile_cycles(step.columns, &Axis::b, static_cast<double>(volume(step.rows)), inner, lanes)) {
        swap_inputs(step);
    }
    // Each side follows the larger of the two tensors that have it, and then the other one.
    const Size rows = volume(step.rows);
    const Size columns = volume(step.columns);
    const Size depth = volume(step.inner);
    const auto follow = [lanes](Group& group, Member first, Member second) {
        if (contiguous_extent(group, first) == 0 && contiguous_extent(group, second) != 0) {
            std::swap(first, second);
        }
        arrange(group, first);
        keep_lines_whole(group, second, lanes);
    };
    depth > 2 * rows ? follow(step.columns, &Axis::b, &Axis::out)
                     : follow(step.columns, &Axis::out, &Axis::b);
    depth > columns ? follow(step.rows, &Axis::a, &Axis::out) : follow(step.rows, &Axis::out, &Axis::a);
    rows > columns ? follow(step.inner, &Axis::a, &Axis::b) : follow(step.inner, &Axis::b, &Axis::a);
}

void choose_kernel(Step& step, bool symmetric, Size lanes) {
    const Size rows = volume(step.rows);
    const Size columns = volume(step.columns);
    const Size inner = volume(step.inner);
    const bool batch_in_lanes = contiguous_extent(step.batch, &Axis::out) >= lanes &&
                                contiguous_extent(step.batch, &Axis::a) >= lanes &&
                                contiguous_extent(step.batch, &Axis::b) >= lanes;
    const double work = static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(inner);
    if (rows == 1 || columns == 1 || inner == 1 || work < 64 || batch_in_lanes) {
        return as_loops(step);
    }
    const Size narrow = std::min(rows, columns);
    const bool along_inner = step.inner.size() == 1 && step.inner[0].a == 1 && step.inner[0].b == 1;
    if (symmetric && !step.accumulate && narrow >= 24 && suits_blas(step)) {
        step.kernel = Kernel::syrk;
    } else if (2 * std::min(narrow, inner) >= min_blas_side &&
               int{rows >= min_blas_side} + int{columns >= min_blas_side} + int{inner >= min_blas_side} >=
                   2 &&
               suits_blas(step)) {
        step.kernel = Kernel::gemm;
    } else if (along_inner && inner >= 16 * lanes && narrow < max_dots_side) {
        step.kernel = Kernel::dots;
        if (columns > rows) {
            swap_inputs(step);
        }
    } else {
        as_tiles(step, lanes);
    }
}

/// The step for the real parts.
Step real_step(const Operation& operation, const Sizes& sizes) {
    const IndexSet out = operation.out.indices;
    const IndexSet a = operation.a.indices;
    const IndexSet b = operation.b ? operation.b->indices : 0;
    const IndexSet outer = operation.y ? operation.y->indices & ~b : 0;
    const Precision precision = operation.out.scalar.precision;
    const auto group = [&](IndexSet indices, Member by) {
        Group axes = axes_of(indices & ~outer, operation, sizes);
        arrange(axes, by);
        return axes;
    };
    Step step{.precision = precision,
              .out = operation.out.at,
              .a = operation.a.at,
              .b = operation.b ? operation.b->at : unit_box(precision).at,
              .y = operation.y ? operation.y->at : Ref{},
              .scale = operation.scale,
              .accumulate = operation.accumulate,
              .sums_chunks = operation.sums_chunks,
              .batch = group(out & ~(a ^ b), &Axis::out),
              .rows = group(out & a & ~b, &Axis::out),
              .columns = group(out & b & ~a, &Axis::out),
              .inner = group((a | b) & ~out, &Axis::a),
              .outer = axes_of(outer, operation, sizes)};
    arrange(step.outer, &Axis::y);
    if (operation.kernel) {
        step.kernel = *operation.kernel;
    } else {
        choose_kernel(step, is_self_product(operation, sizes),
                      kernels().vector_bytes / operation.out.scalar.real_bytes());
    }
    return step;
}

/// `rows` has the axis of the operand's rows, with the stride of the packed pairs as `out`.
Step pair_products_step(const Operation& operation, const Sizes& sizes) {
    const IndexPair pair = operation.pairs.front();
    Group along = axes_of(operation.out.indices & ~only(pair.first), operation, sizes);
    along.resize(1);

    return {.kernel = Kernel::pair_products,
            .precision = operation.out.scalar.precision,
            .out = operation.out.at,
            .a = operation.a.at,
            .batch = along,
            .rows = {{pair.extent, operation.out.strides[pair.first], operation.a.strides[pair.first]}}};
}

/// `batch` runs over the target, the slowest axis first. On the later axis of a pair, `b` is how many
/// places before it the earlier one stands, and `a` the stride of the pairs.
Step unpack_pairs_step(const Operation& operation, const Sizes& sizes) {
    std::vector<int> order = fastest_first(operation.out);
    std::ranges::reverse(order);
    Group axes;
    for (const int index : order) {
        axes.push_back({sizes.of[index], operation.out.strides[index], operation.a.strides[index]});
    }
    for (const IndexPair& pair : operation.pairs) {
        const Size first = std::ranges::find(order, pair.first) - order.begin();
        const Size second = std::ranges::find(order, pair.second) - order.begin();
        Axis& earlier = axes[std::min(first, second)];
        Axis& later = axes[std::max(first, second)];
        earlier = {pair.extent, earlier.out};
        later = {pair.extent, later.out, operation.a.strides[pair.first], std::abs(first - second)};
    }
    return {.kernel = Kernel::unpack_pairs,
            .precision = operation.out.scalar.precision,
            .out = operation.out.at,
            .a = operation.a.at,
            .accumulate = operation.accumulate,
            .batch = axes};
}

/// Appends the steps of one part of the result: 0 for the real one, 1 for the imaginary one.
void add_part(const Operation& operation, const Step& real, int part, std::vector<Step>& steps) {
    const Box& a = operation.a;
    const bool b_complex = operation.b && operation.b->scalar.complex;
    const bool swapped = real.swapped;
    const Size part_bytes = a.scalar.real_bytes();
    bool written = false;
    for (int in_a = 0; in_a <= int{a.scalar.complex}; ++in_a) {
        const int in_b = part ^ in_a;
        if (in_b > int{b_complex}) {
            continue;
        }
        Step& step = steps.emplace_back(real);
        step.out.offset += part * operation.out.scalar.real_bytes();
        (swapped ? step.b : step.a).offset += in_a * part_bytes;
        (swapped ? step.a : step.b).offset += in_b * part_bytes;
        const int signs =
            (in_a & in_b) + (in_a & int{a.conjugated}) + (in_b != 0 && operation.b->conjugated ? 1 : 0);
        step.scale.constant *= signs % 2 == 0 ? 1 : -1;
        step.accumulate = real.accumulate || written;
        written = true;
    }
}

} // namespace

std::vector<int> fastest_first(const Box& box, IndexSet subset) {
    std::vector<int> order;
    for (const int index : Members{box.indices & subset}) {
        order.push_back(index);
    }
    std::ranges::stable_sort(order, {}, [&](int index) { return std::abs(box.strides[index]); });
    return order;
}

bool is_self_product(const Operation& operation, const Sizes& sizes) {
    if (!operation.b || operation.y || operation.a.at != operation.b->at || operation.a.scalar.complex ||
        operation.b->scalar.complex) {
        return false;
    }
    const auto same = [&](int left, int right) {
        const bool kept = operation.out.has(left) && !operation.b->has(left);
        return sizes.of[left] == sizes.of[right] &&
               operation.a.strides[left] == operation.b->strides[right] &&
               (kept ? operation.out.has(right) && !operation.a.has(right) : left == right);
    };
    if (!std::ranges::equal(fastest_first(operation.a), fastest_first(*operation.b), same)) {
        return false;
    }
    return (operation.out.indices & operation.a.indices & ~operation.b->indices) != 0;
}

void lower(const Operation& operation, const Sizes& sizes, std::vector<Step>& steps) {
    if (operation.kernel == Kernel::pair_products) {
        steps.push_back(pair_products_step(operation, sizes));
    } else if (operation.kernel == Kernel::unpack_pairs) {
        steps.push_back(unpack_pairs_step(operation, sizes));
    } else if (operation.kernel == Kernel::function) {
        steps.push_back({.kernel = Kernel::function,
                         .out = operation.out.at,
                         .a = operation.a.at,
                         .function = operation.function,
                         .batch = {{static_cast<Size>(sizes.volume(operation.out.indices))}}});
    } else {
        const Step real = real_step(operation, sizes);
        add_part(operation, real, 0, steps);
        if (operation.out.scalar.complex) {
            add_part(operation, real, 1, steps);
        }
    }
}

} // namespace eintrain::detail
