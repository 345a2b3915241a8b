#include "spelling.hpp"

#include <eintrain/dsl/error.hpp>

#include <fmt/format.h>

namespace eintrain::detail {
namespace {

std::string number_text(const Call& call, const Node& node) {
    const auto part = [&](int k) -> double {
        const void* data = call.data[node.argument];
        return call.formula->summary.precision == Precision::single ? static_cast<const float*>(data)[k]
                                                                    : static_cast<const double*>(data)[k];
    };
    return node.scalar.complex ? fmt::format("({:g}{:+g}i)", part(0), part(1)) : fmt::format("{:g}", part(0));
}

std::string node_text(const Call& call, int id) {
    const auto nodes = call.formula->nodes;
    const Node& node = nodes[id];
    std::string text = !node.is_leaf() ? ""
                                       : (node.kind == NodeKind::number ? number_text(call, node)
                                                                        : operand_text(call, node));
    for (int child = id + 1; child < node.end; child = nodes[child].end) {
        const bool first = child == id + 1;
        if (node.kind == NodeKind::sum) {
            text += nodes[child].negated ? (first ? "-" : " - ") : (first ? "" : " + ");
        } else if (node.kind == NodeKind::product) {
            text += nodes[child].kind == NodeKind::divisor ? (first ? "1 / " : " / ") : (first ? "" : " * ");
        }
        text += node_text(call, child);
    }
    text = node.kind == NodeKind::sum && id != Formula::root ? "(" + text + ")" : text;
    text = node.kind == NodeKind::function ? "f" + text : text;
    return node.conjugated && node.scalar.complex ? "conj(" + text + ")" : text;
}

} // namespace

void throw_error(fmt::string_view format, fmt::format_args arguments) {
    throw Error(fmt::vformat(format, arguments));
}

std::string index_text(const Call& call, int index) {
    const IndexName& name = call.names[index];
    return name.part < 0 ? std::string(name.text) : fmt::format("{}{}", name.text, name.part);
}

std::string operand_name(const Call& call, int operand) {
    int place = 0;
    for (const Node& node : call.formula->nodes.subspan(Formula::root)) {
        if (node.is_leaf() && node.argument == operand) {
            const char letter = static_cast<char>('A' + place % 26);
            return node.kind == NodeKind::delta
                       ? "delta"
                       : (place < 26 ? std::string(1, letter) : fmt::format("{}{}", letter, place / 26));
        }
        place += node.kind == NodeKind::tensor ? 1 : 0;
    }
    return "out";
}

std::string operand_text(const Call& call, const Node& operand) {
    std::string modes;
    for (int mode = operand.first_mode; mode < operand.end_mode; ++mode) {
        const Mode& described = call.formula->modes[mode];
        modes += mode > operand.first_mode ? "," : "";
        for (int slot = described.first_slot; slot < described.end_slot; ++slot) {
            modes += (slot > described.first_slot ? "*" : "") + index_text(call, call.formula->slots[slot]);
        }
    }
    return fmt::format("{}({})", operand_name(call, operand.argument), modes);
}

std::string formula_text(const Call& call) {
    constexpr std::string_view signs[] = {"=", "+=", "-="};
    return fmt::format("{} {} {}", node_text(call, Formula::target),
                       signs[static_cast<int>(call.formula->summary.assignment)],
                       node_text(call, Formula::root));
}

} // namespace eintrain::detail
