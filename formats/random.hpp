#pragma once

#include <algorithm>
#include <random>
#include <span>

namespace eintrain::detail {

inline void fill_normal(std::span<double> entries, double deviation, std::mt19937_64& engine) {
    std::normal_distribution<double> normal;
    std::ranges::generate(entries, [&] { return deviation * normal(engine); });
}

} // namespace eintrain::detail
