// Writes a new assignment on the indices of a call, from parts of its formula and from other tensors.
#pragma once

#include <eintrain/dsl/bind.hpp>

#include <vector>

namespace eintrain::detail {

/// The strides of a tensor, by index.
using Strides = std::array<Size, max_indices>;

/// Nodes come parent first, and the target before all.
class FormulaWriter {
public:
    /// The arithmetic has the original's precision, unless another is given.
    FormulaWriter(const Call& original, Assignment assignment, Precision precision = Precision::none);

    /// Starts a sum, a product, a function or a divisor. What follows is below it until `close`.
    int open(Node node);

    /// Starts a sum of one product, which has this sign and these free and summed indices.
    int open_term(Node product);

    /// Ends a node, and all that are still open below it.
    void close(int node);

    /// A dense tensor or a number, with a mode for each of its free indices. Returns its operand number.
    int add_leaf(Node node, void* address, const Strides& strides = {});

    /// A node of the original, with all that is below it. Dense tensors get a mode for each index.
    void copy(const Call& original, int id);

    /// The call, on these names and functions. It lasts until the writer changes or moves.
    Call call(const IndexName* names, const BoundFunction* functions);

    /// Gives an index another extent.
    void resize(int index, Size extent);

    /// Moves the address of each dense tensor so many positions along an index.
    void advance(int index, Size positions);

    // By operand number, and by mode. They may be changed between calls.
    std::vector<void*> data;
    std::vector<int> origins; ///< the original's operand that each was copied from, or -1
    std::vector<Layout> layouts;
    std::array<Size, max_indices> extents{};

private:
    int add_operand(Node node, void* address, int origin);

    std::vector<Node> nodes_;
    std::vector<Mode> modes_;
    std::vector<int> slots_;
    Formula formula_;
};

/// The strides of a dense operand of a call.
Strides strides_of(const Call& call, const Node& operand);

} // namespace eintrain::detail
