// Elementwise functions of an expression.
#pragma once

#include <eintrain/dsl/operators.hpp>

#include <cmath>

namespace eintrain {
namespace detail {

template <class Function, class Derivative>
struct WithDerivative {
    Function function;
    Derivative derivative;

    auto operator()(auto value) const { return function(value); }
};

} // namespace detail

/// Applies a function to each entry. The argument is evaluated first, as one factor.
template <Expression X, std::invocable<typename X::value_type> Function>
auto map(Function function, X expression) {
    return detail::applied(std::move(function), std::move(expression));
}

/// The same with the function's derivative, for `gradient`.
template <Expression X, std::invocable<typename X::value_type> Function,
          std::invocable<typename X::value_type> Derivative>
auto map(Function function, Derivative derivative, X expression) {
    return map(detail::WithDerivative<Function, Derivative>{std::move(function), std::move(derivative)},
               std::move(expression));
}

/// The complex conjugate. It copies nothing.
template <Expression X>
auto conj(X expression) {
    return detail::marked<detail::Conjugate>(std::move(expression));
}

/// eˣ.
template <Expression X>
auto exp(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::exp>{}, std::move(expression));
}

/// The natural logarithm.
template <Expression X>
auto log(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::log>{}, std::move(expression));
}

/// The square root.
template <Expression X>
auto sqrt(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::sqrt>{}, std::move(expression));
}

/// The absolute value, which is real.
template <Expression X>
auto abs(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::abs>{}, std::move(expression));
}

/// The sine.
template <Expression X>
auto sin(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::sin>{}, std::move(expression));
}

/// The cosine.
template <Expression X>
auto cos(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::cos>{}, std::move(expression));
}

/// The tangent.
template <Expression X>
auto tan(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::tan>{}, std::move(expression));
}

/// The hyperbolic tangent.
template <Expression X>
auto tanh(X expression) {
    return map(detail::ElementaryFunction<detail::ElementaryKind::tanh>{}, std::move(expression));
}

/// The real part.
template <Expression X>
auto real(X expression) {
    return map([](auto value) { return std::real(value); }, [](auto /*value*/) { return 1; },
               std::move(expression));
}

/// The imaginary part.
template <Expression X>
auto imag(X expression) {
    return map([](auto value) { return std::imag(value); }, [](auto /*value*/) { return 0; },
               std::move(expression));
}

/// Each entry to a fixed power.
template <Expression X, detail::PlainNumber Exponent>
auto pow(X expression, Exponent exponent) {
    if constexpr (Complex<Exponent>) {
        return map([exponent](auto value) { return std::pow(value, exponent); }, std::move(expression));
    } else {
        return map(detail::ElementaryFunction<detail::ElementaryKind::pow>{static_cast<double>(exponent)},
                   std::move(expression));
    }
}

} // namespace eintrain
