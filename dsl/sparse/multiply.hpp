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

/// Runs or explains a formula with a sparse operand or target.
void run_sparse(const SparseContext& context);

/// Replaces a sparse target's pattern and entries by `value`, or adds that to them.
void store_in_target(const Call& call, const Pieces& value);

} // namespace eintrain::detail
