// Timing and reporting for the benchmarks.
#pragma once

#include <eintrain/dsl.hpp>

#include <fmt/format.h>

#include <chrono>
#include <map>
#include <random>
#include <sys/resource.h>

extern "C" {
char* openblas_get_corename();
void openblas_set_num_threads(int count);
}

namespace bench {

/// Makes the compiler believe that the memory behind a pointer is read and changed.
inline void touch(const void* memory) {
    asm volatile("" : : "r"(memory) : "memory");
}

/// Seconds for one call: the least of several batches, after a call that warms the caches.
double seconds(const auto& work, double budget = 0.02) {
    using Clock = std::chrono::steady_clock;
    const auto time = [&](long calls) {
        const auto start = Clock::now();
        for (long k = 0; k < calls; ++k) {
            work();
        }
        return std::chrono::duration<double>(Clock::now() - start).count() / static_cast<double>(calls);
    };
    if (const double first = time(1); first > 1) {
        return first;
    }
    double best = time(1);
    const auto calls = static_cast<long>(budget / 8 / (best + 1e-9)) + 1;
    for (double spent = best; spent < budget;) {
        const double each = time(calls);
        best = std::min(best, each);
        spent += each * static_cast<double>(calls);
    }
    return best;
}

/// Seconds for the next sweep.
double seconds_of_sweep(auto& sweep) {
    const auto start = std::chrono::steady_clock::now();
    while (!sweep.step()) {
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The most memory that this process has held.
inline double peak_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

inline void fill_random(std::span<double> entries) {
    static std::mt19937_64 engine(1);
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::ranges::generate(entries, [&] { return uniform(engine); });
}

template <std::integral... Sizes>
eintrain::Tensor<double, sizeof...(Sizes)> random_tensor(Sizes... sizes) {
    eintrain::Tensor<double, sizeof...(Sizes)> tensor({static_cast<std::size_t>(sizes)...});
    fill_random(tensor.values());
    return tensor;
}

/// A benchmark that computes something else than its baseline is void.
inline void require_equal(std::span<const double> ours, std::span<const double> theirs,
                          double tolerance = 1e-9) {
    double difference = ours.size() == theirs.size() ? 0 : 1;
    double size = 0;
    for (std::size_t k = 0; k < std::min(ours.size(), theirs.size()); ++k) {
        difference += (ours[k] - theirs[k]) * (ours[k] - theirs[k]);
        size += theirs[k] * theirs[k];
    }
    if (!(difference <= tolerance * tolerance * size)) {
        throw std::runtime_error("eintrain and the baseline disagree");
    }
}

/// Prints what runs, collects ratios by name, and prints their geometric means at the end.
class Report {
public:
    explicit Report(std::string_view title) {
        openblas_set_num_threads(1);
        fmt::print("\n== {} (eintrain on {}, OpenBLAS on {}, one thread)\n", title,
                   name(eintrain::instruction_set()), openblas_get_corename());
    }

    double add(const std::string& name, double ratio) { return ratios_[name].emplace_back(ratio); }

    void print() const {
        for (const auto& [name, ratios] : ratios_) {
            double logs = 0;
            for (const double ratio : ratios) {
                logs += std::log(ratio) / static_cast<double>(ratios.size());
            }
            fmt::print("-> {}: {:.3g} (from {:.3g} to {:.3g}, {} cases)\n", name, std::exp(logs),
                       std::ranges::min(ratios), std::ranges::max(ratios), ratios.size());
        }
    }

private:
    std::map<std::string, std::vector<double>> ratios_;
};

} // namespace bench
