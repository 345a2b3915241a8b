// A plan past the memory limit runs term by term, on parts of the indices that its temporaries have most of.
#include "../run/memory.hpp"
#include "../schedule/schedule.hpp"
#include "rewrites.hpp"
#include "writer.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace eintrain::detail {
namespace {

/// Slices repeat work. Past these limits a user is better served by an error than by waiting.
constexpr double max_slices = 0x1p20;
constexpr double max_repeats = 64;

/// One term, and how many positions of each index a slice has.
class SlicedTerm {
public:
    SlicedTerm(const Call& call, int product, const Strides& target_strides, double limit) : call_(call) {
        const Formula& formula = *call.formula;
        for (const bool adds : {false, true}) {
            const Assignment assignment = formula.summary.assignment;
            FormulaWriter& writer = writers_.emplace_back(
                call, adds && assignment == Assignment::assign ? Assignment::add : assignment);
            writer.add_leaf(formula.nodes[Formula::target], nullptr, target_strides);
            writer.open(formula.nodes[Formula::root]);
            writer.copy(call, product);
        }
        IndexSet candidates = formula.kept() | formula.nodes[product].summed;
        for (const Node& node : formula.nodes) { // a delta does not know where a slice begins
            candidates &= node.kind == NodeKind::delta ? ~node.free : candidates;
        }
        cut(candidates, limit);
    }

    void run(void* target, bool adds) {
        writers_[0].data[0] = writers_[1].data[0] = target;
        run_from(sliced_, adds);
    }

    SlicedPlan plan{1};

private:
    void cut(IndexSet candidates, double limit) {
        FormulaWriter& writer = writers_[0];
        const auto scheduled = [&] { return schedule(writer.call(call_.names, call_.functions), false); };
        const Program whole = scheduled();
        for (Program program = whole;
             (plan.bytes = program.bytes(1)) > limit || plan.slices * program.work > max_repeats * whole.work;
             program = scheduled()) {
            int best = -1;
            for (const int index : Members{candidates}) {
                best = program.bytes_along[index] > (best < 0 ? 0 : program.bytes_along[best]) ? index : best;
            }
            if (best < 0 || plan.bytes <= limit || plan.slices > max_slices) {
                fail("the temporaries of this contraction need {}{:.3g} bytes, and slices cannot bring them "
                     "within the memory "
                     "limit of {:.3g}; see set_memory_limit",
                     whole.bytes(1) >= max_bytes / 2 ? "more than " : "", whole.bytes(1),
                     static_cast<double>(memory_limit()));
            }
            const auto parts = [&] {
                return std::ceil(static_cast<double>(call_.extents[best]) /
                                 static_cast<double>(writer.extents[best]));
            };
            plan.slices /= parts();
            writer.resize(best, (writer.extents[best] + 1) / 2);
            plan.slices *= parts();
            lengths_[best] = writer.extents[best];
            sliced_ |= only(best);
        }
    }

    void run_from(IndexSet open, bool adds) {
        if (open == 0) {
            return detail::run(writers_[int{adds}].call(call_.names, call_.functions));
        }
        const int index = first_of(open);
        const Size extent = call_.extents[index];
        const Size length = lengths_[index];
        for (Size first = 0; first < extent; first += length) {
            for (FormulaWriter& writer : writers_) {
                writer.resize(index, std::min(length, extent - first));
            }
            run_from(open ^ only(index), adds || (first > 0 && !contains(call_.formula->kept(), index)));
            for (FormulaWriter& writer : writers_) {
                writer.advance(index, first + length < extent ? length : -first);
            }
        }
    }

    const Call& call_;
    std::vector<FormulaWriter> writers_; ///< as the call assigns, and for the later parts of a sum
    IndexSet sliced_ = 0;
    std::array<Size, max_indices> lengths_{};
};

/// All terms are planned before any runs. A target that overlaps an operand is written last, from a copy.
class Slicer {
public:
    explicit Slicer(const Call& call)
        : call_(call), target_(call.formula->nodes[Formula::target]), strides_(strides_of(call, target_)) {
        if (overlaps_target(call)) {
            Size entries = 1;
            for (int index = max_indices - 1; index >= 0; --index) {
                strides_[index] =
                    contains(target_.free, index) ? std::exchange(entries, entries * call.extents[index]) : 0;
            }
            copy_bytes_ = entries * target_.scalar.bytes();
        }
        for (const int product : call.formula->children(Formula::root)) {
            const SlicedTerm& term =
                terms_.emplace_back(call, product, strides_,
                                    static_cast<double>(memory_limit()) - static_cast<double>(copy_bytes_));
            plan = {plan.slices + term.plan.slices,
                    std::max(plan.bytes, term.plan.bytes + static_cast<double>(copy_bytes_))};
        }
    }

    void run() {
        Memory copy;
        void* const result = copy_bytes_ > 0 ? copy.reserve(copy_bytes_) : call_.data[0];
        if (copy_bytes_ > 0 && call_.formula->summary.assignment != Assignment::assign) {
            assign(result, strides_, call_.data[0], strides_of(call_, target_));
        }
        for (SlicedTerm& term : terms_) {
            term.run(result, &term != terms_.data());
        }
        if (copy_bytes_ > 0) {
            assign(call_.data[0], strides_of(call_, target_), result, strides_);
        }
    }

    SlicedPlan plan;

private:
    void assign(void* to, const Strides& to_strides, void* from, const Strides& from_strides) const {
        FormulaWriter writer(call_, Assignment::assign, target_.scalar.precision);
        writer.add_leaf(target_, to, to_strides);
        writer.open_term({.free = target_.free});
        writer.add_leaf(target_, from, from_strides);
        detail::run(writer.call(call_.names, nullptr));
    }

    const Call& call_;
    const Node& target_;
    Strides strides_;
    Size copy_bytes_ = 0;
    std::vector<SlicedTerm> terms_;
};

} // namespace

SlicedPlan plan_slices(const Call& call) {
    return Slicer(call).plan;
}

void run_in_slices(const Call& call) {
    Slicer(call).run();
}

} // namespace eintrain::detail
