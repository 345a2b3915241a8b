// The products of an operand's rows, for unordered pairs. Pair (i, j) with j ≤ i is row i(i+1)/2 + j.
#pragma once

#include "simd.hpp"

namespace eintrain::detail {
namespace { // NOLINT(google-build-namespaces, cert-dcl59-cpp)

/// out(pair, n) = a(i, n) a(j, n), where `rows` has the axis of i and `batch` that of n.
/// The rows of `out` are aligned, and have room for whole vectors.
template <class T>
void run_pair_products(const Job<T>& job) {
    constexpr int vectors = 2;
    const Axis rows = fastest(job.rows);
    const Axis along = fastest(job.batch);
    const Size pitch = divide_up(along.extent, lanes<T>) * lanes<T>;
    // Each row waits in the place of its square, which is written last.
    const auto square = [&](Size i) { return job.out + (i * (i + 1) / 2 + i) * rows.out; };
    for (Size i = 0; i < rows.extent; ++i) {
        const T* row = square(i);
        copy_row(square(i), job.a + i * rows.a, along.a, along.extent);
        for (Size j = 0; j < i; ++j) {
            const T* other = square(j);
            T* __restrict to = square(i) - (i - j) * rows.out;
            Size n = 0;
            const auto multiply = EINTRAIN_EACH(v) {
                const Size at = n + v * lanes<T>;
                (load(row + at) * load(other + at)).store_aligned(to + at);
            };
            for (; n + vectors * lanes<T> <= pitch; n += vectors * lanes<T>) {
                unrolled<vectors>(multiply);
            }
            if (n < pitch) {
                multiply(0);
            }
        }
    }
    for (Size i = 0; i < rows.extent; ++i) {
        T* row = square(i);
#pragma GCC unroll 2
        for (Size n = 0; n < pitch; n += lanes<T>) {
            (load(row + n) * load(row + n)).store_aligned(row + n);
        }
    }
}

} // namespace
} // namespace eintrain::detail
