#include "pieces.hpp"

#include "rows.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

namespace eintrain::detail {
namespace {

Size floor_divide(Size x, Size y) {
    return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
}

/// Reads the pieces of a pattern through an operand's subscripts.
class Subscripting {
public:
    Subscripting(const Call& call, const Node& node, Pieces& result)
        : call_(call), node_(node), operand_(*static_cast<const SparseOperand*>(call.data[node.argument])),
          pattern_(**operand_.pattern), result_(result) {
        for (std::size_t piece = 0; piece < pattern_.pieces(); ++piece) {
            add(piece);
        }
    }

private:
    void add(std::size_t piece) {
        auto offset = static_cast<Size>(pattern_.start(piece));
        Size stride = 1;
        int mode = node_.end_mode;
        for (std::size_t stored = pattern_.order(); stored-- > 0;) {
            const Slice& slice = operand_.slices[stored];
            const auto low = static_cast<Size>(pattern_.begin(piece, stored)) - slice.begin;
            const auto extent = static_cast<Size>(pattern_.extent(piece, stored));
            // The positions k of the slice with low ≤ k · step ≤ high.
            const Size step = slice.step == 0 ? 1 : slice.step;
            const Size high = low + extent - 1;
            const Size first =
                std::max<Size>(0, step == 1 ? low : -floor_divide(-(step > 0 ? low : high), step));
            const Size last =
                std::min(slice.length - 1, step == 1 ? high : floor_divide(step > 0 ? high : low, step));
            if (first > last) {
                return;
            }
            offset += (first * step - low) * stride;
            if (slice.step != 0) {
                modes_[--mode - node_.first_mode] = {first, last - first + 1, stride * step};
            }
            stride *= extent;
        }
        assign(node_.first_mode, offset);
    }

    /// A range of a product of indices is no box, so such a mode is taken position by position.
    void assign(int mode, Size offset) {
        if (mode == node_.end_mode) {
            return emit(offset);
        }
        const Mode& described = call_.formula->modes[mode];
        const int first_slot = call_.formula->modes[node_.first_mode].first_slot;
        const Side side = modes_[mode - node_.first_mode];
        if (described.end_slot == described.first_slot + 1) {
            slots_[described.first_slot - first_slot] = side;
            return assign(mode + 1, offset);
        }
        for (Size k = 0; k < side.extent; ++k) {
            Size rest = side.begin + k;
            for (int slot = described.end_slot; slot-- > described.first_slot;) {
                const Size extent = call_.extents[call_.formula->slots[slot]];
                slots_[slot - first_slot] = {rest % extent, 1, 0};
                rest /= extent;
            }
            assign(mode + 1, offset + k * side.stride);
        }
    }

    /// An index that stands in several slots runs over the positions that they share.
    void emit(Size offset) {
        const std::size_t start = result_.sides.size();
        const bool has_modes = node_.first_mode < node_.end_mode;
        const int first_slot = has_modes ? call_.formula->modes[node_.first_mode].first_slot : 0;
        const int end_slot = has_modes ? call_.formula->modes[node_.end_mode - 1].end_slot : 0;
        for (const int index : Members{node_.free}) {
            Size begin = 0;
            Size end = call_.extents[index];
            Size stride = 0;
            for (int slot = first_slot; slot < end_slot; ++slot) {
                if (const Side& side = slots_[slot - first_slot]; call_.formula->slots[slot] == index) {
                    begin = std::max(begin, side.begin);
                    end = std::min(end, side.end());
                    stride += side.stride;
                    offset -= side.begin * side.stride;
                }
            }
            if (begin >= end) {
                return result_.sides.resize(start);
            }
            offset += begin * stride;
            result_.sides.push_back({begin, end - begin, stride});
        }
        result_.offsets.push_back(offset);
    }

    const Call& call_;
    const Node& node_;
    const SparseOperand& operand_;
    const Pattern& pattern_;
    Pieces& result_;
    std::array<Side, max_sparse_order> modes_;
    std::vector<Side> slots_{call_.formula->slots.size()};
};

} // namespace

void check_bytes(double bytes) {
    if (bytes > static_cast<double>(memory_limit())) {
        fail("a temporary of this contraction needs {:.3g} bytes, which is past the memory limit of {:.3g}; "
             "see set_memory_limit",
             bytes, static_cast<double>(memory_limit()));
    }
}

bool Pieces::only_points() const {
    return !dense && std::ranges::all_of(sides, [](const Side& side) { return side.extent == 1; });
}

double Pieces::entries() const {
    double total = 0;
    for (std::size_t piece = 0; piece < count(); ++piece) {
        double volume = 1;
        for (const Side& side : sides_of(piece)) {
            volume *= static_cast<double>(side.extent);
        }
        total += volume;
    }
    return total;
}

Reach reach_of(const Call& call, const Node& tensor) {
    if (!tensor.sparse) {
        return call.data[tensor.argument] == nullptr
                   ? Reach{}
                   : reach_of(tensor, call.data[tensor.argument], call.layouts);
    }
    const auto& sparse = *static_cast<const SparseOperand*>(call.data[tensor.argument]);
    const auto begin = reinterpret_cast<std::intptr_t>(sparse.values);
    return {begin, begin + (sparse.pattern == nullptr
                                ? 0
                                : static_cast<Size>((*sparse.pattern)->entries()) * tensor.scalar.bytes())};
}

Pieces pieces_of(const Call& call, const Node& operand) {
    const bool number = operand.kind == NodeKind::number;
    Pieces pieces{.indices = operand.free,
                  .data = static_cast<char*>(call.data[operand.argument]),
                  .scalar = {number ? call.formula->summary.precision : operand.scalar.precision,
                             operand.scalar.complex},
                  .conjugated = operand.conjugated,
                  .dense = !operand.sparse};
    if (pieces.dense) {
        for (const int index : Members{operand.free}) {
            pieces.sides.push_back({0, call.extents[index],
                                    stride_along(*call.formula, operand, index, call.layouts, call.extents)});
        }
        pieces.offsets = {0};
        return pieces;
    }
    const auto& sparse = *static_cast<const SparseOperand*>(call.data[operand.argument]);
    pieces.data = static_cast<char*>(const_cast<void*>(sparse.values));
    if (sparse.pattern != nullptr) {
        pieces.sides.reserve((*sparse.pattern)->pieces() * pieces.rank());
        pieces.offsets.reserve((*sparse.pattern)->pieces());
        Subscripting(call, operand, pieces);
    }
    return pieces;
}

Pieces zeros_in(IndexSet indices, std::vector<Side> sides, std::size_t count, ScalarKind scalar) {
    Pieces pieces{
        .indices = indices, .sides = std::move(sides), .offsets = std::vector<Size>(count), .scalar = scalar};
    check_bytes(pieces.entries() * static_cast<double>(scalar.bytes()));
    Size total = 0;
    for (std::size_t piece = 0; piece < count; ++piece) {
        Size stride = 1;
        for (std::size_t k = pieces.rank(); k-- > 0;) {
            Side& side = pieces.sides[piece * pieces.rank() + k];
            side.stride = stride;
            stride *= side.extent;
        }
        pieces.offsets[piece] = total;
        total += stride;
    }
    pieces.storage = std::make_shared<std::vector<char>>(total * scalar.bytes());
    pieces.data = pieces.storage->data();
    return pieces;
}

Pieces dense_zeros(IndexSet indices, const Size* extents, ScalarKind scalar, int fastest) {
    std::vector<Side> sides;
    for (const int index : Members{indices}) {
        sides.push_back({0, extents[index]});
    }
    Pieces pieces = zeros_in(indices, std::move(sides), 1, scalar);
    pieces.dense = true;
    if (fastest >= 0) {
        const std::size_t place = pieces.place_of(fastest);
        for (Side& later : std::span(pieces.sides).subspan(place + 1)) {
            later.stride *= extents[fastest];
        }
        pieces.sides[place].stride = 1;
    }
    return pieces;
}

Pieces zeros_covering(IndexSet indices, const std::vector<Side>& boxes, std::size_t count,
                      ScalarKind scalar) {
    const std::size_t rank = std::popcount(indices);
    if (rank == 0) {
        return zeros_in(indices, {}, std::min<std::size_t>(count, 1), scalar);
    }
    // Along an index where all boxes are thin, each position is a cell, and no cuts are needed.
    std::vector<std::vector<Size>> cuts(rank);
    for (std::size_t k = 0; k < rank; ++k) {
        bool thin = true;
        for (std::size_t box = 0; box < count && thin; ++box) {
            thin = boxes[box * rank + k].extent == 1;
        }
        for (std::size_t box = 0; box < count && !thin; ++box) {
            cuts[k].insert(cuts[k].end(), {boxes[box * rank + k].begin, boxes[box * rank + k].end()});
        }
        std::ranges::sort(cuts[k]);
        cuts[k].erase(std::unique(cuts[k].begin(), cuts[k].end()), cuts[k].end());
    }
    Pieces grid{.indices = indices, .sides = boxes, .offsets = std::vector<Size>(count)};
    for (std::size_t k = 0; k < grid.sides.size(); ++k) {
        if (const std::vector<Size>& along = cuts[k % rank]; !along.empty()) {
            const Size first = std::ranges::lower_bound(along, boxes[k].begin) - along.begin();
            grid.sides[k] = {first, std::ranges::lower_bound(along, boxes[k].end()) - along.begin() - first};
        }
    }
    check_bytes(grid.entries() * static_cast<double>(rank * sizeof(Side)));
    std::vector<Size> cells;
    for_each_entry(
        grid, [&](const Size* cell, Size /*offset*/) { std::copy_n(cell, rank, std::back_inserter(cells)); });
    std::vector<Size> distinct;
    distinct_rows<Size>(cells, rank, distinct);
    std::vector<Side> sides(distinct.size());
    for (std::size_t k = 0; k < distinct.size(); ++k) {
        const std::vector<Size>& along = cuts[k % rank];
        const Size cell = distinct[k];
        sides[k] = along.empty() ? Side{cell, 1} : Side{along[cell], along[cell + 1] - along[cell]};
    }
    return zeros_in(indices, std::move(sides), distinct.size() / rank, scalar);
}

} // namespace eintrain::detail
