// One operand at coordinates among dense ones, straight from its pattern: a sparse matrix times a vector,
// a selection, a product on the stored entries of a target.
#include "../kernels/job.hpp"
#include "multiply.hpp"

#include <algorithm>

namespace eintrain::detail {
namespace {

static_assert(max_point_order == max_sparse_order);

/// From this many contiguous lanes on, the lists of the gather kernel repay their making; sooner in a
/// plan, which keeps them.
constexpr Size max_contiguous_lanes = 96;

/// The one sparse operand of a product that the kernel can take, or null.
const Node* driver_of(const Call& call) {
    const Formula& formula = *call.formula;
    const auto tensors = std::ranges::count(formula.nodes, NodeKind::tensor, &Node::kind);
    if (formula.summary.sparse_operands != 1 || tensors < 2 || tensors > max_point_factors + 1 ||
        !is_plain_product(formula)) {
        return nullptr;
    }
    const Node& driver = *std::ranges::find(formula.nodes, true, &Node::sparse);
    return is_whole_at_points(call, driver) && (driver.argument != 0 || sparse_operand(call, driver).projects)
               ? &driver
               : nullptr;
}

/// The number of entries of a dense target that has no gaps and no negative strides, or −1.
Size compact_size(const Call& call, const Node& target) {
    Size entries = 1;
    for (const int index : Members{target.free}) {
        entries *= call.extents[index];
    }
    const Reach reach = reach_of(target, nullptr, call.layouts);
    return reach.begin == 0 && reach.end == entries * target.scalar.bytes() ? entries : -1;
}

template <class T>
bool run_as(const SparseContext& context, const Node& driver, int lane, const KernelSet<T>& set) {
    const Call& call = context.call;
    const Formula& formula = *call.formula;
    const Pattern& pattern = **sparse_operand(call, driver).pattern;
    const Node& target = formula.nodes[Formula::target];
    const Assignment assignment = formula.summary.assignment;
    PointJob<T> job; // NOLINT(*-member-init): filled as far as the kernel reads it
    job.positions = pattern.begins().data();
    job.count = static_cast<Size>(pattern.entries());
    job.order = static_cast<Size>(pattern.order());
    job.lanes = lane < 0 ? 1 : call.extents[lane];
    job.alpha = scale_of<T>(call);
    job.factors = -1;
    bool contiguous = true;
    Reach written{};
    for (const Node& node : formula.nodes) {
        if (node.kind == NodeKind::tensor) {
            const auto stride = [&](int index) {
                return node.sparse ? 0 : stride_along(formula, node, index, call.layouts, call.extents);
            };
            auto& tensor = job.tensors[++job.factors];
            tensor.data = static_cast<T*>(node.sparse ? const_cast<void*>(sparse_operand(call, node).values)
                                                      : call.data[node.argument]);
            tensor.by_point = Size{node.sparse};
            tensor.by_lane = lane < 0 ? 0 : stride(lane);
            for (int mode = 0; mode < job.order; ++mode) {
                tensor.by_mode[mode] =
                    stride(formula.slots[formula.modes[driver.first_mode + mode].first_slot]);
            }
            contiguous = contiguous && (node.sparse || tensor.by_lane == 1);
            const Reach reach = reach_of(call, node);
            if (&node != &target && written.meets(reach)) {
                return false;
            }
            written = &node == &target ? reach : written;
        }
    }
    const Size to_clear =
        assignment != Assignment::assign ? 0 : (target.sparse ? job.count : compact_size(call, target));
    const Size most = context.again != nullptr ? max_contiguous_lanes / 8 : max_contiguous_lanes;
    if (to_clear < 0 || (job.lanes > most && (contiguous || !contains(target.free, lane)))) {
        return false;
    }
    if (context.explanation != nullptr) {
        context.explanation->flops = 2.0 * static_cast<double>(job.count) * static_cast<double>(job.lanes);
        context.explanation->steps.push_back(
            {Kernel::points, context.explanation->formula, context.explanation->flops, 0});
        return true;
    }
    std::fill_n(job.tensors[0].data, to_clear, T{0});
    set.points(job);
    return true;
}

} // namespace

bool is_plain_product(const Formula& formula) {
    const auto is_plain = [&](const Node& node) {
        return !node.scalar.complex &&
               (node.kind == NodeKind::number ||
                (node.kind == NodeKind::tensor && node.scalar.precision == formula.summary.precision));
    };
    return is_plain(formula.nodes[Formula::target]) &&
           std::ranges::all_of(formula.nodes.subspan(Formula::root + 2), is_plain);
}

bool is_whole_at_points(const Call& call, const Node& operand) {
    if (!operand.sparse || sparse_operand(call, operand).pattern == nullptr) {
        return false;
    }
    const SparseOperand& sparse = sparse_operand(call, operand);
    const std::vector<std::size_t>& shape = (*sparse.pattern)->shape();
    bool whole = (*sparse.pattern)->has_points() && std::popcount(operand.free) == std::ssize(shape) &&
                 operand.end_mode - operand.first_mode == std::ssize(shape);
    for (std::size_t mode = 0; whole && mode < shape.size(); ++mode) {
        const Mode& described = call.formula->modes[operand.first_mode + mode];
        whole = described.end_slot == described.first_slot + 1 && sparse.slices[mode].step == 1 &&
                sparse.slices[mode].length == static_cast<Size>(shape[mode]);
    }
    return whole;
}

bool run_on_points(const SparseContext& context) {
    const Call& call = context.call;
    const Node* driver = driver_of(call);
    const int indices = call.formula->summary.indices;
    if (driver == nullptr || indices > std::popcount(driver->free) + 1 ||
        std::count(call.extents, call.extents + indices, 0) > 0) {
        return false;
    }
    const int lane = indices > std::popcount(driver->free) ? first_of(~driver->free) : -1;
    return call.formula->summary.precision == Precision::full
               ? run_as(context, *driver, lane, kernels().full)
               : run_as(context, *driver, lane, kernels().single);
}

} // namespace eintrain::detail
