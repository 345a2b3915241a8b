// The bridge to BLAS.
#pragma once

#include "../kernels/job.hpp"

#include <algorithm>

namespace eintrain::detail {

/// Keeps BLAS on one thread while any such guard lives, and then restores the user's count.
/// The library has its own threads, and BLAS's results depend on how many it uses.
class SerialBlas {
public:
    SerialBlas();
    SerialBlas(const SerialBlas&) = delete;
    SerialBlas& operator=(const SerialBlas&) = delete;
    ~SerialBlas();

private:
    int callers_threads_ = 1;
};

/// Copies the lower triangle of a column-major matrix to the upper one.
template <class T>
void mirror_lower(T* matrix, Size order, Size leading) {
    constexpr Size block = 32;
    for (Size first = 0; first < order; first += block) {
        for (Size column = first + 1; column < order; ++column) {
            for (Size row = first; row < std::min(first + block, column); ++row) {
                matrix[row + column * leading] = matrix[column + row * leading];
            }
        }
    }
}

/// Calls `body` with the job at each position of its batch.
template <class T>
void for_each_matrix(Job<T> job, const auto& body) {
    if (job.batch.count == 0) {
        return body(job);
    }
    const Axis axis = job.batch.axes[--job.batch.count];
    for (Size k = 0; k < axis.extent; ++k, job.out += axis.out, job.a += axis.a, job.b += axis.b) {
        for_each_matrix(job, body);
    }
}

/// A `tiles` job with one axis a side, on which all three tensors are matrices.
template <class T>
void run_gemm(const Job<T>& job);

/// The same, where b is a transposed.
template <class T>
void run_syrk(const Job<T>& job);

} // namespace eintrain::detail
