// The choice of kernel and of loop order, by extents and strides.
#pragma once

#include "../program.hpp"

namespace eintrain::detail {

/// The axes of one side of a product.
using Group = std::vector<Axis>;

/// One of a step's tensors, as its stride along an axis.
using Member = Size Axis::*;

/// Orders a group by one tensor's strides, and joins the axes that are contiguous in all of them.
void arrange(Group& group, Member by);

/// Sets the kernel of a step whose groups are filled, and arranges them for it.
/// `symmetric` says that b is a again, with other indices for its rows.
void choose_kernel(Step& step, bool symmetric);

} // namespace eintrain::detail
