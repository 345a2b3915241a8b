// Schedules one product of boxes.
#pragma once

#include "builder.hpp"

#include <eintrain/dsl/order.hpp>

namespace eintrain::detail {

/// An input of a product. With `pair` set, it stands for the products of two of the box's rows.
struct Factor {
    Box box;
    std::optional<IndexPair> pair;
};

/// `out = scale * factors…`, summed over the indices that `out` lacks. No extent is 0 or 1.
struct ProductTerm {
    Box out;
    std::vector<Factor> factors;
    Scale scale;
    bool accumulate = false;
    Sizes sizes;

    Network network() const;
};

/// Adds the operations of a term, and releases the temporaries among its factors.
void schedule_product(Builder& builder, ProductTerm term);

/// The long index that several factors share, such as the samples, or -1.
int lane_index(const ProductTerm& term);

/// Where a factor occurs twice and differs in a kept index only, keeps one factor for their unordered
/// pairs. Returns the pairs.
std::vector<IndexPair> fold_symmetric_pairs(ProductTerm& term, int lane);

/// Runs the tree chunk by chunk along `lane`, and fuses the steps that one kernel can do together.
/// Returns false, and adds nothing, if even one chunk's temporaries would be too large.
bool schedule_in_lanes(Builder& builder, const ProductTerm& term, const Order& order, int lane);

/// A new temporary for the product of two boxes, laid out as a matrix product writes it.
Box temporary_for(Builder& builder, const Box& a, const Box& b, IndexSet result, const Sizes& sizes);

} // namespace eintrain::detail
