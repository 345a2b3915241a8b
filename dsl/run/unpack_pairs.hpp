// The last step of a Gram matrix on unordered pairs. Pair (i, j) with j ≤ i has the number i(i+1)/2 + j.
#pragma once

#include "../kernels/job.hpp"

#include <algorithm>
#include <array>

namespace eintrain::detail {

/// Writes each entry of the target from its pairs. See `unpack_pairs_step` for the axes.
/// The last axes become one table of offsets, which serves until one of their partners moves.
template <class T>
class PairUnpacker {
public:
    explicit PairUnpacker(const Job<T>& job)
        : axes_(job.batch), accumulate_(job.accumulate), table_start_(axes_.count),
          sources_(static_cast<Size*>(job.scratch)) {
        while (table_start_ > 0) {
            const Axis next = axes_.axes[table_start_ - 1];
            const int stale = last_partner_before(table_start_ - 1);
            const bool dense = next.out == length_ * axes_.axes[axes_.count - 1].out;
            if (!dense || length_ * next.extent > max_table || (length_ >= 16 && stale + 2 >= table_start_)) {
                break;
            }
            length_ *= next.extent;
            --table_start_;
        }
        stale_after_ = last_partner_before(table_start_);
    }

    void run(T* out, const T* packed, int depth = 0) {
        if (depth == stale_after_ + 1) {
            fill_table(sources_, 0, table_start_);
        }
        if (depth == table_start_) {
            return gather(out, packed);
        }
        const Axis axis = axes_.axes[depth];
        for (Size k = 0; k < axis.extent; ++k) {
            run(out + k * axis.out, packed + enter(depth, k), depth + 1);
        }
    }

private:
    static constexpr Size max_table = 4096;

    /// The deepest axis before `start` that is the partner of one from `start` on, or -1.
    int last_partner_before(int start) const {
        int last = -1;
        for (int depth = start; depth < axes_.count; ++depth) {
            const int partner = depth - static_cast<int>(axes_.axes[depth].b);
            last = partner < start ? std::max(last, partner) : last;
        }
        return last;
    }

    /// Moves an axis to position k, and returns its share of the packed offset.
    Size enter(int depth, Size k) {
        const Axis& axis = axes_.axes[depth];
        position_[depth] = k;
        const Size high = std::max(k, position_[depth - axis.b]);
        return axis.a * (axis.b == 0 ? k : high * (high + 1) / 2 + std::min(k, position_[depth - axis.b]));
    }

    Size* fill_table(Size* next, Size offset, int depth) {
        if (depth == axes_.count) {
            *next = offset;
            return next + 1;
        }
        const Axis axis = axes_.axes[depth];
        if (depth + 1 < axes_.count) {
            for (Size k = 0; k < axis.extent; ++k) {
                next = fill_table(next, offset + enter(depth, k), depth + 1);
            }
            return next;
        }
        // Along a pair's index, the numbers step by 1 up to the diagonal, and by k + 1 beyond it.
        const Size diagonal = axis.b == 0 ? axis.extent : position_[depth - axis.b];
        offset += enter(depth, 0);
        for (Size k = 0; k < axis.extent; ++k) {
            next[k] = offset;
            offset += (k < diagonal ? 1 : k + 1) * axis.a;
        }
        return next + axis.extent;
    }

    void gather(T* __restrict out, const T* packed) const {
        const Size stride = axes_.axes[axes_.count - 1].out;
        if (accumulate_ || stride != 1) {
            for (Size k = 0; k < length_; ++k) {
                out[k * stride] = accumulate_ ? out[k * stride] + packed[sources_[k]] : packed[sources_[k]];
            }
            return;
        }
#pragma GCC unroll 4
        for (Size k = 0; k < length_; ++k) {
            out[k] = packed[sources_[k]];
        }
    }

    Axes axes_;
    bool accumulate_;
    int table_start_;
    int stale_after_ = -1;
    Size length_ = 1;
    Size* sources_;
    std::array<Size, 64> position_{};
};

} // namespace eintrain::detail
