// Picks the kernels for the machine that the program runs on.
#include "job.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/settings.hpp>

#include <atomic>

namespace eintrain {
namespace {

InstructionSet widest() {
#if defined(EINTRAIN_X86_KERNELS)
    __builtin_cpu_init();
#if !defined(EINTRAIN_WITHOUT_AVX512)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
        return InstructionSet::avx512;
    }
#endif
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return InstructionSet::avx2;
    }
#endif
    return InstructionSet::baseline;
}

std::atomic<InstructionSet>& selected() {
    static std::atomic<InstructionSet> set{widest()};
    return set;
}

} // namespace

InstructionSet instruction_set() {
    return selected().load(std::memory_order_relaxed);
}

void set_instruction_set(InstructionSet set) {
    if (set > widest()) {
        detail::fail("this machine has no {} units", name(set));
    }
    selected() = set;
}

std::string_view name(InstructionSet set) {
    constexpr std::string_view names[] = {"baseline", "avx2", "avx512"};
    return names[static_cast<int>(set)];
}

const detail::Kernels& detail::kernels() {
#if defined(EINTRAIN_WITHOUT_AVX512)
    if (instruction_set() == InstructionSet::avx2) {
        return avx2_kernels;
    }
#elif defined(EINTRAIN_X86_KERNELS)
    if (const InstructionSet set = instruction_set(); set != InstructionSet::baseline) {
        return set == InstructionSet::avx2 ? avx2_kernels : avx512_kernels;
    }
#endif
    return baseline_kernels;
}

} // namespace eintrain
