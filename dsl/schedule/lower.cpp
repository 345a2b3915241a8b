// From one operation to kernel calls.
#include "choose_kernel.hpp"
#include "operation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace eintrain::detail {
namespace {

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

/// How a step takes its complex tensors.
enum class ComplexParts : unsigned char {
    apart,   ///< it has one real part of each
    as_axis, ///< the one complex input and the result get an axis for their two parts
    whole    ///< all three are complex
};

Step product_step(const Operation& operation, const Sizes& sizes, ComplexParts parts) {
    const IndexSet out = operation.out.indices;
    const IndexSet a = operation.a.indices;
    const IndexSet b = operation.b ? operation.b->indices : 0;
    const IndexSet outer = operation.y ? operation.y->indices & ~b : 0;
    const Precision precision = operation.out.scalar.precision;
    const auto group = [&](IndexSet indices, Member by) {
        Group axes = axes_of(indices & ~outer, operation, sizes);
        for (Axis& axis : std::span(axes).first(parts == ComplexParts::whole ? axes.size() : 0)) {
            axis = {axis.extent, axis.out / 2, axis.a / 2, axis.b / 2};
        }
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
              .complex = parts == ComplexParts::whole,
              .conjugates_a = parts == ComplexParts::whole && operation.a.conjugated,
              .conjugates_b = parts == ComplexParts::whole && operation.b->conjugated,
              .batch = group(out & ~(a ^ b), &Axis::out),
              .rows = group(out & a & ~b, &Axis::out),
              .columns = group(out & b & ~a, &Axis::out),
              .inner = group((a | b) & ~out, &Axis::a),
              .outer = axes_of(outer, operation, sizes)};
    arrange(step.outer, &Axis::y);
    if (parts == ComplexParts::as_axis) {
        const bool in_a = operation.a.scalar.complex;
        Group& side = in_a ? step.rows : step.columns;
        side.push_back({2, 1, in_a ? 1 : 0, in_a ? 0 : 1});
        arrange(side, &Axis::out);
    }
    if (operation.kernel) {
        step.kernel = *operation.kernel;
    } else {
        choose_kernel(step, is_self_product(operation, sizes));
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

void lower_product(const Operation& operation, const Sizes& sizes, std::vector<Step>& steps) {
    const bool a_complex = operation.a.scalar.complex;
    const bool b_complex = operation.b && operation.b->scalar.complex;
    if (a_complex && b_complex) {
        if (Step whole = product_step(operation, sizes, ComplexParts::whole); whole.kernel != Kernel::tiles) {
            return steps.push_back(std::move(whole));
        }
    } else if ((a_complex && !operation.a.conjugated) || (b_complex && !operation.b->conjugated)) {
        return steps.push_back(product_step(operation, sizes, ComplexParts::as_axis));
    }
    const Step real = product_step(operation, sizes, ComplexParts::apart);
    for (int part = 0; part <= int{operation.out.scalar.complex}; ++part) {
        add_part(operation, real, part, steps);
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
        lower_product(operation, sizes, steps);
    }
}

} // namespace eintrain::detail
