// Runs a static schedule: no planner, no cache and no allocation.
#pragma once

#include <eintrain/dsl/elementary.hpp>
#include <eintrain/dsl/nest/frame.hpp>

#include <tuple>

namespace eintrain::detail {
inline namespace EINTRAIN_NESTS {

/// The nest of one case of a formula; see `static_case`.
template <auto F, class Functions, int Number, bool WithTwins>
class StaticNest;

template <auto F, class... Functions, int Number, bool WithTwins>
class StaticNest<F, TypeList<Functions...>, Number, WithTwins> : NestFrame<F, Number, WithTwins> {
    using Frame = NestFrame<F, Number, WithTwins>;
    using Frame::at, Frame::extents_, Frame::first_, Frame::numbers_, Frame::overlap_, Frame::places_;
    using Frame::block, Frame::lanes, Frame::plan, Frame::sizes;
    using typename Frame::T;

public:
    using Frame::suits;

    /// Whether any call can take this nest.
    static constexpr bool exists = beats_kernels(plan, sizes, sizeof(T));

    [[gnu::always_inline]] static void run(const Call& call) {
        if constexpr (Frame::in_lanes) {
            run_in_lanes(call.data, call.layouts, call.extents, call.functions);
        } else {
            StaticNest(call).template run_from<F.summary.operands>();
        }
    }

private:
    using Vector = typename Lanes<T, lanes>::Type;
    using Step = StaticStep<sizes.indices>;
    static constexpr std::make_integer_sequence<int, plan.count> steps{};

    [[gnu::always_inline]] explicit StaticNest(const Call& call) : Frame(call) {}

    [[EINTRAIN_LANE_UNITS]] static void run_in_lanes(void* const* data, Layout* layouts, Size* extents,
                                                     const BoundFunction* functions) {
        StaticNest({nullptr, nullptr, data, layouts, extents, functions})
            .template run_from<F.summary.operands>();
    }

    /// Each temporary is an array of its own, so that the compiler can keep the small ones in registers.
    template <int Place>
    [[gnu::always_inline]] void run_from() {
        if constexpr (Place < plan.places) {
            alignas(sizeof(Vector)) T entries[plan.entries[Place] * (plan.complex[Place] ? 2 : 1)];
            places_[Place] = entries;
            run_from<Place + 1>();
        } else {
            run_once(steps);
        }
    }

    template <int... Steps>
    [[gnu::always_inline]] void run_once(std::integer_sequence<int, Steps...> /*steps*/) {
        (run_once<Steps>(), ...);
    }

    /// The steps of a long index wait for the last of them, which sums over it or writes the target.
    template <int S>
    [[gnu::always_inline]] void run_once() {
        if constexpr (plan.steps[S].lane < 0) {
            run_step<S>();
        } else if constexpr (plan.steps[S].sums_lanes || plan.steps[S].work == StaticWork::store) {
            run_along<S>(std::make_integer_sequence<int, S + 1>{});
        }
    }

    /// A ragged end is one more block, which overlaps the one before it. Masks drop what is done twice.
    template <int Last, int... Steps>
    [[gnu::always_inline]] void run_along(std::integer_sequence<int, Steps...> /*steps*/) {
        constexpr auto& last = plan.steps[Last];
        const Size extent = extents_[last.lane];
        if constexpr (last.sums_lanes) {
            for_each_vector<Last, &Step::out>([](T * at, Size /*place*/) __attribute__((always_inline)) {
                Lanes<T, lanes>::template write<1>(at, Vector{});
            });
        }
        first_ = overlap_ = 0;
        for (Size end = extent & -block;; end = extent) {
            do { // NOLINT(bugprone-infinite-loop): it misses that `first_` changes
                (run_step<(plan.steps[Steps].lane == last.lane ? Steps : -1)>(), ...);
            } while ((first_ += block) != end);
            if (end == extent) {
                return;
            }
            first_ = extent - block;
            overlap_ = end - first_;
        }
    }

    /// How many entries of a step's tensor are in use.
    template <int S, auto Member>
    [[gnu::always_inline]] Size entries_of() const {
        constexpr auto box = plan.steps[S].*Member;
        if constexpr (constexpr IndexSet rows = box.indices & sizes.short_indices; rows != 0) {
            return box.strides[first_of(rows)] * extents_[first_of(rows)];
        }
        return box.entries;
    }

    /// Calls `body(address, place in its block)` for each vector of a temporary.
    template <int S, auto Member>
    [[gnu::always_inline]] void for_each_vector(const auto& body) {
        constexpr auto box = plan.steps[S].*Member;
        const Size end =
            box.place < 0 ? 0 : (box.entries > 0 ? entries_of<S, Member>() : plan.entries[box.place]);
        for (int part = 0; part <= int{box.complex}; ++part) {
#pragma GCC unroll 24
            for (Size k = 0; k < end; k += lanes) {
                body(at(box.place, part) + k, k % block);
            }
        }
    }

    /// All inputs of a sum lose their overlap, since 0 times infinity is not 0.
    template <int S>
    [[gnu::always_inline]] void drop_overlap() {
        const auto drop = [this](T * at, Size place) __attribute__((always_inline)) {
            Vector values;
            Lanes<T, lanes>::template read<1>(values, at);
            Lanes<T, lanes>::replace_first(overlap_ - place, values, Vector{});
            Lanes<T, lanes>::template write<1>(at, values);
        };
        if (__builtin_expect(overlap_ > 0, 0)) {
            for_each_vector<S, &Step::a>(drop);
            for_each_vector<S, &Step::b>(drop);
            for_each_vector<S, &Step::y>(drop);
        }
    }

    template <int S>
    [[gnu::always_inline]] void run_step() {
        if constexpr (S >= 0) {
            constexpr auto& step = plan.steps[S];
            if constexpr (step.work == StaticWork::load) {
                Frame::template copy<S, step.node, step.out.indices>(0, 0);
            } else if constexpr (step.work == StaticWork::store) {
                if constexpr (step.lane >= 0) {
                    if (__builtin_expect(overlap_ > 0, 0)) {
                        return Frame::template copy<S, Formula::target, Frame::formula.kept(), true>(0, 0);
                    }
                }
                Frame::template copy<S, Formula::target, Frame::formula.kept()>(0, 0);
            } else if constexpr (step.work == StaticWork::function) {
                apply_function<S>();
            } else if constexpr (step.work == StaticWork::pairs) {
                form_pairs<S>();
            } else if constexpr (step.work == StaticWork::total) {
                sum_lanes<S>();
            } else {
                if constexpr (step.clears) {
                    __builtin_memset(at(step.out.place), 0,
                                     plan.entries[step.out.place] * (step.out.complex ? 2 : 1) * sizeof(T));
                }
                if constexpr (step.sums_lanes) {
                    drop_overlap<S>();
                }
                multiply<S, 0, 0>();
                multiply<S, 1, 0>();
                multiply<S, 0, 1>();
                multiply<S, 1, 1>();
            }
        }
    }

    /// The product of one part of a, real or imaginary, and one of b.
    template <int S, int InA, int InB>
    [[gnu::always_inline]] void multiply() {
        if constexpr (constexpr auto& step = plan.steps[S];
                      InA <= int{step.a.complex} && InB <= int{step.b.complex}) {
            constexpr int signs = InA * InB + InA * int{step.a.conjugated} + InB * int{step.b.conjugated};
            constexpr StaticScale scale{signs % 2 == 0 ? step.scale.constant : -step.scale.constant,
                                        step.scale.numbers};
            constexpr bool accumulate = step.accumulate || (InB == 1 && step.a.complex);
            static constexpr auto loops =
                loops_of(plan, step, sizes.short_indices, lanes, accumulate, !scale.is_one());
            static constexpr T one = 1;
            auto factor = static_cast<T>(scale.constant);
#pragma GCC unroll 16
            for (int operand = 0; operand < F.summary.operands; ++operand) {
                factor *= operand < max_operands && contains(scale.numbers, operand) ? numbers_[operand] : 1;
            }
            Size extents[max_static_indices + 1]{};
#pragma GCC unroll 12
            for (int loop = 0; loop < loops.loops.count; ++loop) {
                extents[loop] = extents_[loops.indices[loop]];
            }
            StaticProduct<loops.loops, T>::run({at(step.out.place, InA ^ InB),
                                                step.a.place < 0 ? &one : at(step.a.place, InA),
                                                step.b.place < 0 ? &one : at(step.b.place, InB),
                                                step.y.place < 0 ? &one : at(step.y.place), factor, extents});
        }
    }

    template <int S>
    [[gnu::always_inline]] void apply_function() {
        constexpr auto& step = plan.steps[S];
        constexpr int number = F.nodes[step.node].argument;
        using Function = std::tuple_element_t<number, std::tuple<Functions...>>;
        const auto& function = *static_cast<const Function*>(this->functions_[number].object);
        constexpr Size count = step.out.entries;
        if constexpr (!step.a.complex && !step.out.complex) {
            apply_to(function, at(step.a.place), at(step.out.place), count);
        } else {
            for (Size k = 0; k < count; ++k) {
                ScalarType<F.summary.precision, step.a.complex> argument = at(step.a.place)[k];
                if constexpr (step.a.complex) {
                    argument.imag(at(step.a.place, 1)[k]);
                }
                const auto value = static_cast<std::complex<T>>(function(argument));
                at(step.out.place, int{step.out.complex})[k] = value.imag();
                at(step.out.place)[k] = value.real();
            }
        }
    }

    template <int S>
    [[gnu::always_inline]] void form_pairs() {
        constexpr auto& step = plan.steps[S];
        constexpr Size vectors = block / lanes;
        const T* const rows = at(step.a.place);
        const Size count = extents_[sizes.twins[step.node].rows[0]];
        T* out = at(step.out.place);
        for (Size row = 0; row < count; ++row) {
            Vector own[vectors];
#pragma GCC unroll 4
            for (Size k = 0; k < vectors; ++k) {
                Lanes<T, lanes>::template read<1>(own[k], rows + row * block + k * lanes);
            }
            for (Size other = 0; other <= row; ++other, out += block) {
#pragma GCC unroll 4
                for (Size k = 0; k < vectors; ++k) {
                    Vector product;
                    Lanes<T, lanes>::template read<1>(product, rows + other * block + k * lanes);
                    product *= own[k];
                    Lanes<T, lanes>::template write<1>(out + k * lanes, product);
                }
            }
        }
    }

    template <int S>
    [[gnu::always_inline]] void sum_lanes() {
        constexpr auto& step = plan.steps[S];
        const Size count = entries_of<S, &Step::out>();
        for (int part = 0; part <= int{step.out.complex}; ++part) {
            T* const out = at(step.out.place, part);
            const T* const in = at(step.a.place, part);
            Size k = 0;
#pragma GCC unroll 3
            for (; k + lanes <= count; k += lanes) {
                Lanes<T, lanes>::template sum_each<lanes>(out + k, in + k * lanes);
            }
            if constexpr ((step.out.indices & sizes.short_indices) != 0) {
                for (; k < count; ++k) {
                    Lanes<T, lanes>::template sum_each<1>(out + k, in + k * lanes);
                }
            } else if constexpr (step.out.entries % lanes != 0) {
                Lanes<T, lanes>::template sum_each<step.out.entries % lanes>(out + k, in + k * lanes);
            }
        }
    }
};

/// The compiled nests of a formula: two for each case of its unrolled indices, with twins and without.
template <auto F, class Functions,
          class Numbers =
              std::make_integer_sequence<int, has_static_extent(F.view()) ? 2 * unrolled_cases(F.view()) : 0>>
struct StaticNests;

template <auto F, class Functions, int... Numbers>
struct StaticNests<F, Functions, std::integer_sequence<int, Numbers...>> {
    template <int Number>
    using Nest = StaticNest<F, Functions, Number / 2, Number % 2 == 0>;

    static constexpr bool exist = (Nest<Numbers>::exists || ...);

    /// Whether one of them suits the call. With `Run`, it then runs.
    template <bool Run>
    [[gnu::always_inline]] static bool take([[maybe_unused]] const Call& call) {
        return (take<Run, Nest<Numbers>>(call) || ...);
    }

private:
    template <bool Run, class One>
    [[gnu::always_inline]] static bool take(const Call& call) {
        if constexpr (One::exists) {
            if (One::suits(call)) {
                if constexpr (Run) {
                    One::run(call);
                }
                return true;
            }
        }
        return false;
    }
};

} // namespace EINTRAIN_NESTS
} // namespace eintrain::detail
