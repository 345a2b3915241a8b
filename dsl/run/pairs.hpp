// The two steps of a Gram matrix on unordered pairs. Pair (i, j) with j ≤ i has the number i(i+1)/2 + j.
#pragma once

#include "../kernels/job.hpp"

#include <algorithm>
#include <array>

namespace eintrain::detail {

/// out(pair, n) = a(i, n) a(j, n). `rows` has the axis of i, and `batch` that of n.
template <class T>
void run_pair_products(const Job<T>& job, void (*loops)(const Job<T>&)) {
    const Axis rows = job.rows.axes[0];
    std::array<Axis, 2> kept{job.batch.axes[0], Axis{1, rows.out, rows.a, 0}};
    Job<T> products = job;
    products.batch = {kept.data(), 2};
    for (Size i = 0; i < rows.extent; ++i) {
        kept[1].extent = i + 1;
        products.b = job.a + i * rows.a;
        loops(products);
        products.out += (i + 1) * rows.out;
    }
}

/// Writes each entry of the target from its pairs. See `unpack_pairs_step` for the axes.
template <class T>
class PairUnpacker {
public:
    explicit PairUnpacker(const Job<T>& job) : axes_(job.batch), accumulate_(job.accumulate) {}

    void run(T* out, const T* packed, int depth = 0) {
        const Axis axis = axes_.axes[depth];
        const Size partner = position_[depth - axis.b];
        for (Size k = 0; k < axis.extent; ++k, out += axis.out) {
            position_[depth] = k;
            const Size place = axis.b == 0 ? k : pair_number(k, partner);
            depth + 2 == axes_.count ? run_line(out, packed + place * axis.a) : run(out, packed + place * axis.a, depth + 1);
        }
    }

private:
    static Size pair_number(Size i, Size j) { return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j); }

    /// Along a pair's index, the numbers step by 1 up to the diagonal, and by k + 1 beyond it.
    void run_line(T* __restrict out, const T* packed) const {
        const Axis axis = axes_.axes[axes_.count - 1];
        const Size diagonal = axis.b == 0 ? axis.extent : position_[axes_.count - 1 - axis.b];
        Size place = axis.b == 0 ? 0 : pair_number(diagonal, 0);
        for (Size k = 0; k < axis.extent; ++k, out += axis.out) {
            *out = accumulate_ ? *out + packed[place * axis.a] : packed[place * axis.a];
            place += k < diagonal ? 1 : k + 1;
        }
    }

    Axes axes_;
    bool accumulate_;
    std::array<Size, 64> position_{};
};

} // namespace eintrain::detail
