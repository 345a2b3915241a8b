#include "custom_kernel.hpp"

#include "blas.hpp"

#include <atomic>
#include <utility>
#include <vector>

namespace eintrain {
namespace {

/// Null, and then the oldest first.
std::vector<std::shared_ptr<const detail::UsersKernel>>& kernels_in_place() {
    thread_local std::vector<std::shared_ptr<const detail::UsersKernel>> list{nullptr};
    return list;
}

std::atomic<std::size_t> kernels_made{0};

} // namespace

CustomKernel::CustomKernel(Rule suits, Body run) : number_(++kernels_made) {
    if (!suits || !run) {
        detail::fail("a custom kernel needs both its rule and its body");
    }
    kernels_in_place().push_back(std::make_shared<const detail::UsersKernel>(
        detail::UsersKernel{std::move(suits), std::move(run), number_}));
    detail::users_kernel_number = number_;
}

CustomKernel::~CustomKernel() {
    std::erase_if(kernels_in_place(),
                  [this](const auto& kernel) { return kernel && kernel->number == number_; });
    detail::users_kernel_number = kernels_in_place().back() ? kernels_in_place().back()->number : 0;
}

const std::shared_ptr<const detail::UsersKernel>& detail::users_kernel() {
    return users_kernel_number == 0 ? kernels_in_place().front() : kernels_in_place().back();
}

void detail::run_users_kernel(const UsersKernel& kernel, const Job<double>& job) {
    struct Pause {
        std::size_t number = std::exchange(users_kernel_number, 0);
        ~Pause() { users_kernel_number = number; }
    } const pause;
    for_each_matrix(job, [&](const Job<double>& one) { kernel.run(as_matrices(one)); });
}

MatrixProduct detail::as_matrices(const Job<double>& job) {
    const auto only_axis = [](Axes side) { return side.count == 0 ? Axis{} : side.axes[0]; };
    const Axis rows = only_axis(job.rows);
    const Axis columns = only_axis(job.columns);
    const Axis inner = only_axis(job.inner);
    const auto shape = [](const Axis& first, const Axis& second) {
        return std::array{static_cast<std::size_t>(first.extent), static_cast<std::size_t>(second.extent)};
    };
    return {{job.out, shape(rows, columns), {rows.out, columns.out}},
            {job.a, shape(rows, inner), {rows.a, inner.a}},
            {job.b, shape(inner, columns), {inner.b, columns.b}},
            job.alpha,
            job.accumulate};
}

} // namespace eintrain
