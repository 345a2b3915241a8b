// One loop nest that computes a formula entry by entry, with no temporary and no plan.
// It serves calls too small to repay a plan, and elementwise formulas of any size.
#pragma once

#include <eintrain/dsl/bind.hpp>
#include <eintrain/dsl/direct_rules.hpp>
#include <eintrain/dsl/elementary.hpp>

#include <tuple>
#include <utility>

namespace eintrain::detail {

template <auto F, class Functions>
class DirectNest;

template <auto F, class... Functions>
class DirectNest<F, TypeList<Functions...>> {
public:
    /// Whether this nest is the right way to run the call.
    [[gnu::always_inline]] static bool suits(const Call& call) {
        return (elementwise || is_faster(call, nodes)) &&
               (!reaches_target(call, nodes) || (in_place_is_safe && overlaps_only_in_place(call)));
    }

    [[gnu::always_inline]] static void run(const Call& call) {
        DirectNest nest(call, nodes);
        if constexpr (runs_in_vectors) {
            if (nest.line_up(nodes)) {
                return nest.template run_rows<true>();
            }
        }
        if constexpr (runs_in_blocks) {
            nest.template run_rows<false>();
        } else {
            nest.loop<F.nodes[Formula::target].free>([&nest] { nest.store(); });
        }
    }

private:
    static constexpr Formula formula = F.view();
    static constexpr std::make_integer_sequence<int, std::size(F.nodes)> nodes{};
    static constexpr bool elementwise = is_fused_elementwise(formula);
    static constexpr bool in_place_is_safe = sums_nothing(formula);
    static constexpr int indices = F.summary.indices;
    static constexpr Precision precision = F.summary.precision;
    static constexpr int inner = indices - 1;
    // A user's function may have effects, so its calls stay in order.
    static constexpr bool runs_in_vectors = sums_nothing(formula) && (IsElementary<Functions> && ...) &&
                                            indices > 0 && (elementwise || !(IsCostly<Functions> || ...));
    static constexpr bool runs_in_blocks = elementwise && (IsCostly<Functions> || ...) && indices > 0;
    /// The values of the functions on so many entries stay in the first cache.
    static constexpr Size block = 256;
    static constexpr Size lanes = precision == Precision::single ? 8 : 4;

    template <int Id>
    using Value = ScalarType<precision, F.nodes[Id].scalar.complex>;

    template <int Id>
    using Function = std::tuple_element_t<F.nodes[Id].argument, std::tuple<Functions...>>;

    /// Whether a node is a function whose values the library computes, a block at a time.
    template <int Id>
    static constexpr bool is_in_block() {
        if constexpr (runs_in_blocks && F.nodes[Id].kind == NodeKind::function) {
            return IsCostly<Function<Id>> && !F.nodes[Id + 1].scalar.complex;
        }
        return false;
    }

    template <int Id>
    using Entry = ScalarType<F.nodes[Id].kind == NodeKind::tensor ? F.nodes[Id].scalar.precision : precision,
                             F.nodes[Id].scalar.complex>;

    template <int... Ids>
    [[gnu::always_inline]] static bool is_faster(const Call& call,
                                                 std::integer_sequence<int, Ids...> /*ids*/) {
        Size longest = 0;
        for (int index = 0; index < indices; ++index) {
            longest |= call.extents[index];
        }
        constexpr Size cannot_overflow = Size{1} << 14U;
        const Size all = longest < cannot_overflow ? (reads<Ids>(call) + ...) : max_vector_reads + 1;
        if constexpr (runs_in_vectors) {
            return 2 * all <= max_direct_reads ||
                   ((all <= max_vector_reads || needs_several_passes(formula)) &&
                    DirectNest(call, nodes).line_up(nodes));
        }
        return (F.nodes[Formula::root].scalar.complex ? 2 * all : all) <= max_direct_reads;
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
        if constexpr (constexpr int operand = F.nodes[Id].argument; F.nodes[Id].kind == NodeKind::number) {
            __builtin_memcpy(numbers_[operand], call.data[operand], sizeof(Entry<Id>));
        }
        if constexpr (F.nodes[Id].is_leaf()) {
            data_[F.nodes[Id].argument] = call.data[F.nodes[Id].argument];
#pragma GCC unroll 4
            for (int index = 0; index < indices; ++index) {
                strides_[F.nodes[Id].argument][index] =
                    stride_along(formula, F.nodes[Id], index, call.layouts, extents_);
            }
        }
    }

    /// Makes the innermost loop as long as it can be. Returns whether it is then long and contiguous.
    template <int... Ids>
    [[gnu::always_inline]] bool line_up(std::integer_sequence<int, Ids...> /*ids*/) {
        const auto steps_by = [this](const Node& node, int index, Size stride) {
            return !node.is_leaf() ||
                   strides_[node.argument][index] == (contains(node.free, inner) ? stride : 0);
        };
        if constexpr (inner > 0 && go_together(formula, inner, inner - 1)) {
            if (extents_[inner] == 1) {
                std::swap(extents_[inner], extents_[inner - 1]);
                for (auto& strides : strides_) {
                    strides[inner] = strides[inner - 1];
                }
            }
        }
        if (!(steps_by(F.nodes[Ids], inner, 1) && ...)) {
            return false;
        }
#pragma GCC unroll 4
        for (int index = inner - 1; index >= 0; --index) {
            if ((steps_by(F.nodes[Ids], index, extents_[inner]) && ...)) {
                extents_[inner] *= std::exchange(extents_[index], 1);
            }
        }
        return extents_[inner] >= lanes;
    }

    template <bool Contiguous>
    [[gnu::always_inline]] void run_rows() {
        if constexpr (Contiguous) {
#pragma GCC unroll 16
            for (auto& strides : strides_) {
                strides[inner] = 1; // as they are, or unused; now the compiler knows
            }
        }
        alignas(64) RealType<precision> blocks[runs_in_blocks ? sizeof...(Functions) : 1][block];
        blocks_ = blocks;
        loop<F.nodes[Formula::target].free & ~only(inner)>([&]() __attribute__((always_inline)) {
            if constexpr (Contiguous && is_one_function(formula) && is_in_block<Formula::root + 2>()) {
                position_[inner] = 0;
                return apply_to(function<Formula::root + 2>(), &entry<std::size(F.nodes) - 1>(),
                                &entry<Formula::target>(), extents_[inner]);
            }
            const Size step = runs_in_blocks ? block : extents_[inner];
            for (first_ = 0; first_ < extents_[inner]; first_ += step) {
                const Size count = std::min(step, extents_[inner] - first_);
                fill_blocks<Contiguous, std::size(F.nodes) - 1>(count);
                along_row<Contiguous>(
                    count, [this]() __attribute__((always_inline)) { store(); });
            }
        });
    }

    /// Computes the functions up to node `Id`, the inner ones first.
    template <bool Contiguous, int Id>
    [[gnu::always_inline]] void fill_blocks(Size count) {
        if constexpr (is_in_block<Id>()) {
            auto* values = blocks_[F.nodes[Id].argument];
            along_row<Contiguous>(
                count, [&]() __attribute__((always_inline)) {
                    values[position_[inner] - first_] = value<Id + 1>();
                });
            apply_to(function<Id>(), values, values, count);
        }
        if constexpr (runs_in_blocks && Id > Formula::root) {
            fill_blocks<Contiguous, Id - 1>(count);
        }
    }

    /// At -O2, GCC vectorises only a loop that needs neither a check for overlap nor a remainder.
    template <bool Contiguous>
    [[gnu::always_inline]] void along_row(Size count, const auto& body) {
        const Size whole = Contiguous ? count & -lanes : 0;
        if constexpr (Contiguous) {
#ifndef __clang__
#pragma GCC ivdep
#endif
            for (Size position = 0; position < whole; ++position) {
                position_[inner] = first_ + position;
                body();
            }
        }
        for (position_[inner] = first_ + whole; position_[inner] < first_ + count; ++position_[inner]) {
            body();
        }
    }

    template <int Id>
    [[gnu::always_inline]] const auto& function() const {
        return *static_cast<const Function<Id>*>(functions_[F.nodes[Id].argument].object);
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

    /// Complex numbers are read and written part by part, or GCC would not vectorise.
    template <int Id>
    [[gnu::always_inline]] Value<Id> read() const {
        const auto* parts = reinterpret_cast<const RealOf<Entry<Id>>*>(&entry<Id>());
        if constexpr (F.nodes[Id].kind == NodeKind::number) {
            parts = numbers_[F.nodes[Id].argument];
        }
        if constexpr (F.nodes[Id].scalar.complex) {
            return Value<Id>(parts[0], parts[1]);
        } else {
            return static_cast<Value<Id>>(parts[0]);
        }
    }

    [[gnu::always_inline]] void store() {
        using Real = RealOf<Entry<Formula::target>>;
        const auto update = [](Real & part, auto result) __attribute__((always_inline)) {
            constexpr Assignment assignment = F.summary.assignment;
            const auto rounded = static_cast<Real>(result);
            part = assignment == Assignment::assign
                       ? rounded
                       : (assignment == Assignment::add ? part + rounded : part - rounded);
        };
        const auto result = value<Formula::root>();
        auto* parts = reinterpret_cast<Real*>(&entry<Formula::target>());
        update(parts[0], std::real(result));
        if constexpr (F.nodes[Formula::target].scalar.complex) {
            update(parts[1], std::imag(result));
        }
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
            return fold<Id, F.nodes[Child].end>(times(total, value<Child>()));
        }
    }

    /// As in the kernels. `std::complex` would check each product for NaN.
    template <class L, class R>
    [[gnu::always_inline]] static auto times(L left, R right) {
        if constexpr (Complex<L> && Complex<R>) {
            return L{left.real() * right.real() - left.imag() * right.imag(),
                     left.real() * right.imag() + left.imag() * right.real()};
        } else {
            return left * right;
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
            result = read<Id>();
        } else if constexpr (is_in_block<Id>()) {
            result = blocks_[node.argument][position_[inner] - first_];
        } else if constexpr (node.kind == NodeKind::function || node.kind == NodeKind::divisor) {
            result = static_cast<Value<Id>>(function<Id>()(value<Id + 1>()));
        } else if constexpr (node.summed == 0) {
            result = fold<Id, F.nodes[Id + 1].end>(value<Id + 1>());
        } else {
            loop<node.summed>([&] { result += fold<Id, F.nodes[Id + 1].end>(value<Id + 1>()); });
        }
        if constexpr (node.negated) {
            result = -result;
        }
        return conjugate_as<Id>(result);
    }

    const BoundFunction* functions_;
    void* data_[F.summary.operands]{};
    RealType<precision> numbers_[F.summary.operands][2]{}; ///< copies, which no store can change
    Size strides_[F.summary.operands][indices + 1]{};
    Size extents_[indices + 1]{};
    Size position_[indices + 1]{};
    RealType<precision> (*blocks_)[block] = nullptr; ///< by function
    Size first_ = 0;                                 ///< of the present block
};

} // namespace eintrain::detail
