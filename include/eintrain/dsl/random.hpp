// Random tensors.
#pragma once

#include <eintrain/dsl/tensor.hpp>

#include <cstdint>

namespace eintrain {
namespace detail {

/// Compiled for `float` and `double`, which keeps <random> out of users' files.
template <class Real>
void fill_normal(std::span<Real> entries, std::uint64_t seed);

} // namespace detail

/// `random_tensor({3, 4}, seed)` has standard normal entries; if they are complex, in both parts.
template <Scalar T = double, std::size_t N>
Tensor<T, N> random_tensor(const std::array<std::size_t, N>& shape, std::uint64_t seed) {
    Tensor<T, N> tensor(shape);
    detail::fill_normal(
        std::span(reinterpret_cast<RealOf<T>*>(tensor.data()), tensor.size() * (Complex<T> ? 2 : 1)), seed);
    return tensor;
}

/// The same with the shape in braces.
template <Scalar T = double, std::size_t N>
Tensor<T, N> random_tensor(const std::size_t (&shape)[N], std::uint64_t seed) {
    return random_tensor<T>(std::to_array(shape), seed);
}

} // namespace eintrain
