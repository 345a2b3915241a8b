#include "writer.hpp"

#include <eintrain/dsl/describe.hpp>
#include <eintrain/dsl/error.hpp>

#include <algorithm>

namespace eintrain::detail {
namespace {

constexpr int still_open = -1;

} // namespace

FormulaWriter::FormulaWriter(const Call& original, Assignment assignment, Precision precision) {
    const Summary& summary = original.formula->summary;
    formula_.summary = {assignment, precision == Precision::none ? summary.precision : precision,
                        summary.indices};
    std::copy_n(original.extents, summary.indices, extents.begin());
    // Room for a usual product, since a sparse formula writes one in each call.
    constexpr std::size_t usual = 16;
    [](auto&... lists) { (lists.reserve(usual), ...); }(data, origins, layouts, nodes_, modes_, slots_);
}

int FormulaWriter::open(Node node) {
    node.first_mode = static_cast<int>(modes_.size());
    node.end = still_open;
    nodes_.push_back(node);
    return static_cast<int>(nodes_.size()) - 1;
}

int FormulaWriter::open_term(Node product) {
    const int sum = open({.kind = NodeKind::sum, .free = product.free});
    product.kind = NodeKind::product;
    open(product);
    return sum;
}

void FormulaWriter::close(int node) {
    for (int id = static_cast<int>(nodes_.size()) - 1; id >= node; --id) {
        if (Node& closed = nodes_[id]; closed.end == still_open) {
            closed.end = static_cast<int>(nodes_.size());
            closed.end_mode = static_cast<int>(modes_.size());
            if (closed.kind == NodeKind::sum || closed.kind == NodeKind::product) {
                closed.scalar = {};
                for (const int child : Children{nodes_, id}) {
                    closed.scalar = closed.scalar | nodes_[child].scalar;
                }
            }
        }
    }
}

int FormulaWriter::add_operand(Node node, void* address, int origin) {
    if (data.size() > max_operands) {
        fail("a formula that follows from this one has more than {} operands; split it", max_operands);
    }
    node.argument = formula_.summary.operands++;
    formula_.summary.sparse_operands += int{node.sparse};
    data.push_back(address);
    origins.push_back(origin);
    return open(node);
}

int FormulaWriter::add_leaf(Node node, void* address, const Strides& strides) {
    const int id = add_operand(node, address, -1);
    for (const int index : Members{node.free}) {
        modes_.push_back({static_cast<int>(slots_.size()), static_cast<int>(slots_.size()) + 1});
        slots_.push_back(index);
        layouts.push_back({extents[index], strides[index]});
    }
    close(id);
    return nodes_[id].argument;
}

void FormulaWriter::copy(const Call& original, int id) {
    const Formula& formula = *original.formula;
    const Node& node = formula.nodes[id];
    if (node.kind == NodeKind::tensor && !node.sparse) {
        origins[add_leaf(node, original.data[node.argument], strides_of(original, node))] = node.argument;
        return;
    }
    const int copied =
        node.is_leaf() ? add_operand(node, original.data[node.argument], node.argument) : open(node);
    for (int mode = node.first_mode; node.is_leaf() && mode < node.end_mode; ++mode) {
        Mode described = formula.modes[mode];
        const auto slots =
            formula.slots.subspan(described.first_slot, described.end_slot - described.first_slot);
        described.first_slot = static_cast<int>(slots_.size());
        slots_.insert(slots_.end(), slots.begin(), slots.end());
        described.end_slot = static_cast<int>(slots_.size());
        modes_.push_back(described);
        layouts.push_back(original.layouts[mode]);
    }
    for (const int child : formula.children(id)) {
        copy(original, child);
    }
    close(copied);
}

Call FormulaWriter::call(const IndexName* names, const BoundFunction* functions) {
    formula_ = {nodes_, modes_, slots_, formula_.summary};
    if (formula_.summary.fingerprint == 0) {
        close(Formula::root);
        formula_.summary.fingerprint = fingerprint(formula_);
        // Plans are cached by the extents of the modes, and these sums run over none.
        IndexSet idle = 0;
        for (const Node& node : nodes_) {
            idle |= node.summed;
        }
        for (const int index : slots_) {
            idle &= ~only(index);
        }
        for (const int index : Members{idle}) {
            formula_.summary.fingerprint = mix(formula_.summary.fingerprint, extents[index]);
        }
    }
    return {&formula_, names, data.data(), layouts.data(), extents.data(), functions};
}

void FormulaWriter::resize(int index, Size extent) {
    extents[index] = extent;
    for (std::size_t mode = 0; mode < modes_.size(); ++mode) {
        layouts[mode].extent = slots_[modes_[mode].first_slot] == index ? extent : layouts[mode].extent;
    }
}

void FormulaWriter::advance(int index, Size positions) {
    const Formula formula{nodes_, modes_, slots_};
    for (const Node& node : nodes_) {
        if (node.kind == NodeKind::tensor) {
            const Size stride = stride_along(formula, node, index, layouts.data(), extents.data());
            data[node.argument] =
                static_cast<char*>(data[node.argument]) + positions * stride * node.scalar.bytes();
        }
    }
}

Strides strides_of(const Call& call, const Node& operand) {
    Strides strides{};
    for (const int index : Members{operand.free}) {
        strides[index] = stride_along(*call.formula, operand, index, call.layouts, call.extents);
    }
    return strides;
}

} // namespace eintrain::detail
