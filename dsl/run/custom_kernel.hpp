// The kernels that users have put in place on this thread.
#pragma once

#include "../kernels/job.hpp"

#include <eintrain/dsl/custom_kernel.hpp>

namespace eintrain::detail {

struct UsersKernel {
    CustomKernel::Rule suits;
    CustomKernel::Body run;
    std::size_t number; ///< from 1, and never used again, so that plans can be keyed on it
};

/// The newest one, or null.
const std::shared_ptr<const UsersKernel>& users_kernel();

/// Its number, or 0. Every call reads this.
inline thread_local std::size_t users_kernel_number = 0;

/// Runs the body at each position of the job's batch. The formulas in it get the library's kernels.
void run_users_kernel(const UsersKernel& kernel, const Job<double>& job);

/// A `tiles` job with at most one axis a side, as a user's kernel sees it.
MatrixProduct as_matrices(const Job<double>& job);

} // namespace eintrain::detail
