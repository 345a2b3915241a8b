// How messages and plans write the parts of a formula.
#pragma once

#include <eintrain/dsl/bind.hpp>

#include <string>

namespace eintrain::detail {

/// "k", or "i2" for an entry of a multi-index.
std::string index_text(const Call& call, int index);

/// "out" for the target; A, B, … for the tensors on the right, in order.
std::string operand_name(const Call& call, int operand);

/// "A(i,j*k)"
std::string operand_text(const Call& call, const Node& operand);

/// The whole assignment.
std::string formula_text(const Call& call);

} // namespace eintrain::detail
