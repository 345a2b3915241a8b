// A gradient as a list of assignments, which hold no address and so can be run again.
#pragma once

#include "../rewrite/writer.hpp"

#include <eintrain/dsl/gradient.hpp>

#include <bitset>
#include <optional>

namespace eintrain::detail {

/// What the `origins` of a tape's formulas count. Below these are the operands of the call.
enum Origin : int {
    gradients_origin = max_operands + 1, ///< by operand
    two_origin = 2 * gradients_origin,   ///< the number 2
    temporaries_origin
};

struct Tape {
    /// A formula, or else a function or its slope from one temporary to another.
    struct Step {
        std::optional<FormulaWriter> formula;
        int function = 0;
        bool slope = false;
        int in = 0;
        int out = 0;
        Size entries = 0;
        IndexSet in_turn = 0; ///< the indices along which the formula's target repeats addresses
    };

    std::vector<Step> steps;
    std::vector<Size> offsets; ///< of the temporaries, in bytes
    double bytes = 0;
};

/// The nodes of a formula, as a set.
using NodeSet = std::bitset<Draft::max_nodes>;

/// The steps that add to the gradients of the leaves `varying`, and that write the call's target if it has
/// one.
Tape record_tape(const Call& call, const Slope* slopes, const NodeSet& varying);

} // namespace eintrain::detail
