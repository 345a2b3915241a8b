// What all tests share. Catch2's two generations differ only here.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#define EINTRAIN_CONTAINS Catch::Matchers::ContainsSubstring
#else
#include <catch2/catch.hpp>
#define EINTRAIN_CONTAINS Catch::Matchers::Contains
#endif

#include <eintrain/dsl.hpp>

#include <random>

namespace testing {

/// For `CHECK_THROWS_WITH(call, says("extent 3"))`.
inline auto says(const std::string& words) {
    return EINTRAIN_CONTAINS(words);
}

/// Entries uniform in [-1, 1], in both parts if complex.
template <class T>
void fill_random(std::span<T> entries, std::mt19937_64& engine) {
    std::uniform_real_distribution<eintrain::RealOf<T>> uniform(-1, 1);
    for (T& entry : entries) {
        if constexpr (eintrain::Complex<T>) {
            entry = {uniform(engine), uniform(engine)};
        } else {
            entry = uniform(engine);
        }
    }
}

template <class T = double, std::integral... Sizes>
eintrain::Tensor<T, sizeof...(Sizes)> random_tensor(std::mt19937_64& engine, Sizes... sizes) {
    eintrain::Tensor<T, sizeof...(Sizes)> tensor({static_cast<std::size_t>(sizes)...});
    fill_random(tensor.values(), engine);
    return tensor;
}

/// The largest difference of two entries; infinite if the shapes differ or an entry is NaN.
template <class A, class B>
double distance(const A& first, const B& second) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    double largest = std::ranges::equal(first.shape(), second.shape()) ? 0 : infinity;
    for (std::size_t k = 0; k < first.size() && largest < infinity; ++k) {
        const double difference =
            std::abs(std::complex<double>(first.data()[k]) - std::complex<double>(second.data()[k]));
        largest = std::isnan(difference) ? infinity : std::max(largest, difference);
    }
    return largest;
}

} // namespace testing
