// Writes a plan as text and as a drawing.
#include "rewrite/rewrites.hpp"
#include "run/execute.hpp"
#include "schedule/schedule.hpp"
#include "sparse/multiply.hpp"
#include "spelling.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/explain.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace eintrain {
namespace detail {
namespace {

std::string box_text(const Call& call, const Box& box, std::span<const IndexPair> pairs) {
    if (box.label == constants_buffer) {
        return "1";
    }
    std::vector<int> order = fastest_first(box);
    std::ranges::reverse(order);
    std::string indices;
    for (const int index : order) {
        const auto pair = std::ranges::find(pairs, index, &IndexPair::first);
        indices += (indices.empty() ? "" : ",") + index_text(call, index);
        indices += pair != pairs.end() && !box.has(pair->second) && box.label < 0
                       ? "≤" + index_text(call, pair->second)
                       : "";
    }
    return fmt::format(
        "{}({})", box.label < 0 ? fmt::format("t{}", -box.label) : operand_name(call, box.label), indices);
}

std::string operation_text(const Call& call, const Operation& operation, std::span<const IndexPair> pairs) {
    std::string right = box_text(call, operation.a, pairs);
    for (const auto& other : {operation.b, operation.y}) {
        right += other ? " * " + box_text(call, *other, pairs) : "";
    }
    right = operation.kernel == Kernel::function ? "f(" + right + ")" : right;
    right = operation.kernel == Kernel::pair_products ? "pairs of " + right : right;
    return fmt::format("{} {} {}", box_text(call, operation.out, pairs), operation.accumulate ? "+=" : "=",
                       right);
}

/// Operands are nodes, and indices edges. An index with more than two ends meets in a dot.
std::string drawing(const Call& call) {
    const Formula& formula = *call.formula;
    std::string dot = "graph network {\n  node [shape=circle];\n";
    std::vector<std::vector<std::string>> ends(formula.summary.indices);
    for (const Node& node : formula.nodes.subspan(Formula::root)) {
        if (node.is_leaf() && node.kind != NodeKind::number) {
            dot += fmt::format("  n{} [label=\"{}\"];\n", node.argument, operand_name(call, node.argument));
            for (const Mode& mode : formula.modes.subspan(node.first_mode, node.end_mode - node.first_mode)) {
                for (int slot = mode.first_slot; slot < mode.end_slot; ++slot) {
                    ends[formula.slots[slot]].push_back(fmt::format("n{}", node.argument));
                }
            }
        }
    }
    for (int index = 0; index < formula.summary.indices; ++index) {
        const std::string label = fmt::format("\"{} = {}\"", index_text(call, index), call.extents[index]);
        if (contains(formula.kept(), index)) {
            dot += fmt::format("  open{} [shape=none, label=\"\", width=0, height=0];\n", index);
            ends[index].push_back(fmt::format("open{}", index));
        }
        if (ends[index].size() == 2) {
            dot += fmt::format("  {} -- {} [label={}];\n", ends[index][0], ends[index][1], label);
            continue;
        }
        dot += fmt::format("  shared{} [shape=point, xlabel={}];\n", index, label);
        for (const std::string& end : ends[index]) {
            dot += fmt::format("  {} -- shared{};\n", end, index);
        }
    }
    return dot + "}\n";
}

/// One flop for each factor of each term, at each position of the loops around it.
double direct_flops(const Call& call) {
    double flops = 0;
    const auto nodes = call.formula->nodes;
    for (int id = Formula::root + 1; id < static_cast<int>(nodes.size()); ++id) {
        double count = nodes[id].kind == NodeKind::product ? 0 : 1;
        for (const int index : Members{loops_around(*call.formula, id)}) {
            count *= static_cast<double>(call.extents[index]);
        }
        flops += count;
    }
    return flops;
}

} // namespace

Explanation explain_call(const Call& call, Route route) {
    Explanation plan{.formula = formula_text(call), .graphviz = drawing(call)};
    for (int index = 0; index < call.formula->summary.indices; ++index) {
        plan.extents +=
            fmt::format("{}{} = {}", index > 0 ? ", " : "", index_text(call, index), call.extents[index]);
    }
    if (call.formula->summary.sparse_operands > 0) {
        run_sparse({call, &plan});
        return plan;
    }
    if (route == Route::direct_nest) {
        plan.flops = direct_flops(call);
        plan.steps.push_back({Kernel::direct_nest, plan.formula, plan.flops, 0});
        return plan;
    }
    // The static nest follows the same order as the kernels would.
    std::vector<Record> records;
    const Program program = schedule(call, overlaps_target(call), &records);
    SlicedPlan sliced{1, program.bytes(1)};
    try {
        sliced = fits_memory(program) ? sliced : plan_slices(call);
    } catch (const Error&) { // a plan that cannot run can still be shown
    }
    plan.slices = static_cast<std::size_t>(sliced.slices);
    plan.temporary_bytes = static_cast<std::size_t>(sliced.bytes);
    std::vector<IndexPair> pairs;
    for (const Record& record : records) {
        pairs.insert(pairs.end(), record.operation.pairs.begin(), record.operation.pairs.end());
        plan.steps.push_back({route == Route::static_nest ? Kernel::static_nest : record.kernel,
                              operation_text(call, record.operation, pairs), record.flops,
                              static_cast<std::size_t>(record.chunk)});
        plan.flops += record.flops;
        if (record.kernel == Kernel::unpack_pairs) {
            pairs.clear();
        }
    }
    return plan;
}

} // namespace detail

std::string_view name(Kernel kernel) {
    constexpr std::string_view names[] = {"static nest",  "direct nest", "loops",   "tiles",  "fused tiles",
                                          "dots",         "fused dots",  "gemm",    "syrk",   "pair products",
                                          "unpack pairs", "function",    "convert", "pieces", "gather",
                                          "points",       "custom"};
    return names[static_cast<int>(kernel)];
}

std::string Explanation::text() const {
    std::string lines = fmt::format("{}\n", formula);
    lines += extents.empty() ? "" : fmt::format("  with {}\n", extents);
    for (const Step& step : steps) {
        lines += fmt::format("  {}. {}  [{}{}, {:.3g} flops]\n", &step - steps.data() + 1, step.formula,
                             name(step.kernel),
                             step.chunk > 0 ? fmt::format(", in chunks of {}", step.chunk) : "", step.flops);
    }
    return lines + fmt::format("  {:.3g} flops, {} bytes of temporaries{}\n", flops, temporary_bytes,
                               slices > 1 ? fmt::format(", in {} slices", slices) : "");
}

} // namespace eintrain
