// The gradient of a real scalar formula with respect to its operands.
#pragma once

#include <eintrain/dsl/sparse.hpp>

#include <tuple>

namespace eintrain {
namespace detail {

/// The derivative of an elementwise function.
struct Slope {
    enum class Form : unsigned char {
        unknown,
        function,
        twice,     ///< of a square
        reciprocal ///< of a logarithm, which is applied as a divisor
    };

    Form form = Form::unknown;
    BoundFunction function{};
};

/// The stored entries of an operand, and row-major zeros for their gradient.
struct Variable {
    const void* data;
    ScalarKind scalar;
    std::span<const Layout> layouts;
    void* gradient;
};

/// Adds the gradients of a scalar call. It writes the call's target too, unless that is null.
/// `slopes` is by function.
void differentiate(const Call& call, const Slope* slopes, std::span<const Variable> variables);

void slopes_in_vectors(Elementary function, const float* in, float* out, Size count);
void slopes_in_vectors(Elementary function, const double* in, double* out, Size count);

template <class T, class Function>
Slope slope_of(const Function& function) {
    if constexpr (IsElementary<Function>) {
        const auto [kind, exponent] = function.elementary();
        const auto apply = [](const void* object, const void* in, void* out, Size count) {
            slopes_in_vectors(static_cast<const Function*>(object)->elementary(), static_cast<const T*>(in),
                              static_cast<T*>(out), count);
        };
        const bool square = kind == ElementaryKind::pow && exponent == 2;
        return {square ? Slope::Form::twice
                       : (kind == ElementaryKind::log ? Slope::Form::reciprocal : Slope::Form::function),
                {&function, apply}};
    } else if constexpr (requires { function.derivative; }) {
        return {Slope::Form::function,
                {&function, [](const void* object, const void* in, void* out, Size count) {
                     apply_to(static_cast<const Function*>(object)->derivative, static_cast<const T*>(in),
                              static_cast<T*>(out), count);
                 }}};
    } else {
        return {};
    }
}

/// Zeros that are shaped and stored like an operand.
template <class X>
auto zeros_like(const X& operand) {
    using T = typename X::value_type;
    constexpr auto order = static_cast<std::size_t>(X::static_order);
    if constexpr (X::storage != Storage::dense) {
        using Result = SparseTensor<T, order, std::min(X::storage, Storage::points)>;
        const auto* pattern = operand.as_operand().pattern;
        return pattern == nullptr ? Result() : Result(*pattern, Tensor<T, 1>({(*pattern)->entries()}));
    } else {
        std::array<std::size_t, order> shape{};
        std::copy_n(operand.shape().begin(), order, shape.begin());
        return std::conditional_t<requires { typename X::Array; }, X, Tensor<T, order>>(shape);
    }
}

template <class X>
auto stored_layouts(const X& operand) {
    if constexpr (X::storage != Storage::dense) {
        return std::array{Layout{static_cast<Size>(operand.values().size()), 1}};
    } else {
        std::array<Layout, X::static_order> layouts;
        for (std::size_t mode = 0; mode < layouts.size(); ++mode) {
            layouts[mode] = {static_cast<Size>(operand.extent(mode)), operand.stride(mode)};
        }
        return layouts;
    }
}

constexpr bool is_real(const Formula& formula) {
    return std::ranges::none_of(formula.nodes, [](const Node& node) { return node.scalar.complex; });
}

template <class X, class... Functions, class... Operands>
auto gradients(typename X::value_type* value, const X& expression, TypeList<Functions...> /*functions*/,
               const Operands&... operands) {
    using T = typename X::value_type;
    using Description = Described<Assignment::assign, ScalarTarget<T>, X>;
    std::tuple results{zeros_like(operands)...};
    if constexpr (accept<Assignment::assign, ScalarTarget<T>, X>()) {
        static_assert(is_real(Description::formula.view()),
                      "eintrain: gradient needs a formula whose operands are all real");
        using Code = BoundFormula<Description::formula>;
        typename Code::Bound bound;
        ScalarTarget<T>{value}.collect(bound);
        expression.collect(bound);
        const Call call = Code::call_of(bound, Description::names.data());
        bind_extents(call);
        [[maybe_unused]] const BoundFunction* function = bound.functions;
        const Slope slopes[] = {slope_of<T>(*static_cast<const Functions*>(function++->object))..., {}};
        std::apply(
            [&](auto&... result) {
                differentiate(call, slopes,
                              {{Variable{operands.data(), kind_of<typename Operands::value_type>,
                                         stored_layouts(operands), result.data()}...}});
            },
            results);
    }
    return results;
}

} // namespace detail

/// An operand whose type fixes its order.
template <class X>
concept Differentiable = Operand<X> && X::static_order != dynamic && !Complex<typename X::value_type>;

/// The gradient of an expression that converts to a real number: a tensor shaped like the operand, or a tuple
/// of them for several operands. That of a sparse operand has its pattern.
///
/// An operand counts wherever the expression reads its entries, also through a view. Throws if it is read
/// nowhere.
template <Expression X, Differentiable... Operands>
    requires(sizeof...(Operands) > 0)
auto gradient(const X& expression, const Operands&... operands) {
    auto results = detail::gradients(nullptr, expression, detail::FunctionsIn<X>{}, operands...);
    if constexpr (sizeof...(Operands) == 1) {
        return std::get<0>(std::move(results));
    } else {
        return results;
    }
}

/// `auto [value, dU, dV] = value_and_gradient(loss, U, V)`. The value shares its intermediates with the
/// gradients.
template <Expression X, Differentiable... Operands>
    requires(sizeof...(Operands) > 0)
auto value_and_gradient(const X& expression, const Operands&... operands) {
    typename X::value_type value{};
    auto results = detail::gradients(&value, expression, detail::FunctionsIn<X>{}, operands...);
    return std::tuple_cat(std::tuple(value), std::move(results));
}

} // namespace eintrain
