#pragma once

#include "../program.hpp"
#include "memory.hpp"

namespace eintrain::detail {

/// Throws if the program's temporaries would pass the memory limit.
void check_memory(const Program& program);

/// Runs a program on a call's addresses, with its temporaries in `memory`.
void execute(const Program& program, const Call& call, Memory& memory);

} // namespace eintrain::detail
