// Memory that a thread keeps between calls, so that small calls do not allocate.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace eintrain::detail {

/// Uninitialised bytes, aligned to a cache line. It only grows.
class Memory {
public:
    char* reserve(std::size_t bytes) { return bytes > size_ ? grow(bytes) : data_.get(); }

    /// Gives a large block back to the system.
    void trim() {
        if (size_ > max_kept_bytes) {
            *this = {};
        }
    }

private:
    static constexpr std::align_val_t alignment{64};
    static constexpr std::size_t max_kept_bytes = std::size_t{128} << 20U;

    char* grow(std::size_t bytes);

    struct Free {
        void operator()(char* block) const { ::operator delete(block, alignment); }
    };

    std::unique_ptr<char, Free> data_;
    std::size_t size_ = 0;
};

} // namespace eintrain::detail
