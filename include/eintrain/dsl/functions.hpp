// Elementwise functions of an expression.
#pragma once

#include <eintrain/dsl/operators.hpp>

#include <cmath>

namespace eintrain {

/// Applies a function to each entry. The argument is evaluated first, as one factor.
template <Expression X, std::invocable<typename X::value_type> Function>
auto map(Function function, X expression) {
    return detail::applied(std::move(function), std::move(expression));
}

/// The complex conjugate. It copies nothing.
template <Expression X>
auto conj(X expression) {
    return detail::marked<detail::Conjugate>(std::move(expression));
}

/// eˣ.
template <Expression X>
auto exp(X expression) {
    return map([](auto value) { return std::exp(value); }, std::move(expression));
}

/// The natural logarithm.
template <Expression X>
auto log(X expression) {
    return map([](auto value) { return std::log(value); }, std::move(expression));
}

/// The square root.
template <Expression X>
auto sqrt(X expression) {
    return map([](auto value) { return std::sqrt(value); }, std::move(expression));
}

/// The absolute value, which is real.
template <Expression X>
auto abs(X expression) {
    return map([](auto value) { return std::abs(value); }, std::move(expression));
}

/// The sine.
template <Expression X>
auto sin(X expression) {
    return map([](auto value) { return std::sin(value); }, std::move(expression));
}

/// The cosine.
template <Expression X>
auto cos(X expression) {
    return map([](auto value) { return std::cos(value); }, std::move(expression));
}

/// The tangent.
template <Expression X>
auto tan(X expression) {
    return map([](auto value) { return std::tan(value); }, std::move(expression));
}

/// The hyperbolic tangent.
template <Expression X>
auto tanh(X expression) {
    return map([](auto value) { return std::tanh(value); }, std::move(expression));
}

/// The real part.
template <Expression X>
auto real(X expression) {
    return map([](auto value) { return std::real(value); }, std::move(expression));
}

/// The imaginary part.
template <Expression X>
auto imag(X expression) {
    return map([](auto value) { return std::imag(value); }, std::move(expression));
}

/// Each entry to a fixed power.
template <Expression X, detail::PlainNumber Exponent>
auto pow(X expression, Exponent exponent) {
    return map([exponent](auto value) { return std::pow(value, exponent); }, std::move(expression));
}

} // namespace eintrain
