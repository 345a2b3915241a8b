// Walks a formula's sums, brackets, functions and deltas, and hands each product on.
#include "schedule.hpp"

#include "product.hpp"

#include <algorithm>

namespace eintrain::detail {
namespace {

/// The first operand with the same address and entry size. Schedules see a repeated operand by it.
int first_alias(const Call& call, const Node& operand) {
    for (const Node& node : call.formula->nodes.subspan(Formula::root)) {
        if (&node == &operand || operand.argument == 0) {
            break;
        }
        if (node.kind == NodeKind::tensor && call.data[node.argument] == call.data[operand.argument] &&
            node.scalar.bytes() == operand.scalar.bytes()) {
            return node.argument;
        }
    }
    return operand.argument;
}

class Scheduler {
public:
    Scheduler(const Call& call, std::vector<Record>* records)
        : call_(call), formula_(*call.formula), precision_(formula_.summary.precision), builder_(records) {
        for (int index = 0; index < formula_.summary.indices; ++index) {
            sizes_.of[index] = call.extents[index];
            (call.extents[index] == 0 ? empty_ : varying_) |= call.extents[index] == 1 ? 0 : only(index);
        }
    }

    Program schedule(bool target_overlaps) && {
        const Box target = operand_box(formula_.nodes[Formula::target]);
        const Assignment assignment = formula_.summary.assignment;
        const bool accumulate = assignment != Assignment::assign;
        const double sign = assignment == Assignment::subtract ? -1 : 1;
        if ((formula_.kept() & empty_) != 0) {
            return {};
        }
        // An extreme divisor starts the call anew, so no term may have been added before it.
        const bool may_restart = accumulate && !formula_.has_one_term() &&
                                 std::ranges::count(formula_.nodes, NodeKind::divisor, &Node::kind) > 0;
        if (target_overlaps || may_restart || target.scalar.precision != precision_) {
            const Box result =
                builder_.temporary(fastest_first(target), {precision_, target.scalar.complex}, sizes_);
            add_sum(Formula::root, result, false, sign);
            builder_.add(copy(target, result, accumulate), sizes_);
        } else {
            add_sum(Formula::root, target, accumulate, sign);
        }
        return std::move(builder_).finish();
    }

private:
    static Operation copy(const Box& to, const Box& from, bool accumulate) {
        Operation operation{.out = to, .a = from, .accumulate = accumulate};
        if (to.scalar.precision != from.scalar.precision) {
            operation.kernel = Kernel::convert;
        }
        return operation;
    }

    Box operand_box(const Node& node) const {
        const bool tensor = node.kind == NodeKind::tensor;
        Box box{.at = {tensor ? first_alias(call_, node) : node.argument},
                .scalar = {tensor ? node.scalar.precision : precision_, node.scalar.complex},
                .conjugated = node.conjugated,
                .indices = node.free & varying_,
                .label = node.argument};
        for (const int index : Members{box.indices}) {
            box.strides[index] = stride_along(formula_, node, index, call_.layouts, call_.extents) *
                                 (node.scalar.complex ? 2 : 1);
        }
        return box;
    }

    /// The layout for the value of a bracket: that of its largest operand, as far as it goes.
    std::vector<int> layout_for(int id) const {
        const IndexSet indices = formula_.nodes[id].free & varying_;
        Box largest;
        for (const Node& node : formula_.nodes.subspan(id, formula_.nodes[id].end - id)) {
            if (node.kind == NodeKind::tensor &&
                sizes_.volume(node.free & indices) > sizes_.volume(largest.indices & indices)) {
                largest = operand_box(node);
            }
        }
        std::vector<int> order = fastest_first(largest, indices);
        for (const int index : Members{indices & ~largest.indices}) {
            order.push_back(index);
        }
        return order;
    }

    /// A factor's value in the formula's precision: the operand itself, or a temporary.
    Box factor_box(int id) {
        const Node& node = formula_.nodes[id];
        const ScalarKind scalar{precision_, node.scalar.complex};
        if (node.is_leaf()) {
            const Box operand = operand_box(node);
            if (operand.scalar.precision == precision_) {
                return operand;
            }
            const Box converted = builder_.temporary(fastest_first(operand), scalar, sizes_);
            builder_.add(copy(converted, operand, false), sizes_);
            return converted;
        }
        Box value;
        if (node.kind == NodeKind::sum) {
            value = builder_.temporary(layout_for(id), scalar, sizes_);
            add_sum(id, value, false, 1);
        } else {
            const Box argument = factor_box(id + 1);
            const bool in_place = argument.scalar.complex == scalar.complex;
            value = in_place ? argument : builder_.temporary(fastest_first(argument), scalar, sizes_);
            builder_.add({.out = value, .a = argument, .kernel = Kernel::function, .function = id}, sizes_);
            if (!in_place) {
                builder_.release(argument);
            }
        }
        value.conjugated = node.conjugated;
        return value;
    }

    void add_sum(int id, const Box& out, bool accumulate, double sign) {
        for (const int child : formula_.children(id)) {
            add_product(child, out, accumulate, sign);
            accumulate = true;
        }
    }

    /// Between two kept indices, a delta confines the term to a diagonal.
    void apply_deltas(int id, ProductTerm& term, IndexSet& summed) {
        for_each_renaming(formula_, id, term.out.indices, [&](int from, int to) {
            if (term.out.has(from) && !term.accumulate) {
                builder_.add_zeros(term.out, sizes_);
                term.accumulate = true;
            }
            term.out.merge_index(from, to);
            for (Factor& factor : term.factors) {
                factor.box.merge_index(from, to);
            }
            summed &= ~only(from);
        });
    }

    void add_product(int id, const Box& out, bool accumulate, double sign) {
        const Node& product = formula_.nodes[id];
        if ((product.summed & empty_) != 0) {
            return accumulate ? void() : builder_.add_zeros(out, sizes_);
        }
        ProductTerm term{
            .out = out, .scale = {product.negated ? -sign : sign}, .accumulate = accumulate, .sizes = sizes_};
        std::vector<Box> numbers;
        for (const int child : formula_.children(id)) {
            if (formula_.nodes[child].kind == NodeKind::delta) {
                continue;
            }
            const Box box = factor_box(child);
            if (box.indices == 0 && !box.scalar.complex) {
                term.scale.numbers.push_back(numbers.emplace_back(box).at);
            } else {
                term.factors.push_back({box});
            }
        }
        IndexSet unused = product.summed & varying_;
        apply_deltas(id, term, unused);
        for (const Factor& factor : term.factors) {
            unused &= ~factor.box.indices;
        }
        term.scale.constant *= sizes_.volume(unused);
        schedule_product(builder_, std::move(term));
        for (const Box& number : numbers) {
            builder_.release(number);
        }
    }

    const Call& call_;
    const Formula& formula_;
    Precision precision_;
    Builder builder_;
    Sizes sizes_;
    IndexSet empty_ = 0;
    IndexSet varying_ = 0; ///< the indices of extent 2 or more
};

} // namespace

Program schedule(const Call& call, bool target_overlaps, std::vector<Record>* records) {
    return Scheduler(call, records).schedule(target_overlaps);
}

} // namespace eintrain::detail
