// A sparse operand's entries, one by one, against dense operands. It needs no list and no order.
#pragma once

#include "sums.hpp"

namespace eintrain::detail {
namespace {

/// `Order` is 0 for any order.
template <int Order, int Factors, class T>
[[gnu::always_inline]] inline void for_each_point(const PointJob<T>& job, const auto& body) {
    const Size order = Order > 0 ? Order : job.order;
    for (Size point = 0; point < job.count; ++point) {
        T* at[Factors + 1];
        unrolled<Factors + 1>(EINTRAIN_EACH(k) {
            at[k] = job.tensors[k].data + point * job.tensors[k].by_point;
            for (Size mode = 0; mode < order; ++mode) {
                at[k] +=
                    static_cast<Size>(job.positions[point * order + mode]) * job.tensors[k].by_mode[mode];
            }
        });
        body(at);
    }
}

template <int Order, int Factors, class T>
void run_points_of(const PointJob<T>& given) {
    const PointJob<T> job = given; // the stores cannot change a copy
    const auto product = [&](T* const* at, Size lane) __attribute__((always_inline)) {
        T value = job.alpha;
        unrolled<Factors>(EINTRAIN_EACH(k) { value *= at[k + 1][lane * job.tensors[k + 1].by_lane]; });
        return value;
    };
    if (job.lanes == 1) {
        return for_each_point<Order, Factors>(job, [&](T* const* at) { *at[0] += product(at, 0); });
    }
    bool contiguous = job.tensors[0].by_lane == 1;
    unrolled<Factors>(EINTRAIN_EACH(k) {
        contiguous = contiguous && (job.tensors[k + 1].by_lane == 0 || job.tensors[k + 1].by_lane == 1);
    });
    const Size whole = contiguous ? job.lanes - job.lanes % lanes<T> : 0;
    for_each_point<Order, Factors>(job, [&](T* const* at) {
        for (Size lane = 0; lane < whole; lane += lanes<T>) {
            Vector<T> value(job.alpha);
            unrolled<Factors>(EINTRAIN_EACH(k) {
                value *= job.tensors[k + 1].by_lane == 0 ? Vector<T>(*at[k + 1]) : load(at[k + 1] + lane);
            });
            (load(at[0] + lane) + value).store_unaligned(at[0] + lane);
        }
        for (Size lane = whole; lane < job.lanes; ++lane) {
            at[0][lane * job.tensors[0].by_lane] += product(at, lane);
        }
    });
}

template <class T>
void run_points(const PointJob<T>& job) {
    static constexpr void (*kernels[][max_point_factors])(const PointJob<T>&) = {
        {run_points_of<0, 1, T>, run_points_of<0, 2, T>, run_points_of<0, 3, T>},
        {run_points_of<2, 1, T>, run_points_of<2, 2, T>, run_points_of<2, 3, T>}};
    kernels[job.order == 2 ? 1 : 0][job.factors - 1](job);
}

} // namespace
} // namespace eintrain::detail
