// The few settings that hold for a whole process.
#pragma once

#include <cstddef>
#include <string_view>

namespace eintrain {

/// How many threads large work may use, from 1 to 1024. The default is 1. Results do not depend on it.
void set_threads(std::size_t count);
std::size_t threads();

/// The most bytes that one assignment may allocate for its temporaries, or for a new result.
/// The default is 8 GiB. Past it, an assignment throws before it allocates or writes anything.
void set_memory_limit(std::size_t bytes);
std::size_t memory_limit();

/// The vector units that the kernels can use. `baseline` is SSE2 on x86-64 and NEON on Arm.
enum class InstructionSet : unsigned char { baseline, avx2, avx512 };

/// The one in use. By default it is the widest that this machine has.
InstructionSet instruction_set();

/// Selects the kernels of a narrower set, to compare them. Throws if the machine lacks it.
void set_instruction_set(InstructionSet set);

/// "baseline", "avx2" or "avx512".
std::string_view name(InstructionSet set);

} // namespace eintrain
