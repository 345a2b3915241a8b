// Stage 1, capture: the nodes of an expression.
//
// A node has a `scalar` kind and three jobs. `describe` adds its factors to a draft, `collect` hands over
// its operands in the same order, and `parts` lists the types of its index tags and functions.
#pragma once

#include <eintrain/dsl/bind.hpp>
#include <eintrain/dsl/describe.hpp>
#include <eintrain/dsl/elementary.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>

#include <algorithm>

namespace eintrain {

namespace hana = boost::hana;

/// An operand with its indices, or anything built from those.
template <class T>
concept Expression = requires { std::remove_cvref_t<T>::is_expression; };

namespace detail {

template <class Value, class X>
Value evaluate_scalar(const X& expression);

/// An expression that keeps no index converts to its value.
template <class Derived, ScalarKind Kind, Storage S = Storage::dense>
struct NodeBase {
    static constexpr Storage storage = S; ///< in which the value keeps its sparsity
    static constexpr bool is_expression = true;
    static constexpr ScalarKind scalar = Kind;
    using value_type = ScalarType<Kind.precision, Kind.complex>;

    operator value_type() const { return evaluate_scalar<value_type>(static_cast<const Derived&>(*this)); }
};

/// A product is as sparse as its sparsest factor, and a sum as dense as its densest term.
template <class... Nodes>
inline constexpr Storage sparsest = std::max({Nodes::storage...});
template <class... Nodes>
inline constexpr Storage densest = std::min({Nodes::storage...});

template <class Tags, class Functions>
struct Parts {
    using TagList = Tags;
    using FunctionList = Functions;

    template <class OtherTags, class OtherFunctions>
    constexpr auto operator+(Parts<OtherTags, OtherFunctions> /*other*/) const {
        return Parts<decltype(Tags{} + OtherTags{}), decltype(Functions{} + OtherFunctions{})>{};
    }
};

template <class Tags = TypeList<>>
using TagParts = Parts<Tags, TypeList<>>;

template <class X>
using TagsIn = typename decltype(X::parts())::TagList;

template <class X>
using FunctionsIn = typename decltype(X::parts())::FunctionList;

template <class... Terms>
struct Sum;

template <class X>
inline constexpr bool is_sum = false;
template <class... Terms>
inline constexpr bool is_sum<Sum<Terms...>> = true;

/// Describes a sum of the given terms, each in its own scope.
template <class... Terms>
constexpr void describe_terms(Draft& draft) {
    const int outer = draft.product;
    const int sum = draft.open(NodeKind::sum, (Terms::scalar | ...));
    int term = 0;
    ((term = draft.open(NodeKind::product, Terms::scalar), Terms::describe(draft), draft.close(term)), ...);
    draft.close(sum);
    draft.product = outer;
}

/// Describes a right-hand side or a function's argument, which is always a sum.
template <class X>
constexpr void describe_scope(Draft& draft) {
    if constexpr (is_sum<X>) {
        X::describe(draft);
    } else {
        describe_terms<X>(draft);
    }
}

template <class Children, class Arguments>
void collect_all(const Children& children, Arguments& arguments) {
    hana::unpack(children, [&](const auto&... child) { (child.collect(arguments), ...); });
}

template <class... Terms>
struct Sum : NodeBase<Sum<Terms...>, (Terms::scalar | ...), densest<Terms...>> {
    hana::basic_tuple<Terms...> children;

    static constexpr void describe(Draft& draft) { describe_terms<Terms...>(draft); }
    void collect(auto& arguments) const { collect_all(children, arguments); }
    static auto parts() { return (Terms::parts() + ...); }
};

template <class... Factors>
struct Product : NodeBase<Product<Factors...>, (Factors::scalar | ...), sparsest<Factors...>> {
    hana::basic_tuple<Factors...> children;

    static constexpr void describe(Draft& draft) { (Factors::describe(draft), ...); }
    void collect(auto& arguments) const { collect_all(children, arguments); }
    static auto parts() { return (Factors::parts() + ...); }
};

template <bool IsComplex>
struct Number : NodeBase<Number<IsComplex>, ScalarKind{Precision::none, IsComplex}> {
    ScalarType<Precision::full, IsComplex> value;

    static constexpr void describe(Draft& draft) {
        draft.close(draft.open(NodeKind::number, Number::scalar));
    }
    void collect(auto& arguments) const { arguments.add_number(value); }
    static TagParts<> parts() { return {}; }
};

template <class First, class Second, bool Sized>
struct Delta : NodeBase<Delta<First, Second, Sized>, ScalarKind{}> {
    Size extent;

    static constexpr void describe(Draft& draft) {
        const int node = draft.open(NodeKind::delta, {});
        for (const IndexName& name : {name_of<First>, name_of<Second>}) {
            draft.add_mode({}, Sized);
            draft.add_index(name);
        }
        draft.close(node);
    }
    void collect(auto& arguments) const {
        arguments.add_operand(nullptr);
        arguments.add_mode(extent, 0);
        arguments.add_mode(extent, 0);
    }
    static TagParts<TypeList<First, Second>> parts() { return {}; }
};

/// A node that only changes how its child is described. `How::describe<X>` says in which way.
template <class How, class X>
struct Marked : NodeBase<Marked<How, X>, X::scalar, X::storage> {
    X child;

    static constexpr void describe(Draft& draft) { How::template describe<X>(draft); }
    void collect(auto& arguments) const { child.collect(arguments); }
    static auto parts() { return X::parts() + TagParts<typename How::Tags>{}; }
};

struct Negate {
    using Tags = TypeList<>;

    template <class X>
    static constexpr void describe(Draft& draft) {
        draft.nodes[draft.product].negated = !draft.nodes[draft.product].negated;
        X::describe(draft);
    }
};

struct Conjugate {
    using Tags = TypeList<>;

    template <class X>
    static constexpr void describe(Draft& draft) {
        draft.conjugating = !draft.conjugating;
        X::describe(draft);
        draft.conjugating = !draft.conjugating;
    }
};

/// `sum` gives its indices new numbers and leaves the summing to the product around it, so that the
/// planner still sees the whole network.
template <class List>
struct SumOver;

template <class... Summed>
struct SumOver<TypeList<Summed...>> {
    using Tags = TypeList<Summed...>;

    template <class X>
    static constexpr void describe(Draft& draft) {
        IndexSet own = 0;
        ((own |= only(draft.new_index(name_of<Summed>))), ...);
        draft.explicitly |= own;
        draft.nodes[draft.product].summed |= own;
        X::describe(draft);
        draft.hidden |= own;
    }
};

/// `unrolled` changes no value. It asks for a nest for each small extent of its indices.
template <int Most, class List>
struct Unroll;

template <int Most, class... Unrolled>
struct Unroll<Most, TypeList<Unrolled...>> {
    using Tags = TypeList<Unrolled...>;

    template <class X>
    static constexpr void describe(Draft& draft) {
        X::describe(draft);
        ((draft.summary.unrolled |= only(draft.index_of(name_of<Unrolled>))), ...);
        draft.summary.unrolled_extents = Most;
    }
};

template <class Function, class X>
inline constexpr ScalarKind result_kind{
    X::scalar.precision,
    Complex<std::decay_t<std::invoke_result_t<const Function&, typename X::value_type>>>};

/// An elementwise function of an expression.
template <class Function, class X>
struct Applied : NodeBase<Applied<Function, X>, result_kind<Function, X>> {
    Function function;
    X argument;

    static constexpr void describe(Draft& draft) {
        const bool divides = std::is_same_v<Function, Reciprocal>;
        const int node = draft.open(divides ? NodeKind::divisor : NodeKind::function, Applied::scalar);
        describe_scope<X>(draft);
        draft.close(node);
    }
    template <class Arguments>
    void collect(Arguments& arguments) const {
        arguments.add_function({&function, &apply<Arguments::precision>});
        argument.collect(arguments);
    }
    static auto parts() { return Parts<TypeList<>, TypeList<Function>>{} + X::parts(); }

private:
    template <Precision P>
    static void apply(const void* object, const void* in, void* out, Size count) {
        apply_to(*static_cast<const Function*>(object),
                 static_cast<const ScalarType<P, X::scalar.complex>*>(in),
                 static_cast<ScalarType<P, Applied::scalar.complex>*>(out), count);
    }
};

/// Takes the place of an operand with a mistake. The assignment reports it, so that `decltype` does not.
template <Mistake M>
struct Invalid : NodeBase<Invalid<M>, ScalarKind{}> {
    static constexpr bool writable = true;
    static constexpr bool resizable = false;

    static constexpr void describe(Draft& draft, bool /*resizing*/ = false) {
        draft.mistake = draft.mistake == Mistake::none ? M : draft.mistake;
    }
    void collect(auto& /*arguments*/) const {}
    static TagParts<> parts() { return {}; }

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    void operator=(const auto& /*value*/) const { reject<M>(TypeList<void>{}); }
    void operator+=(const auto& /*value*/) const { reject<M>(TypeList<void>{}); }
    void operator-=(const auto& /*value*/) const { reject<M>(TypeList<void>{}); }

private:
    const bool unassignable_ = true; // so that even an operand of this very type is reported
};

} // namespace detail
} // namespace eintrain
