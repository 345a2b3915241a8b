// The functions that the library computes in vectors, and the loop that applies any function.
#pragma once

#include <eintrain/dsl/scalar.hpp>

#include <cmath>

namespace eintrain::detail {

enum class ElementaryKind : unsigned char { exp, log, sqrt, sin, cos, tan, tanh, pow, abs, reciprocal };

/// One of those functions, as a value.
struct Elementary {
    ElementaryKind kind;
    double exponent = 1; ///< of `pow`
};

/// `out` may be `in`.
void apply_in_vectors(Elementary function, const float* in, float* out, Size count);
void apply_in_vectors(Elementary function, const double* in, double* out, Size count);

/// One of those functions, as a type.
template <ElementaryKind Kind>
struct ElementaryFunction {
    double exponent = 1;

    /// Whether a call of the library beats the user's own loop.
    static constexpr bool is_costly = Kind < ElementaryKind::abs;

    Elementary elementary() const { return {Kind, exponent}; }

    template <class T>
    auto operator()(T x) const {
        if constexpr (Kind == ElementaryKind::exp) {
            return std::exp(x);
        } else if constexpr (Kind == ElementaryKind::log) {
            return std::log(x);
        } else if constexpr (Kind == ElementaryKind::sqrt) {
            return std::sqrt(x);
        } else if constexpr (Kind == ElementaryKind::sin) {
            return std::sin(x);
        } else if constexpr (Kind == ElementaryKind::cos) {
            return std::cos(x);
        } else if constexpr (Kind == ElementaryKind::tan) {
            return std::tan(x);
        } else if constexpr (Kind == ElementaryKind::tanh) {
            return std::tanh(x);
        } else if constexpr (Kind == ElementaryKind::pow) {
            return exponent == 2 ? x * x : static_cast<T>(std::pow(x, exponent));
        } else if constexpr (Kind == ElementaryKind::abs) {
            return std::abs(x);
        } else {
            return T{1} / x;
        }
    }
};

/// The function of a divisor.
using Reciprocal = ElementaryFunction<ElementaryKind::reciprocal>;

template <class Function>
concept IsElementary = requires(const Function& function) { function.elementary(); };

template <class Function>
concept IsCostly = IsElementary<Function> && Function::is_costly;

/// Applies a function to contiguous entries. `out` may be `in`.
template <class Function, class In, class Out>
[[gnu::always_inline]] inline void apply_to(const Function& function, const In* in, Out* out, Size count) {
    if constexpr (IsCostly<Function> && !Complex<In>) {
        // Fewer entries do not repay the call.
        if (constexpr Size least_count = 3; count >= least_count) {
            return apply_in_vectors(function.elementary(), in, out, count);
        }
    }
    for (Size k = 0; k < count; ++k) {
        out[k] = static_cast<Out>(function(in[k]));
    }
}

} // namespace eintrain::detail
