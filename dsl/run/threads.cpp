// The library's threads, which are oneTBB's.
#include "threads.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <optional>

namespace eintrain {
namespace {

constexpr std::size_t max_threads = 1024;
std::atomic<std::size_t> thread_count{1};

} // namespace

void set_threads(std::size_t count) {
    if (count < 1 || count > max_threads) {
        detail::fail("the number of threads must be from 1 to {}, not {}", max_threads, count);
    }
    thread_count = count;
}

std::size_t threads() {
    return thread_count.load(std::memory_order_relaxed);
}

void detail::run_tasks(std::ptrdiff_t count, const void* context, void (*task)(const void*, std::ptrdiff_t)) {
    // oneTBB prints a warning if it is asked for more threads than the machine has.
    const int wanted = std::min(static_cast<int>(threads()), tbb::info::default_concurrency());
    thread_local std::optional<tbb::task_arena> arena;
    if (!arena || arena->max_concurrency() != wanted) {
        arena.emplace(wanted);
    }
    arena->execute([&] {
        tbb::parallel_for(
            std::ptrdiff_t{0}, count, [&](std::ptrdiff_t k) { task(context, k); }, tbb::simple_partitioner{});
    });
}

} // namespace eintrain
