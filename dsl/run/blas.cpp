#include "blas.hpp"

#include <xtensor-blas/xblas_config.hpp>

// cxxblas uses these without including them.
#include <cassert>
#include <complex>

#include <xflens/cxxblas/cxxblas.cxx> // NOLINT(bugprone-suspicious-include): this is its header

#include <algorithm>
#include <mutex>

// Null with another BLAS than OpenBLAS.
extern "C" [[gnu::weak]] int openblas_get_num_threads();
extern "C" [[gnu::weak]] void openblas_set_num_threads(int count);
extern "C" [[gnu::weak]] int openblas_get_parallel();
// Null in a program without OpenMP.
extern "C" [[gnu::weak]] int omp_get_max_threads();
extern "C" [[gnu::weak]] void omp_set_num_threads(int count);

namespace eintrain::detail {
namespace {

std::mutex guard_mutex;
int guards = 0;
int users_threads = 1;

/// An OpenBLAS that is built on OpenMP takes its count from the thread that calls it.
bool counts_by_thread() {
    constexpr int on_openmp = 2;
    static const bool by_thread = openblas_get_parallel != nullptr && omp_set_num_threads != nullptr &&
                                  openblas_get_parallel() == on_openmp;
    return by_thread;
}

/// A strided matrix as column-major BLAS takes it.
struct Matrix {
    cxxblas::Transpose transpose;
    int leading;

    Matrix(Size row_stride, Size column_stride, bool conjugated = false)
        : transpose(row_stride == 1 ? cxxblas::NoTrans : (conjugated ? cxxblas::ConjTrans : cxxblas::Trans)),
          leading(static_cast<int>(row_stride == 1 ? column_stride : row_stride)) {}
};

} // namespace

SerialBlas::SerialBlas() {
    if (counts_by_thread()) {
        callers_threads_ = omp_get_max_threads();
        omp_set_num_threads(1);
        return;
    }
    const std::lock_guard lock(guard_mutex);
    if (guards++ == 0 && openblas_get_num_threads != nullptr) {
        users_threads = openblas_get_num_threads();
        if (users_threads != 1) {
            openblas_set_num_threads(1);
        }
    }
}

SerialBlas::~SerialBlas() {
    if (counts_by_thread()) {
        omp_set_num_threads(callers_threads_);
        return;
    }
    const std::lock_guard lock(guard_mutex);
    if (--guards == 0 && users_threads != 1) {
        openblas_set_num_threads(users_threads);
    }
}

template <class T>
void run_gemm(const Job<T>& job) {
    const SerialBlas serial;
    const Axis inner = job.inner.axes[0];
    // BLAS's first input has the axis along which the result is contiguous.
    const bool a_first = job.rows.axes[0].out == 1;
    const Axis fast = (a_first ? job.rows : job.columns).axes[0];
    const Axis slow = (a_first ? job.columns : job.rows).axes[0];
    const Matrix first =
        a_first ? Matrix(fast.a, inner.a, job.conjugates_a) : Matrix(fast.b, inner.b, job.conjugates_b);
    const Matrix second =
        a_first ? Matrix(inner.b, slow.b, job.conjugates_b) : Matrix(inner.a, slow.a, job.conjugates_a);
    for_each_matrix(job, [&](const Job<T>& one) {
        cxxblas::gemm<int>(cxxblas::ColMajor, first.transpose, second.transpose,
                           static_cast<int>(fast.extent), static_cast<int>(slow.extent),
                           static_cast<int>(inner.extent), T{one.alpha}, a_first ? one.a : one.b,
                           first.leading, a_first ? one.b : one.a, second.leading,
                           one.accumulate ? T{1} : T{0}, one.out, static_cast<int>(slow.out));
    });
}

template <class T>
void run_syrk(const Job<T>& job) {
    const SerialBlas serial;
    const Axis rows = job.rows.axes[0];
    const Axis inner = job.inner.axes[0];
    const Matrix input(rows.a, inner.a);
    const Size leading = std::max(rows.out, job.columns.axes[0].out);
    for_each_matrix(job, [&](const Job<T>& one) {
        cxxblas::syrk<int>(cxxblas::ColMajor, cxxblas::Lower, input.transpose, static_cast<int>(rows.extent),
                           static_cast<int>(inner.extent), one.alpha, one.a, input.leading,
                           one.accumulate ? T{1} : T{0}, one.out, static_cast<int>(leading));
        mirror_lower(one.out, rows.extent, leading);
    });
}

template void run_gemm(const Job<float>&);
template void run_gemm(const Job<double>&);
template void run_gemm(const Job<std::complex<float>>&);
template void run_gemm(const Job<std::complex<double>>&);
template void run_syrk(const Job<float>&);
template void run_syrk(const Job<double>&);

} // namespace eintrain::detail
