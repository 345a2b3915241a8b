// One product of operands that are lists of pieces.
#pragma once

#include "pieces.hpp"

#include <eintrain/dsl/explain.hpp>

#include <optional>

namespace eintrain::detail {

/// `scale * factors…`
struct PieceProduct {
    std::vector<Pieces> factors;
    double scale = 1;

    std::vector<const Pieces*> operands() const {
        std::vector<const Pieces*> all;
        all.reserve(factors.size() + 1);
        for (const Pieces& factor : factors) {
            all.push_back(&factor);
        }
        return all;
    }
};

/// What the steps of one sparse formula share.
struct SparseContext {
    const Call& call;
    Explanation* explanation = nullptr; ///< if set, steps are reported here, and the target is left alone

    /// If set, a gather that does the whole formula leaves here a way to do it again.
    std::function<void()>* again = nullptr;

    /// Returns whether the step is only to be reported.
    bool report(Kernel kernel, const Pieces& out, const PieceProduct& product, double points) const;
};

/// Writes zeros to all the pieces.
void set_zero(const SparseContext& context, const Pieces& out);

/// Adds the product to the pieces of `out`, or assigns it: one dense plan for each meeting of pieces.
void multiply(const SparseContext& context, const Pieces& out, const PieceProduct& product, bool accumulate);

/// The same by the gather kernel, where one sparse factor with small pieces meets dense ones that share
/// a long contiguous index. Returns false, and does nothing, if the product is not of that kind.
bool multiply_by_gather(const SparseContext& context, const Pieces& out, const PieceProduct& product,
                        bool accumulate);

/// A sum of products of doubles at points, in one pass, if the points fix every index. Otherwise nothing.
std::optional<Pieces> sum_at_points(const SparseContext& context, std::span<const PieceProduct> terms,
                                    IndexSet indices, ScalarKind scalar);

/// Runs or explains the whole formula by the points kernel. Returns false if it is not of that kind.
bool run_on_points(const SparseContext& context);

/// Runs a product of two operands at coordinates into a third. Returns false if the formula is not that.
bool run_row_wise(const SparseContext& context);

/// Whether a formula is one product of real tensors and numbers, in one precision.
bool is_plain_product(const Formula& formula);

/// The sign and the numbers of such a product.
template <class T>
T scale_of(const Call& call) {
    const Formula& formula = *call.formula;
    T scale = formula.nodes[Formula::root + 1].negated == (formula.summary.assignment == Assignment::subtract)
                  ? 1
                  : -1;
    for (const Node& node : formula.nodes) {
        scale *= node.kind == NodeKind::number ? *static_cast<const T*>(call.data[node.argument]) : 1;
    }
    return scale;
}

/// Whether an operand has points, and one index of its own for each whole mode.
bool is_whole_at_points(const Call& call, const Node& operand);

/// Runs or explains a formula with a sparse operand or target.
void run_sparse(const SparseContext& context);

/// Replaces a sparse target's pattern and entries by `value`, or adds that to them.
void store_in_target(const Call& call, const Pieces& value);

/// Whether every entry that a product can make non-zero is in the target's pieces.
bool lies_within(const Call& call, const PieceProduct& product, const Pieces& target);

/// Assigns or adds a value to a block target, which gains the blocks that it lacks.
void assign_growing(const SparseContext& context, const Pieces& value);

/// Appends where the target has the value's entry at this position, which has a number for each index.
void append_position(const Call& call, const Pieces& value, const Size* position,
                     std::span<const Slice> slices, std::vector<std::size_t>& positions);

} // namespace eintrain::detail
