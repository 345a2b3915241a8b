// libFuzzer's entry. What it finds lands in readers/corpus, which the tests replay.
#include "readers/any_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    testing::read_as_anything({data, data + size});
    return 0;
}
