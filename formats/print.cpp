#include <eintrain/formats/print.hpp>

#include <fmt/ranges.h>

namespace eintrain {

std::string detail::train_summary(const std::vector<std::size_t>& dimensions,
                                  const std::vector<std::size_t>& ranks, std::size_t parameters) {
    return fmt::format("train of dimensions {} and ranks {}, with {} parameters", dimensions, ranks,
                       parameters);
}

} // namespace eintrain
