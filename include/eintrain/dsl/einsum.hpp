// Networks whose shape is known only at run time. They share the planner and the kernels.
#pragma once

#include <eintrain/dsl/explain.hpp>
#include <eintrain/dsl/view.hpp>

#include <functional>
#include <vector>

namespace eintrain {

/// A dense operand or a strided xtensor, of any order and entry type. It borrows an lvalue, and keeps an
/// rvalue alive.
struct AnyTensor {
    template <class X>
        requires Operand<X> || requires(const X& array) { array.dimension(); }
    AnyTensor(const X& tensor) : scalar(detail::kind_of<typename X::value_type>) {
        const auto read = [this](const auto& operand) {
            data = operand.data();
            for (std::size_t mode = 0; mode < operand.order(); ++mode) {
                layouts.push_back({static_cast<std::ptrdiff_t>(operand.extent(mode)), operand.stride(mode)});
            }
        };
        if constexpr (Operand<X>) {
            read(tensor);
        } else {
            read(view(tensor));
        }
    }

    template <class X>
        requires(!std::is_reference_v<X>) && (Operand<X> || requires(const X& array) { array.dimension(); })
    AnyTensor(X&& tensor) { // NOLINT(*-missing-std-forward): it is an rvalue
        const auto kept = std::make_shared<const X>(std::forward<X>(tensor));
        *this = AnyTensor(*kept);
        owner = kept;
    }

    std::shared_ptr<const void> owner;
    const void* data = nullptr;
    detail::ScalarKind scalar;
    std::vector<detail::Layout> layouts;
};

/// An operand of the list form, with a label for each mode.
struct Labelled {
    AnyTensor tensor;
    std::vector<int> labels;
};

namespace detail {

/// A network with its result's labels. With `letters`, the labels are character codes.
struct LabelledNetwork {
    std::vector<Labelled> operands;
    std::vector<int> result;
    bool letters = false;
};

LabelledNetwork parse_einsum(std::string_view subscripts, std::vector<AnyTensor> tensors);

/// Checks and plans a network, asks `allocate` for a row-major result of the given shape, and fills it.
void contract(const LabelledNetwork& network, ScalarKind result,
              const std::function<void*(const std::vector<std::size_t>&)>& allocate);

Explanation explain_network(const LabelledNetwork& network);

template <class T>
AnyOrder<T> contracted(const LabelledNetwork& network) {
    AnyOrder<T> result;
    contract(network, kind_of<T>, [&result](const std::vector<std::size_t>& shape) {
        result.resize(shape);
        return result.data();
    });
    return result;
}

} // namespace detail

/// `einsum("ab,bc->ac", A, B)`, with numpy's subscripts: letters, an optional "->", and "...".
template <std::convertible_to<AnyTensor>... Tensors>
    requires(sizeof...(Tensors) > 0)
auto einsum(std::string_view subscripts, const Tensors&... tensors) {
    constexpr detail::ScalarKind kind = (detail::kind_of<typename Tensors::value_type> | ...);
    return detail::contracted<detail::ScalarType<kind.precision, kind.complex>>(
        detail::parse_einsum(subscripts, {AnyTensor(tensors)...}));
}

/// The same for a number of operands that is known only at run time.
template <Scalar T = double>
auto einsum(std::string_view subscripts, std::vector<AnyTensor> tensors) {
    return detail::contracted<T>(detail::parse_einsum(subscripts, std::move(tensors)));
}

/// The list form: `einsum({{A, {0, 1}}, {B, {1, 2}}}, {0, 2})`. Any integers serve as labels.
template <Scalar T = double>
auto einsum(std::vector<Labelled> operands, std::vector<int> result) {
    return detail::contracted<T>({std::move(operands), std::move(result)});
}

/// The plan of `einsum` with the same arguments.
template <std::convertible_to<AnyTensor>... Tensors>
Explanation explain(std::string_view subscripts, const Tensors&... tensors) {
    return detail::explain_network(detail::parse_einsum(subscripts, {AnyTensor(tensors)...}));
}

/// The plan of the list form.
inline Explanation explain(std::vector<Labelled> operands, std::vector<int> result) {
    return detail::explain_network({std::move(operands), std::move(result)});
}

} // namespace eintrain
