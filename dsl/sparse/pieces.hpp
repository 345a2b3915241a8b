// Every operand of a sparse formula as a list of strided boxes over the formula's indices.
// A dense tensor is one box, a block-sparse one several, and an entry at a coordinate is a point.
#pragma once

#include <eintrain/dsl/bind.hpp>
#include <eintrain/dsl/pattern.hpp>

#include <array>
#include <functional>
#include <vector>

namespace eintrain::detail {

/// A piece along one index. The stride counts entries.
struct Side {
    Size begin = 0;
    Size extent = 1;
    Size stride = 0;

    Size end() const { return begin + extent; }
    bool operator==(const Side&) const = default;
};

/// A box over all indices of a formula. Strides are not used.
using Region = std::array<Side, max_indices>;

struct Pieces {
    IndexSet indices = 0;
    std::vector<Side> sides;   ///< for each piece, one for each index, ascending
    std::vector<Size> offsets; ///< of each piece's first entry
    char* data = nullptr;
    ScalarKind scalar;
    bool conjugated = false;
    bool dense = false;
    std::shared_ptr<std::vector<char>> storage; ///< of a temporary

    std::size_t rank() const { return std::popcount(indices); }
    std::size_t count() const { return offsets.size(); }
    std::size_t place_of(int index) const { return std::popcount(indices & (only(index) - 1)); }
    const Side& side(std::size_t piece, int index) const { return sides[piece * rank() + place_of(index)]; }
    std::span<const Side> sides_of(std::size_t piece) const {
        return {sides.data() + piece * rank(), rank()};
    }
    bool only_points() const;
    double entries() const;

    /// Where a piece has the first entry of a region that lies within it.
    Size offset_in(std::size_t piece, const Region& region) const {
        Size offset = offsets[piece];
        const Side* side = sides.data() + piece * rank();
        for (const int index : Members{indices}) {
            offset += (region[index].begin - side->begin) * side->stride;
            ++side;
        }
        return offset;
    }
};

inline double volume_of(const Region& region, IndexSet indices) {
    double volume = 1;
    for (const int index : Members{indices}) {
        volume *= static_cast<double>(region[index].extent);
    }
    return volume;
}

inline const SparseOperand& sparse_operand(const Call& call, const Node& node) {
    return *static_cast<const SparseOperand*>(call.data[node.argument]);
}

/// Throws if a temporary of that size is past the memory limit.
void check_bytes(double bytes);

/// The bytes that a tensor of a call reaches, dense or sparse.
Reach reach_of(const Call& call, const Node& tensor);

/// The pieces of an operand, after its slices, diagonals and products of indices.
Pieces pieces_of(const Call& call, const Node& operand);

/// Zeros in the given disjoint boxes. `sides` need no strides. Throws past the memory limit.
Pieces zeros_in(IndexSet indices, std::vector<Side> sides, std::size_t count, ScalarKind scalar);

/// Zeros in one dense box, which is contiguous along `fastest` if that is an index.
Pieces dense_zeros(IndexSet indices, const Size* extents, ScalarKind scalar, int fastest = -1);

/// Zeros in the cells of the coarsest grid that has all the given boxes as unions of cells.
Pieces zeros_covering(IndexSet indices, const std::vector<Side>& boxes, std::size_t count, ScalarKind scalar);

/// Calls `visit(region, pieces)` for each choice of one piece an operand that have a region in common.
void for_each_meeting(std::span<const Pieces* const> operands, const Size* extents,
                      const std::function<void(const Region&, std::span<const std::size_t>)>& visit);

/// Calls `visit(positions, offset)` for each entry, with one position for each index, ascending.
void for_each_entry(const Pieces& pieces, const auto& visit) {
    std::array<Size, max_indices> positions{};
    for (std::size_t piece = 0; piece < pieces.count(); ++piece) {
        const std::span<const Side> sides = pieces.sides_of(piece);
        bool more = true;
        for (std::size_t k = 0; k < sides.size(); ++k) {
            positions[k] = sides[k].begin;
            more = more && sides[k].extent > 0;
        }
        for (Size offset = pieces.offsets[piece]; more;) {
            visit(positions.data(), offset);
            more = false;
            for (std::size_t k = sides.size(); k-- > 0 && !more;) {
                more = ++positions[k] < sides[k].end();
                offset += more ? sides[k].stride : (1 - sides[k].extent) * sides[k].stride;
                positions[k] = more ? positions[k] : sides[k].begin;
            }
        }
    }
}

} // namespace eintrain::detail
