#include "table.hpp"

#include <fstream>

namespace eintrain::cli {

using detail::fail;

Tensor<double, 2> Table::read_all(const std::vector<std::size_t>& chosen) {
    std::vector<Tensor<double, 2>> blocks;
    std::size_t rows = 0;
    do {
        if (std::max(bytes, 8 * static_cast<double>(rows * chosen.size())) > most_bytes_at_once) {
            fail("{} is past the limit of {} GiB for a fit", source, most_bytes_at_once / 0x1p30);
        }
        rows += blocks.emplace_back(read(chosen, 1 + 100'000 / chosen.size())).extent(0);
    } while (blocks.back().extent(0) > 0);
    Tensor<double, 2> all({rows, chosen.size()});
    for (double* next = all.data(); Tensor<double, 2> & block : blocks) {
        next = std::ranges::copy(std::exchange(block, {}).values(), next).out;
    }
    return all;
}

std::unique_ptr<Table> open_table(std::unique_ptr<std::istream> stream, std::string source) {
    const bool npy = stream->peek() == 0x93; // which no UTF-8 text starts with
    return (npy ? open_npy : open_delimited)(std::move(stream), std::move(source));
}

std::unique_ptr<Table> open_table(const std::filesystem::path& path) {
    const std::string source = path == "-" ? "standard input" : path.string();
    auto file = std::make_unique<std::ifstream>(path == "-" ? "/dev/stdin" : path, std::ios::binary);
    std::error_code error;
    if (!*file || std::filesystem::is_directory(path, error)) {
        fail("cannot open {}: {}", source, std::generic_category().message(*file ? EISDIR : errno));
    }
    std::unique_ptr<Table> table = open_table(std::move(file), source);
    if (std::filesystem::is_regular_file(path, error)) {
        table->bytes = std::max(table->bytes, static_cast<double>(std::filesystem::file_size(path, error)));
    }
    return table;
}

} // namespace eintrain::cli
