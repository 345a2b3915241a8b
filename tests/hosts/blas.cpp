// The library within a host that has its own BLAS settings, and a LAPACK that fails.
#include "support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

extern "C" [[gnu::weak]] int omp_get_max_threads();
extern "C" [[gnu::weak]] void omp_set_num_threads(int count);

/// Takes the place of LAPACK's routine in this program. It spoils its input, and does not converge.
extern "C" void dgesdd_(const char* /*job*/, const int* /*rows*/, const int* /*columns*/, double* matrix,
                        const int* /*leading*/, double* /*values*/, double* /*left*/, const int* /*leading*/,
                        double* /*right*/, const int* /*leading*/, double* work, const int* size,
                        int* /*integers*/, int* status) {
    *(*size < 0 ? work : matrix) = 1;
    *status = *size < 0 ? 0 : 1;
}

TEST_CASE("svd converges where divide and conquer does not") {
    std::mt19937_64 engine(1);
    const auto A = random_tensor(engine, 7, 5);
    const auto [X, S, Y] = svd(A(i, j), i | j);
    CHECK(norm(X(i, k) * S(k) * Y(k, j) - A(i, j)) < 1e-14);
}

TEST_CASE("threads change neither the bits of a batch of products nor the host's OpenMP count") {
    std::mt19937_64 engine(2);
    const auto A = random_tensor(engine, 8, 450, 450), B = random_tensor(engine, 8, 450, 450);
    Tensor<double, 3> serial, parallel;
    serial(b, i, k) = A(b, i, j) * B(b, j, k);
    if (omp_set_num_threads != nullptr) {
        omp_set_num_threads(5);
    }
    set_threads(2);
    parallel(b, i, k) = A(b, i, j) * B(b, j, k);
    set_threads(1);
    CHECK(distance(parallel, serial) == 0);
    CHECK((omp_get_max_threads == nullptr || omp_get_max_threads() == 5));
}
