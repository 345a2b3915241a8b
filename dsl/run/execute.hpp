#pragma once

#include "../program.hpp"
#include "memory.hpp"

namespace eintrain::detail {

/// Whether the program's temporaries are within the memory limit. Threads do not count, or results would
/// depend on them.
bool fits_memory(const Program& program);

/// Runs a program on a call's addresses, with its temporaries in `memory`, or in slices if they are too
/// large.
void execute(const Program& program, const Call& call, Memory& memory);

} // namespace eintrain::detail
