#pragma once

#include <eintrain/dsl/settings.hpp>

#include <atomic>
#include <cstddef>

namespace eintrain::detail {

/// Calls `task(context, k)` for k = 0 … count − 1, on the threads that the user allows.
void run_tasks(std::ptrdiff_t count, const void* context, void (*task)(const void*, std::ptrdiff_t));

/// ThreadSanitizer cannot see into a oneTBB that was built without it. These show it the tasks' order.
inline std::atomic<unsigned> tasks_started{0};
inline std::atomic<unsigned> tasks_ended{0};

template <class Task>
void for_each_task(std::ptrdiff_t count, const Task& task) {
    if (count == 1 || threads() == 1) {
        for (std::ptrdiff_t k = 0; k < count; ++k) {
            task(k);
        }
        return;
    }
    tasks_started.fetch_add(1, std::memory_order_release);
    run_tasks(count, &task, [](const void* context, std::ptrdiff_t k) {
        static_cast<void>(tasks_started.load(std::memory_order_acquire));
        (*static_cast<const Task*>(context))(k);
        tasks_ended.fetch_add(1, std::memory_order_release);
    });
    static_cast<void>(tasks_ended.load(std::memory_order_acquire));
}

} // namespace eintrain::detail
