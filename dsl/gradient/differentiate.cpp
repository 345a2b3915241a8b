// Finds where a formula reads its variables, and runs its tape. A variable is a part of memory, so a view or
// a slice of it counts as it does.
#include "../run/memory.hpp"
#include "../sparse/pieces.hpp"
#include "tape.hpp"

#include <eintrain/dsl/settings.hpp>

#include <cstring>
#include <map>
#include <ranges>

namespace eintrain::detail {
namespace {

/// Bytes of the operands, and where their gradient lies.
struct Mirror {
    Reach reach;
    char* gradient;
};

Reach reach_of(const Variable& variable) {
    const Node all{.scalar = variable.scalar, .end_mode = static_cast<int>(variable.layouts.size())};
    const bool empty = std::ranges::count(variable.layouts, 0, &Layout::extent) > 0;
    return empty ? Reach{} : reach_of(all, variable.data, variable.layouts.data());
}

bool is_row_major(std::span<const Layout> layouts) {
    bool compact = true;
    for (Size stride = 1; const Layout& layout : layouts | std::views::reverse) {
        compact = compact && (layout.extent <= 1 || layout.stride == stride);
        stride *= layout.extent;
    }
    return compact;
}

/// The tapes of this thread's recent calls.
std::shared_ptr<Tape> tape_for(const Call& call, const Slope* slopes, const NodeSet& varying) {
    const Formula& formula = *call.formula;
    thread_local std::vector<Size> key;
    key = {static_cast<Size>(formula.summary.fingerprint), Size{call.data[0] != nullptr}};
    for (int id = 0; const Node& node : formula.nodes) {
        key.push_back(node.kind == NodeKind::function ? static_cast<Size>(slopes[node.argument].form)
                                                      : Size{varying[id]} + 2 * Size{node.sparse});
        ++id;
    }
    for (const Layout& layout : std::span(call.layouts, formula.modes.size())) {
        key.push_back(layout.extent);
        key.push_back(layout.stride);
    }
    thread_local std::map<std::vector<Size>, std::shared_ptr<Tape>> tapes;
    if (const auto found = tapes.find(key); found != tapes.end()) {
        // One that is running belongs to a user's function further out.
        return found->second.use_count() == 1 ? found->second : std::make_shared<Tape>(*found->second);
    }
    if (constexpr std::size_t max_tapes = 256; tapes.size() == max_tapes) {
        tapes.clear();
    }
    auto tape = std::make_shared<Tape>(record_tape(call, slopes, varying));
    return tapes[key] = std::move(tape);
}

/// Runs `target += temporary` for one position of these indices at a time.
void run_in_turn(FormulaWriter& writer, const Call& call, IndexSet indices) {
    if (indices == 0) {
        return run(call);
    }
    const int index = first_of(indices);
    const Size extent = call.extents[index];
    writer.resize(index, 1);
    for (Size position = 0; position < extent; ++position) {
        run_in_turn(writer, call, indices ^ only(index));
        writer.advance(index, position + 1 < extent ? 1 : -position);
    }
    writer.resize(index, extent);
}

/// Each leaf that meets a mirror lies within it.
void run_tape(const Call& call, const Slope* slopes, std::span<const Mirror> mirrors) {
    const Formula& formula = *call.formula;
    static constexpr double two = 2;
    static constexpr float single_two = 2;
    std::array<const void*, temporaries_origin> addresses; // NOLINT(*-member-init)
    std::copy_n(call.data, formula.summary.operands, addresses.begin());
    addresses[two_origin] =
        formula.summary.precision == Precision::full ? static_cast<const void*>(&two) : &single_two;
    std::vector<SparseOperand> patterns;
    patterns.reserve(formula.summary.sparse_operands);
    NodeSet varying;
    for (std::size_t id = Formula::root; id < formula.nodes.size(); ++id) {
        const Node& node = formula.nodes[id];
        const Reach read = node.kind == NodeKind::tensor ? reach_of(call, node) : Reach{};
        const auto mirror =
            std::ranges::find_if(mirrors, [&](const Mirror& one) { return one.reach.meets(read); });
        if (mirror == mirrors.end()) {
            continue;
        }
        varying[id] = true;
        const void*& address = addresses[gradients_origin + node.argument] = call.data[node.argument];
        SparseOperand* sparse =
            node.sparse ? &patterns.emplace_back(static_cast<const SparseOperand*>(address)->projected())
                        : nullptr;
        const void*& entries = node.sparse ? sparse->values : address;
        entries = mirror->gradient + (reinterpret_cast<std::intptr_t>(entries) - mirror->reach.begin);
        address = node.sparse ? sparse : address;
    }
    const std::shared_ptr<Tape> tape = tape_for(call, slopes, varying);
    if (tape->bytes > static_cast<double>(memory_limit())) {
        fail("the intermediates of this gradient need {:.3g} bytes, which is past the memory limit of "
             "{:.3g}; see set_memory_limit",
             tape->bytes, static_cast<double>(memory_limit()));
    }
    thread_local Memory kept;
    Memory memory = std::exchange(kept, {});
    char* const temporaries = memory.reserve(static_cast<std::size_t>(tape->bytes));
    const auto address_of = [&](int origin) {
        return origin < temporaries_origin ? const_cast<void*>(addresses[origin])
                                           : temporaries + tape->offsets[origin - temporaries_origin];
    };
    for (Tape::Step& step : tape->steps) {
        if (step.formula) {
            std::ranges::transform(step.formula->origins, step.formula->data.begin(), address_of);
            const Call inner = step.formula->call(call.names, call.functions);
            step.in_turn == 0 ? run(inner) : run_in_turn(*step.formula, inner, step.in_turn);
        } else {
            const BoundFunction& function =
                step.slope ? slopes[step.function].function : call.functions[step.function];
            function.apply(function.object, address_of(step.in), address_of(step.out), step.entries);
        }
    }
    memory.trim();
    kept = std::move(memory);
}

/// Copies strided entries to row-major ones, and returns the end of those.
char* gather_entries(char* to, const char* from, std::span<const Layout> layouts, Size bytes) {
    if (layouts.empty()) {
        return static_cast<char*>(std::memcpy(to, from, bytes)) + bytes;
    }
    for (Size k = 0; k < layouts[0].extent; ++k) {
        to = gather_entries(to, from + k * layouts[0].stride * bytes, layouts.subspan(1), bytes);
    }
    return to;
}

} // namespace

void differentiate(const Call& call, const Slope* slopes, std::span<const Variable> variables) {
    std::vector<Reach> leaves;
    leaves.reserve(call.formula->summary.operands);
    for (const Node& node : call.formula->nodes.subspan(Formula::root)) {
        if (node.kind == NodeKind::tensor) {
            leaves.push_back(reach_of(call, node));
        }
    }
    const auto with_readers = [&](Reach own) {
        Reach all = own;
        for (const Reach& leaf : leaves) {
            all = leaf.meets(all) ? Reach{std::min(all.begin, leaf.begin), std::max(all.end, leaf.end)} : all;
        }
        return all;
    };
    std::vector<Mirror> mirrors;
    mirrors.reserve(variables.size());
    for (const Variable& variable : variables) {
        const Reach own = reach_of(variable);
        if (own.begin != own.end &&
            std::ranges::none_of(leaves, [&](Reach leaf) { return leaf.meets(own); })) {
            fail("gradient: the formula does not read variable {}; a copy of a tensor is another variable",
                 &variable - variables.data() + 1);
        }
        Reach all = own;
        while (with_readers(all) != all) {
            all = with_readers(all);
        }
        if (all == own && is_row_major(variable.layouts) &&
            std::ranges::none_of(mirrors, [&](const Mirror& other) { return other.reach.meets(own); })) {
            mirrors.push_back({own, static_cast<char*>(variable.gradient)});
            continue;
        }
        // A variable with gaps, or within a larger operand, takes its gradient from that of all those bytes.
        std::vector<char> gradient(all.end - all.begin);
        run_tape(call, slopes, {{Mirror{all, gradient.data()}}});
        gather_entries(static_cast<char*>(variable.gradient),
                       gradient.data() + (reinterpret_cast<std::intptr_t>(variable.data) - all.begin),
                       variable.layouts, variable.scalar.bytes());
    }
    if (!mirrors.empty()) {
        run_tape(call, slopes, mirrors);
    }
}

} // namespace eintrain::detail
