// Calls that the plain plan cannot take, run as other formulas.
#pragma once

#include <eintrain/dsl/bind.hpp>

namespace eintrain::detail {

/// For a call with an `ExtremeDivisor`: each product is formed before it is divided.
void run_dividing_last(const Call& call);

/// How a dense call keeps within the memory limit.
struct SlicedPlan {
    double slices = 0;
    double bytes = 0; ///< of the temporaries
};

/// Throws if no slices of a call fit the limit.
SlicedPlan plan_slices(const Call& call);

/// Runs a call on parts of its indices, one after the other.
void run_in_slices(const Call& call);

} // namespace eintrain::detail
