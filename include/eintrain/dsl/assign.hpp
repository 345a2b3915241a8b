// Stage 7, run: takes an assignment from its types to the loops that suit it.
#pragma once

#include <eintrain/dsl/mistake.hpp> // first, so that a message has a short chain of includes

#include <eintrain/dsl/diagnose.hpp>
#include <eintrain/dsl/direct_nest.hpp>
#include <eintrain/dsl/nest/nest.hpp>

#include <optional>

namespace eintrain::detail {

/// The three ways in which an assignment can run.
enum class Route : unsigned char { static_nest, direct_nest, kernels };

/// Where a call of a formula keeps its operands.
template <auto F>
struct BoundFormula {
    static constexpr Formula formula = F.view();

    using Bound = Arguments<F.summary.precision, F.summary.operands, F.mode_count, F.summary.functions,
                            F.summary.indices, F.summary.sparse_operands>;

    [[gnu::always_inline]] static Call call_of(Bound& bound, const IndexName* names) {
        return {&formula, names, bound.data, bound.layouts, bound.extents, bound.functions};
    }
};

/// The code of a formula. It depends on the numbers of the indices only, so renamed formulas share it.
template <auto F, class Functions>
struct Compiled : BoundFormula<F> {
    using BoundFormula<F>::formula;
    using BoundFormula<F>::call_of;
    using typename BoundFormula<F>::Bound;
    using Nests = StaticNests<F, Functions>;

    static constexpr bool has_direct_nest = !Nests::exist && fits_direct_nest(formula);
    static constexpr bool reads_extents_inline =
        (Nests::exist || has_direct_nest) && !needs_inference(formula);

    [[gnu::always_inline]] static void bind(Bound& bound, const IndexName* names) {
        if constexpr (reads_extents_inline) {
            for (Size& extent : bound.extents) {
                extent = dynamic;
            }
            if (read_extents(formula, bound.layouts, bound.extents) < 0) {
                return;
            }
        }
        bind_extents(call_of(bound, names));
    }

    [[gnu::always_inline]] static Route route(const Call& call) {
        if constexpr (has_direct_nest) {
            return DirectNest<F, Functions>::suits(call) ? Route::direct_nest : Route::kernels;
        } else {
            return Nests::template take<false>(call) ? Route::static_nest : Route::kernels;
        }
    }

    /// Runs the call in a nest of its own and returns true, or leaves it to the kernels.
    [[gnu::always_inline]] static bool run_nest(Bound& bound) {
        if constexpr (has_direct_nest) {
            return run_direct_nest(bound);
        } else {
            return Nests::template take<true>(call_of(bound, nullptr));
        }
    }

private:
    static bool run_direct_nest(Bound& bound) {
        const Call call = call_of(bound, nullptr);
        if (route(call) == Route::kernels) {
            return false;
        }
        DirectNest<F, Functions>::run(call);
        return true;
    }
};

/// An assignment whose operands have been read and whose extents have been checked.
template <Assignment A, class Target, class X>
class Binding {
    using Description = Described<A, Target, X>;
    using Code = Compiled<Description::formula, FunctionsIn<X>>;

    /// A sparse target is replaced by the compiled half.
    static constexpr bool may_resize =
        A == Assignment::assign && Target::resizable && Target::storage == Storage::dense;

public:
    [[gnu::always_inline]] Binding(const Target& target, const X& expression) : target_(target) {
        target.collect(bound_);
        expression.collect(bound_);
        Code::bind(bound_, Description::names.data());
        if constexpr (may_resize) {
            resizes_ =
                !fits(Code::formula, bound_.layouts, bound_.extents) || !target.operand().has_storage();
            if (resizes_) {
                bound_.data[0] = nullptr;
                lay_out_new_target(call());
            }
        }
    }

    Call call() { return Code::call_of(bound_, Description::names.data()); }
    Route route() { return Code::route(call()); }

    /// `kernels` runs what the formula's own nests do not take. If it throws, the target keeps its shape.
    [[gnu::always_inline]] void run(const auto& kernels) {
        if constexpr (may_resize) {
            // The operands may point into the old storage, so it goes last.
            std::optional<typename Target::Operand> fresh;
            if (resizes_) {
                bound_.data[0] = fresh.emplace(Target::Operand::uninitialised(bound_.layouts)).data();
            }
            compute(kernels);
            if (fresh) {
                target_.operand() = std::move(*fresh);
            }
        } else {
            compute(kernels);
        }
    }

private:
    [[gnu::always_inline]] static bool fits(const Formula& formula, const Layout* layouts,
                                            const Size* extents) {
        bool same = true;
        const int modes = formula.nodes[Formula::target].end_mode;
#pragma GCC unroll 8
        for (int mode = 0; mode < modes; ++mode) {
            Size extent = 1;
            for (int slot = formula.modes[mode].first_slot; slot < formula.modes[mode].end_slot; ++slot) {
                same = !__builtin_mul_overflow(extent, extents[formula.slots[slot]], &extent) && same;
            }
            same = same && extent == layouts[mode].extent;
        }
        return same;
    }

    [[gnu::always_inline]] void compute(const auto& kernels) {
        if (!Code::run_nest(bound_)) {
            kernels(call());
        }
    }

    const Target& target_;
    typename Code::Bound bound_;
    bool resizes_ = false;
};

/// True if the assignment is sound. Otherwise compilation stops with the reason.
template <Assignment A, class Target, class X>
constexpr bool accept() {
    using Description = Described<A, Target, X>;
    if constexpr (Description::mistake != Mistake::none) {
        return reject<Description::mistake>(decltype(Description::culprit()){});
    } else {
        return true;
    }
}

template <Assignment A, class Target, class X>
void assign(const Target& target, const X& expression) {
    using Description = Described<A, Target, X>;
    if constexpr (Description::mistake == Mistake::none) {
        using Code = Compiled<Description::formula, FunctionsIn<X>>;
        if constexpr (Code::Nests::exist && has_fixed_layouts(Code::formula)) {
            // The compiler has checked the extents, and the nest suits every call.
            typename Code::Bound bound;
            target.collect(bound);
            expression.collect(bound);
            Code::run_nest(bound);
        } else {
            Binding<A, Target, X>(target, expression).run(&detail::run);
        }
    } else {
        accept<A, Target, X>();
    }
}

/// The target of a conversion to a number.
template <class Value>
struct ScalarTarget {
    static constexpr bool is_expression = true;
    static constexpr bool writable = true;
    static constexpr bool resizable = false;
    static constexpr Storage storage = Storage::dense;
    Value* value;

    static constexpr void describe(Draft& draft, bool /*resizing*/) {
        draft.close(draft.open(NodeKind::tensor, kind_of<Value>));
    }
    void collect(auto& arguments) const { arguments.add_operand(value); }
    static TagParts<> parts() { return {}; }
};

template <class Value, class X>
Value evaluate_scalar(const X& expression) {
    Value value{};
    assign<Assignment::assign>(ScalarTarget<Value>{&value}, expression);
    return value;
}

} // namespace eintrain::detail
