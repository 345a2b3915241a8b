// A product of many cores may leave the range of a double on the way to a result that is within it.
#pragma once

#include <eintrain/dsl/factorise.hpp>

#include <cmath>

namespace eintrain::detail {

/// Multiplies the entries by 2^exponent, exactly.
inline void scale_by_power(std::span<double> entries, int exponent) {
    for (double& entry : entries.first(exponent == 0 ? 0 : entries.size())) {
        entry = std::ldexp(entry, exponent);
    }
}

/// By which power of two a norm lies beyond 2^±128. Within that, two partial products can meet a core of
/// 1e200.
inline int excess_exponent(std::span<const double> entries) {
    constexpr int widest = 128;
    const double size = Lapack<double>::norm(entries);
    const int exponent = size > 0 && std::isfinite(size) ? std::ilogb(size) : 0;
    return exponent - std::clamp(exponent, -widest, widest);
}

/// Takes that power out of a partial product, and returns its exponent.
inline int take_exponent(std::span<double> entries) {
    const int excess = excess_exponent(entries);
    scale_by_power(entries, -excess);
    return excess;
}

} // namespace eintrain::detail
