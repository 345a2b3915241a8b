// Plain loops, which give the tests of the notation their expected values.
#pragma once

#include "support.hpp"

#include <tuple>
#include <vector>

namespace testing {

using Wide = std::complex<double>;
using Vector = eintrain::Tensor<double, 1>;
using Matrix = eintrain::Tensor<double, 2>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Tiny extents take the inlined nest, and large ones the kernels. Each is also 1 and 0 in its turn.
inline std::vector<std::array<int, 3>> extent_triples() {
    return {{2, 3, 2},    {3, 2, 3}, {37, 23, 41}, {1, 1, 1},  {1, 300, 20}, {300, 1, 21},
            {22, 130, 1}, {0, 3, 2}, {30, 0, 40},  {3, 25, 0}, {0, 0, 0}};
}

/// A fixture that runs its test once for each triple of extents.
struct Shapes {
    std::array<int, 3> extents = GENERATE(from_range(extent_triples()));
    int ni = extents[0];
    int nj = extents[1];
    int nk = extents[2];
    std::mt19937_64 engine{1};

    template <class T = double>
    auto random(std::integral auto... sizes) {
        return random_tensor<T>(engine, sizes...);
    }
};

/// An entry of a `Tensor`.
template <class T>
auto& entry(T& tensor, std::integral auto... position) {
    std::size_t offset = 0;
    std::size_t mode = 0;
    ((offset = offset * tensor.extent(mode++) + static_cast<std::size_t>(position)), ...);
    return tensor.data()[offset];
}

/// The tensor whose entries are `function(position...)`.
template <class Function, std::integral... Sizes>
auto tabulate(const Function& function, Sizes... sizes) {
    using T = decltype(function(static_cast<int>(sizes)...));
    eintrain::Tensor<T, sizeof...(Sizes)> tensor({static_cast<std::size_t>(sizes)...});
    std::array<int, sizeof...(Sizes)> position{};
    for (T& value : tensor.values()) {
        value = std::apply(function, position);
        for (std::size_t mode = position.size();
             mode-- > 0 && ++position[mode] == static_cast<int>(tensor.extent(mode));) {
            position[mode] = 0;
        }
    }
    return tensor;
}

/// `function(0) + … + function(count - 1)`.
template <class Function>
auto total(std::integral auto count, const Function& function) {
    decltype(function(0)) result{};
    for (int k = 0; k < static_cast<int>(count); ++k) {
        result += function(k);
    }
    return result;
}

template <class A, class B>
auto matrix_product(const A& left, const B& right) {
    return tabulate(
        [&](int i, int j) {
            return total(left.extent(1), [&](int k) { return entry(left, i, k) * entry(right, k, j); });
        },
        left.extent(0), right.extent(1));
}

template <class A>
auto transposed(const A& matrix) {
    return tabulate([&](int i, int j) { return entry(matrix, j, i); }, matrix.extent(1), matrix.extent(0));
}

inline Vector vector_of(const std::vector<double>& values) {
    return tabulate([&](int i) { return values[i]; }, values.size());
}

inline Matrix matrix_of(const std::vector<std::vector<double>>& rows) {
    return tabulate([&](int i, int j) { return rows[i][j]; }, rows.size(), rows[0].size());
}

/// The distance of a `Tensor` from the one that `tabulate` gives.
template <class A, class Function>
double error_of(const A& tensor, const Function& function, std::integral auto... sizes) {
    return distance(tensor, tabulate(function, sizes...));
}

} // namespace testing
