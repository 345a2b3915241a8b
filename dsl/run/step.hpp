// Runs kernel calls on the addresses of one task.
#pragma once

#include "../program.hpp"

namespace eintrain::detail {

/// Where the buffers are, for one task.
struct Frame {
    const Call& call;
    char* temporaries;
    char* chunk_memory = nullptr;
    char* partial = nullptr;
    Size chunk = 0;
    bool later_chunk = false;
};

void run_steps(const std::vector<Step>& steps, const Frame& frame);

} // namespace eintrain::detail
