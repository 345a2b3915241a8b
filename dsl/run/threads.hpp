#pragma once

#include <cstddef>

namespace eintrain::detail {

/// Calls `task(context, k)` for k = 0 … count − 1, on the threads that the user allows.
void run_tasks(std::ptrdiff_t count, const void* context, void (*task)(const void*, std::ptrdiff_t));

template <class Task>
void for_each_task(std::ptrdiff_t count, const Task& task) {
    run_tasks(count, &task,
              [](const void* context, std::ptrdiff_t k) { (*static_cast<const Task*>(context))(k); });
}

} // namespace eintrain::detail
