// Orders and schedules a small product of static operands, at compile time.
#pragma once

#include <eintrain/dsl/extents.hpp>
#include <eintrain/dsl/order.hpp>

namespace eintrain::detail {

/// Above this many multiply-adds, the register tiles of the library win.
inline constexpr double max_static_work = 4608;
inline constexpr Size max_static_row = 64;
inline constexpr int max_static_indices = 12;

/// One contraction as loops. Strides are of the result, the left and the right input.
struct StaticStep {
    struct Loop {
        Size extent = 1;
        Size out = 0;
        Size left = 0;
        Size right = 0;
    };

    int left = 0;
    int right = 0;
    int kept = 0;  ///< loops [0, kept) run over the result
    int count = 0; ///< loops [kept, count) are summed
    Loop loops[max_static_indices];
    Loop row; ///< the result's fastest index, which accumulates in registers
};

/// Inputs count the tensors first, then the results of earlier steps.
struct StaticPlan {
    bool applies = false;
    int tensors = 0;
    int operands[max_exact_operands]{};
    StaticStep steps[max_exact_operands];
    Size offsets[max_exact_operands]{}; ///< of each step's result among the temporaries
};

/// Whether a formula is one product of real numbers and of tensors with static extents and strides.
constexpr bool is_static_product(const Formula& formula) {
    const int count = static_cast<int>(formula.nodes.size());
    int tensors = 0;
    IndexSet once = formula.kept();
    IndexSet twice = 0;
    bool plain = formula.summary.indices <= max_static_indices && formula.summary.sparse_operands == 0;
    for (int id = 0; id < count && plain; ++id) {
        const Node& node = formula.nodes[id];
        const bool tensor = node.kind == NodeKind::tensor;
        plain = !node.scalar.complex && (id == 1 || id == 2 || tensor || node.kind == NodeKind::number) &&
                (!tensor || node.scalar.precision == formula.summary.precision);
        if (tensor && id > 0) {
            ++tensors;
            twice |= once & node.free;
            once |= node.free;
        }
    }
    for (const Mode& mode : formula.modes) {
        plain = plain && mode.fixed.extent > 0 && mode.fixed.stride != 0;
    }
    return plain && tensors >= 2 && tensors <= max_exact_operands && twice == once;
}

/// Stages 4 and 5 at compile time.
class StaticScheduler {
public:
    constexpr explicit StaticScheduler(const Formula& formula) {
        Layout layouts[max_indices * 2];
        if (!is_static_product(formula) || formula.modes.size() > std::size(layouts)) {
            return;
        }
        for (std::size_t mode = 0; mode < formula.modes.size(); ++mode) {
            layouts[mode] = formula.modes[mode].fixed;
        }
        find_extents(formula, layouts, network_.extents);
        for (const Node& node : formula.nodes) {
            if (node.kind == NodeKind::tensor) {
                read_operand(formula, node, layouts);
            }
        }
        const Order order = best_order(network_);
        plan.applies = order.cost <= max_static_work;
        for (int step = 0; plan.applies && step < order.count; ++step) {
            add_step(step, order.pairs[step], step + 1 == order.count);
        }
    }

    StaticPlan plan;

private:
    struct Strided {
        IndexSet indices = 0;
        Size strides[max_static_indices]{};
    };

    constexpr void read_operand(const Formula& formula, const Node& node, const Layout* layouts) {
        Strided& input = node.argument == 0 ? target_ : inputs_[network_.count];
        input.indices = node.free;
        for (const int index : Members{node.free}) {
            input.strides[index] = stride_along(formula, node, index, layouts, network_.extents);
        }
        if (node.argument == 0) {
            network_.kept = node.free;
        } else {
            plan.operands[plan.tensors++] = node.argument;
            network_.operands[network_.count++] = node.free;
        }
    }

    /// A temporary runs fastest along the longest index that an input has contiguous.
    constexpr int best_row(IndexSet indices, const Strided& left, const Strided& right) const {
        int best = -1;
        Size best_score = 0;
        for (const int index : Members{indices}) {
            const bool contiguous = left.strides[index] <= 1 && right.strides[index] <= 1;
            const Size score = network_.extents[index] * (contiguous ? 4 : 1);
            best = score > best_score ? index : best;
            best_score = score > best_score ? score : best_score;
        }
        return best;
    }

    constexpr void add_step(int number, const Pair& pair, bool last) {
        const Strided& left = inputs_[pair.left];
        const Strided& right = inputs_[pair.right];
        Strided& out = inputs_[plan.tensors + number];
        const int row = best_row(pair.result, left, right);
        plan.applies = row < 0 || network_.extents[row] <= max_static_row;
        if (last) {
            out = target_;
        } else {
            out.indices = pair.result;
            Size size = row < 0 ? 1 : network_.extents[row];
            for (const int index : Members{pair.result}) {
                out.strides[index] = index == row ? 1 : size;
                size *= index == row ? 1 : network_.extents[index];
            }
            plan.offsets[number + 1] = plan.offsets[number] + size;
        }
        StaticStep& step = plan.steps[number];
        step.left = pair.left;
        step.right = pair.right;
        const auto loop = [&](int index) {
            return StaticStep::Loop{network_.extents[index], out.strides[index], left.strides[index],
                                    right.strides[index]};
        };
        for (const int index : Members{pair.result}) {
            (index == row ? step.row : step.loops[step.count++]) = loop(index);
        }
        step.kept = step.count;
        for (const int index : Members{(left.indices | right.indices) & ~pair.result}) {
            step.loops[step.count++] = loop(index);
        }
    }

    Network network_;
    Strided target_;
    Strided inputs_[2 * max_exact_operands];
};

} // namespace eintrain::detail
