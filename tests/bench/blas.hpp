// The baselines' BLAS and LAPACK, called as hand-tuned code would call them, and the machine's limit.
#pragma once

#include "harness.hpp"

#include <xtensor-blas/xblas_config.hpp>

#include <xflens/cxxblas/cxxblas.cxx>
#include <xflens/cxxlapack/cxxlapack.cxx>
#include <xsimd/xsimd.hpp>

namespace bench {

/// Flops a second of twelve independent chains of multiply-adds.
inline double measure_peak() {
    using Vector = xsimd::batch<double>;
    constexpr int rounds = 20000;
    std::array<Vector, 12> chains;
    std::ranges::fill(chains, Vector(1.0));
    Vector factor(1e-9);
    const auto work = [&] {
        touch(&factor);
        auto local = chains;
        const Vector x = factor;
        for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
            for (Vector& chain : local) {
                chain = chain * x + x;
            }
        }
        chains = local;
        touch(&chains);
    };
    return 2.0 * rounds * chains.size() * Vector::size / seconds(work, 0.3);
}

/// product(i·rows(b) + j, n) = a(i, n) b(j, n) for `count` samples, all of them contiguous.
inline void khatri_rao(double* __restrict product, const double* a, int a_rows, int a_pitch, const double* b,
                       int b_rows, int b_pitch, int count) {
    for (long i = 0; i < a_rows; ++i) {
        for (long j = 0; j < b_rows; ++j, product += count) {
            for (long n = 0; n < count; ++n) {
                product[n] = a[i * a_pitch + n] * b[j * b_pitch + n];
            }
        }
    }
}

} // namespace bench
