// xtensor-blas's LAPACK layer, and what its callers share. LAPACK is column-major, and tensors are not.
#pragma once

#include "../run/blas.hpp"

#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/letters.hpp>

#include <xtensor-blas/xblas_config.hpp>

#include <xflens/cxxblas/cxxblas.cxx>     // NOLINT(bugprone-suspicious-include): this is its header
#include <xflens/cxxlapack/cxxlapack.cxx> // NOLINT(bugprone-suspicious-include)

#include <vector>

namespace eintrain::detail {

/// An extent as LAPACK takes it.
inline int lapack_size(std::size_t extent) {
    if (extent > std::size_t{std::numeric_limits<int>::max()} / 4) {
        fail("a side of {} entries is too long for LAPACK", extent);
    }
    return static_cast<int>(extent);
}

template <class T>
Tensor<T, 2> transposed(const Tensor<T, 2>& matrix) {
    using namespace indices;
    Tensor<T, 2> result;
    result(j, i) = matrix(i, j);
    return result;
}

template <class T>
constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();

template <class T>
std::span<const RealOf<T>> real_parts(std::span<const T> entries) {
    return {reinterpret_cast<const RealOf<T>*>(entries.data()), entries.size() * (Complex<T> ? 2 : 1)};
}

/// The largest real or imaginary part. Throws if one is not finite.
template <class T>
RealOf<T> checked_maximum(std::string_view name, const Tensor<T, 2>& matrix) {
    RealOf<T> largest = 0;
    bool finite = true;
    for (const auto part : real_parts(matrix.values())) {
        largest = std::max(largest, std::abs(part));
        finite = finite && std::abs(part) <= std::numeric_limits<RealOf<T>>::max();
    }
    if (!finite) {
        fail("the input of {} has an entry that is NaN or infinite", name);
    }
    return largest;
}

/// Runs a routine twice: to ask for the size of its workspace, and with that workspace. Returns whether it
/// converged.
template <class T>
bool with_workspace(const auto& routine) {
    const SerialBlas serial;
    T wanted{};
    routine(&wanted, -1);
    // A float may round the size down.
    const double size = std::min<double>(static_cast<double>(std::real(wanted)) * (1 + 1e-6) + 1,
                                         std::numeric_limits<int>::max());
    std::vector<T> work(static_cast<std::size_t>(size));
    return routine(work.data(), static_cast<int>(work.size())) == 0;
}

} // namespace eintrain::detail
