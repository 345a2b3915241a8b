// A table of numbers that is read a block at a time, from delimited text or from a .npy file.
#pragma once

#include "header.hpp"

#include <eintrain/dsl/tensor.hpp>

#include <filesystem>
#include <istream>
#include <memory>

namespace eintrain::cli {

inline constexpr std::size_t most_columns = 100'000;
inline constexpr double most_bytes_at_once = 0x1p33;

class Table : public Header {
public:
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    virtual ~Table() = default;

    std::vector<std::string> notes; ///< on lines that were passed over
    double bytes = 0;               ///< of the file, if that is known

    /// A matrix (row, chosen column) of at most so many further rows; none at the end. Throws, naming the
    /// row and the column, if a chosen cell is no finite number. The other cells may hold anything.
    virtual Tensor<double, 2> read(const std::vector<std::size_t>& chosen, std::size_t rows) = 0;

    /// All further rows. Throws past `most_bytes_at_once`.
    Tensor<double, 2> read_all(const std::vector<std::size_t>& chosen);

    /// A column's first cells, before any is read. One with text has NaN, and an empty one nothing.
    virtual std::vector<std::optional<double>> preview(std::size_t column) = 0;

protected:
    explicit Table(std::string source) : Header{std::move(source)} {}
};

/// "-" is standard input.
std::unique_ptr<Table> open_table(const std::filesystem::path& path);
std::unique_ptr<Table> open_table(std::unique_ptr<std::istream> stream, std::string source);

std::unique_ptr<Table> open_delimited(std::unique_ptr<std::istream> stream, std::string source);
std::unique_ptr<Table> open_npy(std::unique_ptr<std::istream> stream, std::string source);

} // namespace eintrain::cli
