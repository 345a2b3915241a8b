#include "memory.hpp"

#include <eintrain/dsl/tensor.hpp>

#include <sys/mman.h>

namespace eintrain::detail {

void advise_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    if (bytes > 3 * huge_page && std::align(huge_page, huge_page, block, bytes) != nullptr) {
        madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
#endif
}

char* Memory::grow(std::size_t bytes) {
    *this = {}; // so that the old and the new block never add up
    data_.reset(static_cast<char*>(::operator new(bytes, alignment)));
    advise_huge_pages(data_.get(), bytes);
    size_ = bytes;
    return data_.get();
}

} // namespace eintrain::detail
