// A plan that keeps its own schedule and temporaries.
#include "../rewrite/rewrites.hpp"
#include "../sparse/multiply.hpp"
#include "cache.hpp"
#include "execute.hpp"
#include "functions.hpp"

#include <eintrain/dsl/plan.hpp>

#include <utility>

namespace eintrain::detail {

struct Prepared::State {
    Schedules schedules;
    Memory memory;

    // A sparse formula can be repeated while its operands stay where they are.
    std::vector<Size> addresses;
    std::shared_ptr<const Pattern> pattern;
    std::function<void()> again;

    void run_sparse(const Call& call) {
        bool same = again && schedules.fits(call);
        addresses.resize(call.formula->summary.operands);
        for (const Node& node : call.formula->nodes) {
            if (node.kind != NodeKind::tensor) {
                continue;
            }
            const void* data = call.data[node.argument];
            if (const auto* sparse = static_cast<const SparseOperand*>(data);
                node.sparse && sparse->pattern != nullptr) {
                same = std::exchange(pattern, *sparse->pattern) == *sparse->pattern && same;
                data = sparse->values;
            }
            same = std::exchange(addresses[node.argument], reinterpret_cast<Size>(data)) ==
                       reinterpret_cast<Size>(data) &&
                   same;
        }
        if (same) {
            return again();
        }
        again = {};
        schedules = Schedules(call);
        detail::run_sparse({.call = call, .again = &again});
    }
};

Prepared::Prepared() : state_(std::make_unique<State>()) {}
Prepared::Prepared(Prepared&& other) noexcept = default;
Prepared& Prepared::operator=(Prepared&& other) noexcept = default;
Prepared::~Prepared() = default;

void Prepared::prepare(const Call& call) {
    if (call.formula->summary.sparse_operands > 0) {
        return;
    }
    if (!state_->schedules.fits(call)) {
        Schedules& recent = recent_schedules(call);
        recent.program_for(call);
        state_->schedules = recent;
    }
    if (!fits_memory(*state_->schedules.program_for(call))) {
        plan_slices(call);
    }
}

void Prepared::run(const Call& call) try {
    if (call.formula->summary.sparse_operands > 0) {
        return state_->run_sparse(call);
    }
    if (!state_->schedules.fits(call)) {
        prepare(call);
    }
    execute(*state_->schedules.program_for(call), call, state_->memory);
} catch (const ExtremeDivisor&) {
    run_dividing_last(call);
}

} // namespace eintrain::detail
