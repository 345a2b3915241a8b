// Keeps the programs of recent calls, so that a loop plans once.
#include "../schedule/schedule.hpp"
#include "../sparse/multiply.hpp"
#include "execute.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/plan.hpp>
#include <eintrain/dsl/settings.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace eintrain::detail {
namespace {

/// All that a program depends on.
class Signature {
public:
    explicit Signature(const Call& call) : overlaps(overlaps_target(call)) {
        const Formula& formula = *call.formula;
        add(static_cast<Size>(formula.summary.fingerprint));
        add(kernels().vector_bytes + Size{overlaps});
        for (const Layout& layout : std::span(call.layouts, formula.modes.size())) {
            add(layout.extent);
            add(layout.extent > 1 ? layout.stride : 0);
        }
        for (const Node& node : formula.nodes.subspan(Formula::root)) {
            if (node.kind == NodeKind::tensor) {
                add(first_alias(call, node));
            }
        }
    }

    std::span<const Size> words() const { return {words_.data(), count_}; }
    std::uint64_t hash() const { return mix(0, hash_); }

    bool overlaps;

private:
    void add(Size word) {
        words_[count_++] = word;
        hash_ = std::rotl(hash_, 11) + static_cast<std::uint64_t>(word);
    }

    std::array<Size, 2 * Draft::max_slots + max_operands + 2> words_; // NOLINT(*-member-init)
    std::size_t count_ = 0;
    std::uint64_t hash_ = 0;
};

struct Entry {
    std::vector<Size> signature;
    std::shared_ptr<const Program> program;

    bool matches(const Signature& other) const { return std::ranges::equal(signature, other.words()); }

    void fill(const Call& call, const Signature& other) {
        auto fresh = std::make_shared<const Program>(schedule(call, other.overlaps));
        signature.assign(other.words().begin(), other.words().end());
        program = std::move(fresh);
    }
};

/// Shared, since a user's function may run other formulas while this one is running.
std::shared_ptr<const Program> program_for(const Call& call) {
    constexpr std::size_t sets = 1024;
    thread_local std::vector<std::array<Entry, 2>> cache(sets);
    const Signature signature(call);
    auto& [recent, older] = cache[signature.hash() % sets];
    if (!recent.matches(signature)) {
        std::swap(recent, older);
        if (!recent.matches(signature)) {
            recent.fill(call, signature);
        }
    }
    return recent.program;
}

} // namespace

void run(const Call& call) {
    if (call.formula->summary.sparse_operands > 0) {
        return run_sparse({call});
    }
    thread_local Memory kept;
    const auto program = program_for(call);
    Memory memory = std::exchange(kept, {});
    execute(*program, call, memory);
    memory.trim();
    kept = std::move(memory);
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
    if (bytes > worth_checking_first && formula.summary.sparse_operands == 0) {
        check_memory(*program_for(call));
    }
}

struct Prepared::State {
    Entry entry;
    Memory memory;

    // A sparse formula can be repeated while its operands stay where they are.
    std::vector<Size> addresses;
    std::shared_ptr<const Pattern> pattern;
    std::function<void()> again;

    void run_sparse(const Call& call) {
        const Signature signature(call);
        bool same = again && entry.matches(signature);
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
        entry.signature.assign(signature.words().begin(), signature.words().end());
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
    if (const Signature signature(call); !state_->entry.matches(signature)) {
        state_->entry = {{signature.words().begin(), signature.words().end()}, program_for(call)};
    }
    check_memory(*state_->entry.program);
}

void Prepared::run(const Call& call) {
    prepare(call);
    state_->entry.program ? execute(*state_->entry.program, call, state_->memory) : state_->run_sparse(call);
}

} // namespace eintrain::detail
