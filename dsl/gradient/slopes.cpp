// The derivatives of the elementary functions.
#include <eintrain/dsl/gradient.hpp>

namespace eintrain::detail {
namespace {

template <class T>
void slopes_of(Elementary function, const T* in, T* out, Size count) {
    // f′(x) = finish(g(x))
    const auto through = [&](Elementary inner, const auto& finish) {
        apply_in_vectors(inner, in, out, count);
        std::transform(out, out + count, out, finish);
    };
    const auto exponent = static_cast<T>(function.exponent);
    switch (function.kind) {
    case ElementaryKind::exp: // finite, so that 1 / (1 + eˣ) has the slope 0 where eˣ overflows, and not ∞ /
                              // ∞
        return through(function, [](T power) { return std::min(power, std::numeric_limits<T>::max()); });
    case ElementaryKind::sin:
        return apply_in_vectors({ElementaryKind::cos}, in, out, count);
    case ElementaryKind::cos:
        return through({ElementaryKind::sin}, [](T sine) { return -sine; });
    case ElementaryKind::sqrt:
        return through(function, [](T root) { return T{0.5} / root; });
    case ElementaryKind::tan:
        return through(function, [](T tangent) { return 1 + tangent * tangent; });
    case ElementaryKind::tanh: // 1 − tanh² would cancel
        std::transform(in, in + count, out, [](T x) { return -2 * std::abs(x); });
        in = out;
        return through({ElementaryKind::exp},
                       [](T decay) { return 4 * decay / ((1 + decay) * (1 + decay)); });
    case ElementaryKind::pow:
        return through({ElementaryKind::pow, exponent == 0 ? 0 : function.exponent - 1},
                       [exponent](T power) { return exponent * power; });
    default: // of abs; at 0 it is 0
        std::transform(in, in + count, out, [](T x) { return x > 0 ? T{1} : (x < 0 ? T{-1} : x); });
    }
}

} // namespace

void slopes_in_vectors(Elementary function, const float* in, float* out, Size count) {
    slopes_of(function, in, out, count);
}

void slopes_in_vectors(Elementary function, const double* in, double* out, Size count) {
    slopes_of(function, in, out, count);
}

} // namespace eintrain::detail
