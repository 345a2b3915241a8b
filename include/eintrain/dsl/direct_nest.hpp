// One loop nest that computes a formula entry by entry, with no temporary and no plan.
// It serves calls too small to repay a plan, and elementwise formulas of any size.
#pragma once

#include <eintrain/dsl/bind.hpp>

#include <tuple>

namespace eintrain::detail {

/// Deeper nests cost more compile time than they can save.
inline constexpr int max_direct_indices = 4;

/// Up to this many operand reads, the nest is faster than a call of the kernels.
inline constexpr Size max_direct_reads = 400;

/// The same for contiguous elementwise formulas, which run in vectors; the kernels' may be wider.
#ifdef __AVX2__
inline constexpr Size max_vector_reads = 30000;
#else
inline constexpr Size max_vector_reads = 1500;
#endif

/// The kernels take four real passes for a complex product, which pays only if it reuses its operands.
inline constexpr Size max_complex_reads = 4000;
inline constexpr Size max_complex_reads_without_reuse = 1'000'000;

constexpr bool fits_direct_nest(const Formula& formula) {
    bool fits = formula.summary.indices <= max_direct_indices;
    for (const Node& node : formula.nodes) {
        fits = fits && node.kind != NodeKind::delta && !node.sparse;
    }
    return fits;
}

constexpr bool sums_nothing(const Formula& formula) {
    return std::popcount(formula.kept()) == formula.summary.indices;
}

/// Whether the nest saves the temporary of a bracket or a function, without repeating a function.
constexpr bool is_fused_elementwise(const Formula& formula) {
    bool nested = false;
    for (const Node& node : formula.nodes.subspan(Formula::root + 1)) {
        if (node.kind == NodeKind::function && node.free != formula.kept()) {
            return false;
        }
        nested = nested || node.kind == NodeKind::sum;
    }
    return nested && sums_nothing(formula);
}

constexpr bool is_arithmetic(const Formula& formula) {
    bool plain = true;
    for (const Node& node : formula.nodes) {
        plain = plain && node.kind != NodeKind::function;
    }
    return plain;
}

/// The indices of the loops around a node.
constexpr IndexSet loops_around(const Formula& formula, int id) {
    IndexSet loops = formula.kept();
    for (int outer = Formula::root; outer < id; ++outer) {
        loops |= id < formula.nodes[outer].end ? formula.nodes[outer].summed : 0;
    }
    return loops;
}

template <auto F, class Functions>
class DirectNest;

template <auto F, class... Functions>
class DirectNest<F, TypeList<Functions...>> {
public:
    /// Whether this nest is the right way to run the call.
    [[gnu::always_inline]] static bool suits(const Call& call) {
        return (elementwise || is_small(call, nodes)) &&
               (!reaches_target(call, nodes) || (in_place_is_safe && overlaps_only_in_place(call)));
    }

    [[gnu::always_inline]] static void run(const Call& call) {
        DirectNest nest(call, nodes);
        if constexpr (runs_in_vectors) {
            if (nest.has_unit_strides(nodes)) {
                return nest.run_in_vectors();
            }
        }
        nest.loop<F.nodes[Formula::target].free>([&nest] { nest.store(); });
    }

private:
    static constexpr Formula formula = F.view();
    static constexpr std::make_integer_sequence<int, std::size(F.nodes)> nodes{};
    static constexpr bool elementwise = is_fused_elementwise(formula);
    static constexpr bool in_place_is_safe = sums_nothing(formula);
    static constexpr int indices = F.summary.indices;
    static constexpr Precision precision = F.summary.precision;
    static constexpr bool runs_in_vectors = sums_nothing(formula) && is_arithmetic(formula) && indices > 0;
    static constexpr bool is_complex = F.nodes[Formula::root].scalar.complex;
    static constexpr Size lanes = precision == Precision::single ? 8 : 4;

    template <int Id>
    using Value = ScalarType<precision, F.nodes[Id].scalar.complex>;

    template <int Id>
    using Entry = ScalarType<F.nodes[Id].kind == NodeKind::tensor ? F.nodes[Id].scalar.precision : precision,
                             F.nodes[Id].scalar.complex>;

    template <int... Ids>
    [[gnu::always_inline]] static bool is_small(const Call& call,
                                                std::integer_sequence<int, Ids...> /*ids*/) {
        Size longest = 0;
        for (int index = 0; index < indices; ++index) {
            longest |= call.extents[index];
        }
        if (longest >= Size{1} << 14U) { // the products below could overflow
            return false;
        }
        const Size all = (reads<Ids>(call) + ...);
        if constexpr (is_complex) {
            return all <= max_complex_reads ||
                   (all <= max_complex_reads_without_reuse && all <= 8 * std::max({entries<Ids>(call)...}));
        } else if constexpr (runs_in_vectors) {
            return all <= max_direct_reads ||
                   (all <= max_vector_reads && DirectNest(call, nodes).has_unit_strides(nodes));
        }
        return all <= max_direct_reads;
    }

    template <int Id>
    [[gnu::always_inline]] static Size entries(const Call& call) {
        return volume < F.nodes[Id].kind == NodeKind::tensor ? F.nodes[Id].free : 0 > (call);
    }

    template <IndexSet Indices>
    [[gnu::always_inline]] static Size volume(const Call& call) {
        Size count = 1;
#pragma GCC unroll 4
        for (int index = 0; index < indices; ++index) {
            count *= contains(Indices, index) ? call.extents[index] : 1;
        }
        return count;
    }

    template <int Id>
    [[gnu::always_inline]] static Size reads(const Call& call) {
        return F.nodes[Id].kind == NodeKind::tensor ? volume<loops_around(formula, Id)>(call) : 0;
    }

    template <int... Ids>
    [[gnu::always_inline]] static bool reaches_target(const Call& call,
                                                      std::integer_sequence<int, Ids...> /*ids*/) {
        const Reach target = reach_of(F.nodes[Formula::target], call.data[0], call.layouts);
        return ((Ids != Formula::target && F.nodes[Ids].kind == NodeKind::tensor &&
                 target.meets(reach_of(F.nodes[Ids], call.data[F.nodes[Ids].argument], call.layouts))) ||
                ...);
    }

    template <int... Ids>
    [[gnu::always_inline]] DirectNest(const Call& call, std::integer_sequence<int, Ids...> /*ids*/)
        : functions_(call.functions) {
#pragma GCC unroll 4
        for (int index = 0; index < indices; ++index) {
            extents_[index] = call.extents[index];
        }
        (bind<Ids>(call), ...);
    }

    template <int Id>
    [[gnu::always_inline]] void bind(const Call& call) {
        if constexpr (F.nodes[Id].is_leaf()) {
            data_[F.nodes[Id].argument] = call.data[F.nodes[Id].argument];
#pragma GCC unroll 4
            for (int index = 0; index < indices; ++index) {
                strides_[F.nodes[Id].argument][index] =
                    stride_along(formula, F.nodes[Id], index, call.layouts, extents_);
            }
        }
    }

    /// Whether the innermost loop is long and contiguous in all its operands.
    template <int... Ids>
    [[gnu::always_inline]] bool has_unit_strides(std::integer_sequence<int, Ids...> /*ids*/) {
        const auto is_unit = [this](const Node& node) {
            return !node.is_leaf() || !contains(node.free, indices - 1) ||
                   strides_[node.argument][indices - 1] == 1;
        };
        return extents_[indices - 1] >= lanes && (is_unit(F.nodes[Ids]) && ...);
    }

    /// At -O2, GCC vectorises only a loop that needs neither a check for overlap nor a remainder.
    [[gnu::always_inline]] void run_in_vectors() {
        constexpr int inner = indices - 1;
        const Size whole = extents_[inner] & -lanes;
#pragma GCC unroll 16
        for (auto& strides : strides_) {
            strides[inner] = 1; // as they are, or unused; now the compiler knows
        }
        loop<F.nodes[Formula::target].free & ~only(inner)>([&]() __attribute__((always_inline)) {
#ifndef __clang__
#pragma GCC ivdep
#endif
            for (Size position = 0; position < whole; ++position) {
                position_[inner] = position;
                store();
            }
            for (position_[inner] = whole; position_[inner] < extents_[inner]; ++position_[inner]) {
                store();
            }
        });
    }

    template <IndexSet Indices>
    [[gnu::always_inline]] void loop(const auto& body) {
        if constexpr (Indices == 0) {
            body();
        } else {
            constexpr int index = first_of(Indices);
            for (position_[index] = 0; position_[index] < extents_[index]; ++position_[index]) {
                loop<Indices&(Indices - 1)>(body);
            }
        }
    }

    template <int Id>
    [[gnu::always_inline]] Entry<Id>& entry() const {
        Size offset = 0;
#pragma GCC unroll 4
        for (int index = 0; index < indices; ++index) {
            offset += contains(F.nodes[Id].free, index)
                          ? position_[index] * strides_[F.nodes[Id].argument][index]
                          : 0;
        }
        return static_cast<Entry<Id>*>(data_[F.nodes[Id].argument])[offset];
    }

    [[gnu::always_inline]] void store() {
        using Target = Entry<Formula::target>;
        const auto result = static_cast<Target>(
            static_cast<ScalarType<F.nodes[0].scalar.precision, F.nodes[1].scalar.complex>>(
                value<Formula::root>()));
        Target& target = entry<Formula::target>();
        constexpr Assignment assignment = F.summary.assignment;
        target = assignment == Assignment::assign
                     ? result
                     : (assignment == Assignment::add ? target + result : target - result);
    }

    /// Folds the children of node `Id`, from `Child` on, into `total`.
    template <int Id, int Child, class T>
    [[gnu::always_inline]] auto fold(T total) {
        if constexpr (Child == F.nodes[Id].end) {
            return total;
        } else if constexpr (F.nodes[Id].kind == NodeKind::sum) {
            return fold<Id, F.nodes[Child].end>(total + value<Child>());
        } else if constexpr (F.nodes[Child].kind == NodeKind::divisor) {
            return fold<Id, F.nodes[Child].end>(total / conjugate_as<Child>(value<Child + 1>()));
        } else {
            return fold<Id, F.nodes[Child].end>(total * value<Child>());
        }
    }

    template <int Id, class T>
    [[gnu::always_inline]] static T conjugate_as(T value) {
        if constexpr (F.nodes[Id].conjugated && Complex<T>) {
            return std::conj(value);
        } else {
            return value;
        }
    }

    template <int Id>
    [[gnu::always_inline]] Value<Id> value() {
        constexpr Node node = F.nodes[Id];
        Value<Id> result{};
        if constexpr (node.is_leaf()) {
            result = static_cast<Value<Id>>(entry<Id>());
        } else if constexpr (node.kind == NodeKind::function || node.kind == NodeKind::divisor) {
            using Function = std::tuple_element_t<node.argument, std::tuple<Functions...>>;
            const auto& function = *static_cast<const Function*>(functions_[node.argument].object);
            result = static_cast<Value<Id>>(function(value<Id + 1>()));
        } else if constexpr (node.summed == 0) {
            result = fold<Id, F.nodes[Id + 1].end>(value<Id + 1>());
        } else {
            loop<node.summed>([&] { result += fold<Id, F.nodes[Id + 1].end>(value<Id + 1>()); });
        }
        return conjugate_as<Id>(node.negated ? -result : result);
    }

    const BoundFunction* functions_;
    void* data_[F.summary.operands]{};
    Size strides_[F.summary.operands][indices + 1]{};
    Size extents_[indices + 1]{};
    Size position_[indices + 1]{};
};

} // namespace eintrain::detail
