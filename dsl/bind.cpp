// The checks of a call that are not worth inlining: conflicting extents, ranges and overlap.
#include "spelling.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/indexed.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace eintrain::detail {
namespace {

const Node& owner_of(const Formula& formula, int mode) {
    return *std::ranges::find_if(formula.nodes,
                                 [mode](const Node& node) { return node.is_leaf() && mode < node.end_mode; });
}

/// "3 in A(i,k)", for the first mode where the index stands alone.
std::string extent_source(const Call& call, int index) {
    const Formula& formula = *call.formula;
    for (int mode = 0; mode < static_cast<int>(formula.modes.size()); ++mode) {
        const Mode& described = formula.modes[mode];
        if (described.sized && described.end_slot == described.first_slot + 1 &&
            formula.slots[described.first_slot] == index) {
            return fmt::format("{} in {}", call.extents[index], operand_text(call, owner_of(formula, mode)));
        }
    }
    return fmt::format("{}", call.extents[index]);
}

[[noreturn]] void throw_conflict(const Call& call, int mode) {
    const Formula& formula = *call.formula;
    const Mode& described = formula.modes[mode];
    const Node& owner = owner_of(formula, mode);
    const Size extent = call.layouts[mode].extent;
    const bool unequal_delta = owner.kind == NodeKind::delta && !described.sized;
    if (described.end_slot == described.first_slot + 1 && !unequal_delta) {
        const int index = formula.slots[described.first_slot];
        fail("index {} has extent {} but {} in {}, in {}", index_text(call, index),
             extent_source(call, index), extent, operand_text(call, owner), formula_text(call));
    }
    std::string known;
    for (int slot = described.first_slot - int{unequal_delta}; slot < described.end_slot; ++slot) {
        if (const int index = formula.slots[slot]; call.extents[index] != dynamic) {
            known += fmt::format("{}index {} has extent {}", known.empty() ? "" : " and ",
                                 index_text(call, index), extent_source(call, index));
        }
    }
    if (unequal_delta) {
        fail("{} needs equal extents, but {}, in {}", operand_text(call, owner), known, formula_text(call));
    }
    fail("a product of indices has extent {} in {}, but {}, in {}", extent, operand_text(call, owner), known,
         formula_text(call));
}

/// Views that interleave, such as two columns of a matrix, reach over each other and share no entry.
bool interleave(const Call& call, const Node& target, const Node& operand) {
    Size period = 0;
    for (const Node* node : {&target, &operand}) {
        for (const Layout& layout :
             std::span(call.layouts + node->first_mode, call.layouts + node->end_mode)) {
            period = std::gcd(period, layout.extent > 1 ? layout.stride * node->scalar.bytes() : 0);
        }
    }
    if (period == 0) {
        return false;
    }
    const auto apart = reinterpret_cast<std::intptr_t>(call.data[operand.argument]) -
                       reinterpret_cast<std::intptr_t>(call.data[0]);
    const Size phase = (apart % period + period) % period;
    return phase >= target.scalar.bytes() && period - phase >= operand.scalar.bytes();
}

bool any_overlapping(const Call& call, const auto& counts) {
    const Node& target = call.formula->nodes[Formula::target];
    const Reach written = reach_of(target, call.data[0], call.layouts);
    return call.data[0] != nullptr &&
           std::ranges::any_of(call.formula->nodes.subspan(Formula::root), [&](const Node& node) {
               return node.kind == NodeKind::tensor &&
                      written.meets(reach_of(node, call.data[node.argument], call.layouts)) &&
                      !interleave(call, target, node) && counts(node);
           });
}

} // namespace

void bind_extents(const Call& call) {
    if (const int mode = find_extents(*call.formula, call.layouts, call.extents); mode >= 0) {
        throw_conflict(call, mode);
    }
}

bool overlaps_target(const Call& call) {
    return any_overlapping(call, [](const Node& /*operand*/) { return true; });
}

bool overlaps_only_in_place(const Call& call) {
    const Formula& formula = *call.formula;
    const Node& target = formula.nodes[Formula::target];
    return !any_overlapping(call, [&](const Node& operand) {
        bool same =
            call.data[operand.argument] == call.data[0] && operand.scalar.bytes() == target.scalar.bytes();
        for (const int index : Members{target.free | operand.free}) {
            same = same && stride_along(formula, target, index, call.layouts, call.extents) ==
                               stride_along(formula, operand, index, call.layouts, call.extents);
        }
        return !same;
    });
}

Size checked_length(std::size_t mode, Size begin, Size end, Size step, Size extent) {
    const Size low = step > 0 ? 0 : -1;
    const Size high = step > 0 ? extent : extent - 1;
    if (step == 0 || std::min(begin, end) < low || std::max(begin, end) > high ||
        (step > 0 ? begin > end : begin < end)) {
        fail("the range from {} to {} in steps of {} does not fit mode {}, which has extent {}", begin, end,
             step, mode, extent);
    }
    return begin == end ? 0 : (end - begin - (step > 0 ? 1 : -1)) / step + 1;
}

} // namespace eintrain::detail
