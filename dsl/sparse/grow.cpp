// A block target keeps its blocks, and gains those that a value needs beyond them.
#include "../spelling.hpp"
#include "multiply.hpp"

#include <eintrain/dsl/error.hpp>

#include <algorithm>

namespace eintrain::detail {
namespace {

/// The cells of a grid that lie outside the target's pieces, and in which the value is not all zero.
Pieces cells_beyond(const SparseContext& context, const Pieces& target, const Pieces& value) {
    std::vector<Side> boxes = value.sides;
    boxes.insert(boxes.end(), target.sides.begin(), target.sides.end());
    const Pieces cells = zeros_covering(value.indices, boxes, value.count() + target.count(), value.scalar);
    multiply(context, cells, {{value}}, true);
    std::vector<bool> covered(cells.count());
    for_each_meeting(
        std::array{&target, &cells}, context.call.extents,
        [&](const Region& /*region*/, std::span<const std::size_t> chosen) { covered[chosen[1]] = true; });
    Pieces beyond{.indices = cells.indices};
    with_type(cells.scalar, [&]<class T>(T zero) {
        const auto* entries = reinterpret_cast<const T*>(cells.data);
        const auto all = static_cast<Size>(cells.entries());
        for (std::size_t cell = 0; cell < cells.count(); ++cell) {
            const T* end = entries + (cell + 1 < cells.count() ? cells.offsets[cell + 1] : all);
            if (!covered[cell] &&
                std::any_of(entries + cells.offsets[cell], end, [zero](T entry) { return entry != zero; })) {
                std::ranges::copy(cells.sides_of(cell), std::back_inserter(beyond.sides));
                beyond.offsets.push_back(0);
            }
        }
    });
    return beyond;
}

/// The target's pattern with these cells after its own blocks. Under a diagonal, a step or a product of
/// indices a cell is no box of the tensor, and becomes points.
std::shared_ptr<const Pattern> pattern_with(const Call& call, const SparseOperand& target,
                                            const Pieces& cells) {
    const Pattern& old = **target.pattern;
    std::vector<std::size_t> begins = old.begins();
    std::vector<std::size_t> extents;
    for (std::size_t k = 0; k < begins.size(); ++k) {
        extents.push_back(old.extent(k / old.order(), k % old.order()));
    }
    const std::span slices(target.slices, old.order());
    const int modes = call.formula->nodes[Formula::target].end_mode;
    if (static_cast<int>(cells.rank()) == modes &&
        std::ranges::all_of(call.formula->modes.first(modes),
                            [](const Mode& mode) { return mode.end_slot == mode.first_slot + 1; }) &&
        std::ranges::all_of(slices, [](const Slice& slice) { return slice.step == 0 || slice.step == 1; })) {
        auto side = cells.sides.begin();
        for (std::size_t cell = 0; cell < cells.count(); ++cell) {
            for (const Slice& slice : slices) {
                const Side along = slice.step == 0 ? Side{} : *side++;
                begins.push_back(static_cast<std::size_t>(slice.begin + along.begin));
                extents.push_back(static_cast<std::size_t>(along.extent));
            }
        }
    } else {
        for_each_entry(cells, [&](const Size* position, Size /*offset*/) {
            append_position(call, cells, position, slices, begins);
        });
        extents.resize(begins.size(), 1);
    }
    return std::make_shared<const Pattern>(old.shape(), std::move(begins), std::move(extents));
}

} // namespace

bool lies_within(const Call& call, const PieceProduct& product, const Pieces& target) {
    if (product.factors.empty() && product.scale == 0) {
        return true;
    }
    std::vector<const Pieces*> operands = product.operands();
    IndexSet indices = 0;
    for (const Pieces* operand : operands) {
        indices |= operand->indices;
    }
    // Pieces are disjoint, so the volumes of their meetings add up.
    const auto volume = [&] {
        double total = 0;
        for_each_meeting(operands, call.extents,
                         [&](const Region& region, auto /*chosen*/) { total += volume_of(region, indices); });
        return total;
    };
    double whole = volume();
    for (const int index : Members{target.indices & ~indices}) {
        whole *= static_cast<double>(call.extents[index]);
    }
    operands.push_back(&target);
    indices |= target.indices;
    return volume() == whole;
}

void assign_growing(const SparseContext& context, const Pieces& value) {
    const Call& call = context.call;
    const Node& node = call.formula->nodes[Formula::target];
    const auto& target = *static_cast<const SparseOperand*>(call.data[0]);
    const bool accumulate = call.formula->summary.assignment != Assignment::assign;
    const Pieces pieces = pieces_of(call, node);
    const Pieces beyond = cells_beyond(context, pieces, value);
    if (beyond.count() == 0) {
        return multiply(context, pieces, {{value}}, accumulate);
    }
    if (target.replace == nullptr) {
        fail("a value is not zero outside the pattern of a SparseView, which cannot grow; to drop it, assign "
             "to projected(target), in {}",
             formula_text(call));
    }
    const auto pattern = pattern_with(call, target, beyond);
    std::vector<char> entries(pattern->entries() * node.scalar.bytes());
    std::copy_n(static_cast<const char*>(target.values), (*target.pattern)->entries() * node.scalar.bytes(),
                entries.data());
    SparseOperand grown = target;
    grown.pattern = &pattern;
    grown.values = entries.data();
    void* const data[] = {&grown};
    multiply(context, pieces_of({call.formula, call.names, data, call.layouts, call.extents}, node),
             {{value}}, accumulate);
    target.replace(target.tensor, pattern, entries.data());
}

} // namespace eintrain::detail
