#include "cache.hpp"

#include "../rewrite/rewrites.hpp"
#include "../schedule/schedule.hpp"
#include "../sparse/multiply.hpp"
#include "custom_kernel.hpp"
#include "execute.hpp"
#include "functions.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

#include <algorithm>
#include <utility>

namespace eintrain::detail {
namespace {

/// What a program depends on, beside the operands.
std::uint64_t key_of(const Call& call) {
    return call.formula->summary.fingerprint + (users_kernel_number << 8U) +
           static_cast<std::uint64_t>(kernels().vector_bytes);
}

} // namespace

Schedules::Schedules(const Call& call)
    : key_(key_of(call)), layouts_(call.layouts, call.layouts + call.formula->modes.size()) {
    for (const Node& node : call.formula->nodes) {
        if (node.kind == NodeKind::tensor) {
            spans_.push_back({node.argument, reach_of(node, nullptr, call.layouts)});
        }
    }
}

bool Schedules::fits(const Call& call) const {
    bool same = key_ == key_of(call) && layouts_.size() == call.formula->modes.size();
    for (std::size_t mode = 0; same && mode < layouts_.size(); ++mode) {
        same = layouts_[mode].extent == call.layouts[mode].extent &&
               layouts_[mode].stride == call.layouts[mode].stride;
    }
    return same;
}

const std::shared_ptr<const Program>& Schedules::program_for(const Call& call) {
    const auto placed = [&](const Span& span) {
        const auto address = reinterpret_cast<std::intptr_t>(call.data[span.operand]);
        return Reach{address + span.reach.begin, address + span.reach.end};
    };
    const Reach target = placed(spans_[0]);
    const std::size_t count = spans_.size();
    Sharing sharing; // NOLINT(*-member-init)
    bool near_target = false;
    for (std::size_t k = 1; k < count; ++k) {
        near_target = near_target || target.meets(placed(spans_[k]));
        std::size_t first = 1;
        while (call.data[spans_[first].operand] != call.data[spans_[k].operand]) {
            ++first;
        }
        sharing[k] = static_cast<unsigned char>(first);
    }
    sharing[0] = near_target && overlaps_target(call) ? 1 : 0;
    for (const Variant& variant : variants_) {
        std::size_t k = 0;
        while (k < count && variant.sharing[k] == sharing[k]) {
            ++k;
        }
        if (k == count) {
            return variant.program;
        }
    }
    constexpr std::size_t max_variants = 8;
    Variant fresh{{}, std::make_shared<const Program>(schedule(call, sharing[0] != 0))};
    std::copy_n(sharing.begin(), count, fresh.sharing.begin());
    variants_.resize(std::min(variants_.size(), max_variants - 1));
    return variants_.insert(variants_.begin(), std::move(fresh))->program;
}

Schedules& recent_schedules(const Call& call) {
    constexpr std::size_t sets = 1024;
    thread_local std::vector<std::array<Schedules, 2>> cache(sets);
    std::uint64_t hash = call.formula->summary.fingerprint;
    for (const Layout& layout : std::span(call.layouts, call.formula->modes.size())) {
        hash = std::rotl(hash, 11) + static_cast<std::uint64_t>(layout.extent) * 61 +
               static_cast<std::uint64_t>(layout.stride);
    }
    auto& [recent, older] = cache[mix(0, hash) % sets];
    if (!recent.fits(call)) {
        std::swap(recent, older);
        if (!recent.fits(call)) {
            recent = Schedules(call);
        }
    }
    return recent;
}

void run(const Call& call) try {
    if (call.formula->summary.sparse_operands > 0) {
        return run_sparse({call});
    }
    const auto program = recent_schedules(call).program_for(call);
    if (program->bytes(1) == 0) {
        Memory none;
        return execute(*program, call, none);
    }
    thread_local Memory kept;
    Memory memory = std::exchange(kept, {});
    execute(*program, call, memory);
    memory.trim();
    kept = std::move(memory);
} catch (const ExtremeDivisor&) {
    run_dividing_last(call);
}

void lay_out_new_target(const Call& call) {
    const Formula& formula = *call.formula;
    const Node& target = formula.nodes[Formula::target];
    double entries = 1;
    double longest = 0;
    for (int mode = target.end_mode - 1; mode >= 0; --mode) {
        double extent = 1;
        for (int slot = formula.modes[mode].first_slot; slot < formula.modes[mode].end_slot; ++slot) {
            extent *= static_cast<double>(call.extents[formula.slots[slot]]);
        }
        call.layouts[mode] = {static_cast<Size>(std::min(extent, max_bytes)),
                              static_cast<Size>(std::min(entries, max_bytes))};
        entries *= extent;
        longest = std::max(longest, extent);
    }
    const double bytes = entries * static_cast<double>(target.scalar.bytes());
    if (bytes > static_cast<double>(memory_limit()) || longest > max_bytes) {
        fail("the result needs {:.3g} bytes, which is past the memory limit of {:.3g}; see set_memory_limit",
             bytes, static_cast<double>(memory_limit()));
    }
    constexpr double worth_checking_first = 0x1p16;
    if (bytes > worth_checking_first && formula.summary.sparse_operands == 0 &&
        !fits_memory(*recent_schedules(call).program_for(call))) {
        plan_slices(call);
    }
}

} // namespace eintrain::detail
