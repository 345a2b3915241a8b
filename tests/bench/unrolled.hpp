// The formulas of a regression as a careful programmer would write them for static ranks: unrolled loops on
// xsimd, a vector of samples at a time, with a masked end.
#pragma once

#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <array>

namespace bench {

using Batch = xsimd::batch<double>;
inline constexpr int width = Batch::size;

/// The lanes of a whole vector.
struct Whole {
    static Batch load(const double* from) { return Batch::load_unaligned(from); }
    static void store(double* to, Batch values) { values.store_unaligned(to); }
};

/// The first lanes of the last one.
struct Part {
    int count;

#if defined(__AVX512F__)
    Batch load(const double* from) const { return _mm512_maskz_loadu_pd((1U << count) - 1, from); }
    void store(double* to, Batch values) const { _mm512_mask_storeu_pd(to, (1U << count) - 1, values); }
#else
    Batch load(const double* from) const {
        std::array<double, width> lanes{};
        for (int k = 0; k < width; ++k) {
            lanes[k] = k < count ? from[k] : 0;
        }
        return Whole::load(lanes.data());
    }
    void store(double* to, Batch values) const {
        std::array<double, width> lanes{};
        Whole::store(lanes.data(), values);
        for (int k = 0; k < count; ++k) {
            to[k] = lanes[k];
        }
    }
#endif
};

/// Operands are (row, sample), row-major.
template <int R, int D>
struct Unrolled {
    int samples;
    const double* __restrict left;
    const double* __restrict phi;
    const double* __restrict right;

    [[gnu::always_inline]] void for_each_vector(const auto& body) const {
        int first = 0;
        for (; first + width <= samples; first += width) {
            body(first, Whole{});
        }
        if (first < samples) {
            body(first, Part{samples - first});
        }
    }

    template <int Rows>
    [[gnu::always_inline]] std::array<Batch, Rows> rows(const double* from, int first, auto lanes) const {
        std::array<Batch, Rows> loaded;
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) {
            loaded[row] = lanes.load(from + row * samples + first);
        }
        return loaded;
    }

    /// Σ stack(l) phi(e) core[l · ByStack + e · ByPhi + r · ByResult]
    template <int ByStack, int ByPhi, int ByResult>
    [[gnu::always_inline]] static std::array<Batch, R>
    extend(const std::array<Batch, R>& stack, const std::array<Batch, D>& functions, const double* core) {
        std::array<Batch, R> sums;
        sums.fill(Batch(0.0));
#pragma GCC unroll 16
        for (int l = 0; l < R; ++l) {
#pragma GCC unroll 16
            for (int e = 0; e < D; ++e) {
                const Batch product = stack[l] * functions[e];
#pragma GCC unroll 16
                for (int r = 0; r < R; ++r) {
                    sums[r] += product * Batch(core[l * ByStack + e * ByPhi + r * ByResult]);
                }
            }
        }
        return sums;
    }

    template <bool Rightwards>
    [[gnu::noinline]] void stack(double* __restrict next, const double* __restrict core) const {
        for_each_vector([&](int first, auto lanes) __attribute__((always_inline)) {
            const auto sums = extend < Rightwards ? D * R : 1, R,
                       Rightwards ? 1
                                  : D * R > (rows<R>(Rightwards ? left : right, first, lanes),
                                             rows<D>(phi, first, lanes), core);
            for (int r = 0; r < R; ++r) {
                lanes.store(next + r * samples + first, sums[r]);
            }
        });
    }

    /// With `psi`, the core has two sites.
    template <bool TwoSites>
    [[gnu::noinline]] void predict(double* __restrict values, const double* __restrict core,
                                   const double* psi) const {
        constexpr int second = TwoSites ? D : 1;
        for_each_vector([&](int first, auto lanes) __attribute__((always_inline)) {
            const auto before = rows<R>(left, first, lanes);
            const auto functions = rows<D>(phi, first, lanes);
            const auto after = rows<R>(right, first, lanes);
            Batch value(0.0);
            for (int f = 0; f < second; ++f) {
                const auto sums = extend<D * second * R, second * R, 1>(before, functions, core + f * R);
                Batch closed = sums[0] * after[0];
                for (int r = 1; r < R; ++r) {
                    closed += sums[r] * after[r];
                }
                value = TwoSites ? value + closed * lanes.load(psi + f * samples + first) : closed;
            }
            lanes.store(values + first, value);
        });
    }

    /// Σ left(l) phi(e) right(r) (values − less), where `less` counts only in a gradient.
    template <bool Gradient>
    [[gnu::noinline]] void project(double* __restrict result, const double* values,
                                   const double* less) const {
        std::array<Batch, R * D * R> sums;
        sums.fill(Batch(0.0));
        for_each_vector([&](int first, auto lanes) __attribute__((always_inline)) {
            const auto before = rows<R>(left, first, lanes);
            const auto functions = rows<D>(phi, first, lanes);
            const auto after = rows<R>(right, first, lanes);
            const Batch slope =
                Gradient ? lanes.load(values + first) - lanes.load(less + first) : lanes.load(values + first);
#pragma GCC unroll 16
            for (int l = 0; l < R; ++l) {
#pragma GCC unroll 16
                for (int e = 0; e < D; ++e) {
                    const Batch product = slope * before[l] * functions[e];
#pragma GCC unroll 16
                    for (int r = 0; r < R; ++r) {
                        sums[(l * D + e) * R + r] += product * after[r];
                    }
                }
            }
        });
        for (int k = 0; k < R * D * R; ++k) {
#if XSIMD_VERSION_MAJOR >= 9
            result[k] = xsimd::reduce_add(sums[k]);
#else
            result[k] = xsimd::hadd(sums[k]);
#endif
        }
    }
};

} // namespace bench
