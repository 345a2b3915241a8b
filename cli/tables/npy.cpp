// numpy's file format. xtensor parses its header.
#include "table.hpp"

#include EINTRAIN_XNPY

#include <cstring>
#include <sstream>

namespace eintrain::cli {
namespace {

using detail::fail;

template <class T>
double decoded(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return static_cast<double>(value);
}

class Npy : public Table {
public:
    Npy(std::unique_ptr<std::istream> stream, std::string name)
        : Table(std::move(name)), stream_(std::move(stream)) {
        const std::vector<std::size_t> shape = read_header();
        if (shape.empty() || shape.size() > 2) {
            fail("{} holds an array of {} dimensions, and a table has 2", source, shape.size());
        }
        rows_ = shape[0];
        columns = shape.size() == 2 ? shape[1] : 1;
        bytes = static_cast<double>(rows_) * static_cast<double>(columns * width_);
        if (columns == 0 || columns > most_columns || bytes > 0x1p60) {
            fail("{} has {} rows of {} columns, and a table has from 1 to {} columns", source, rows_, columns,
                 most_columns);
        }
        if (by_columns_ && stream_->tellg() < 0) { // a pipe
            auto whole = std::make_unique<std::stringstream>();
            *whole << stream_->rdbuf();
            stream_ = std::move(whole);
        }
        start_ = stream_->tellg();
        load(std::min<std::size_t>(1000, 1 + 100'000 / columns));
    }

    std::vector<std::optional<double>> preview(std::size_t column) override {
        std::vector<std::optional<double>> cells(loaded_);
        std::ranges::generate(cells, [&, row = std::size_t{0}]() mutable { return cell(row++, column); });
        return cells;
    }

    Tensor<double, 2> read(const std::vector<std::size_t>& chosen, std::size_t rows) override {
        if (taken_ == loaded_) {
            load(std::min(rows, 1 + 1'000'000 / columns));
        }
        Tensor<double, 2> block({std::min(rows, loaded_ - taken_), chosen.size()});
        for (double* next = block.data(); next != block.data() + block.size(); ++taken_) {
            for (const std::size_t column : chosen) {
                const double value = *next++ = cell(taken_, column);
                if (!std::isfinite(value)) {
                    fail("{}, row {}, {}: {} is not a finite number", source, first_ + taken_ + 1,
                         label(column), value);
                }
            }
        }
        return block;
    }

private:
    std::string take(std::size_t count) {
        std::string text(count, '\0');
        if (!stream_->read(text.data(), static_cast<std::streamsize>(count))) {
            fail("{} is cut short", source);
        }
        return text;
    }

    std::vector<std::size_t> read_header() {
        constexpr std::size_t longest_header = 1024;
        const std::string magic = take(8);
        const std::string length = take(magic[6] == 1 ? 2 : 4) + std::string(2, '\0');
        std::vector<std::size_t> shape;
        std::string type;
        try {
            const auto size = static_cast<std::size_t>(decoded<std::uint32_t>(length.data()));
            if (!magic.starts_with("\x93NUMPY") || size == 0 || size > longest_header) {
                fail("its header is not that of an array of numbers");
            }
            const std::string header = take(size);
            if (header.find_first_not_of("0123456789, ", header.rfind('(') + 1) != header.rfind(')')) {
                fail("its shape is not a list of counts");
            }
            xt::detail::parse_header(header, type, &by_columns_, shape);
        } catch (const std::exception& error) {
            fail("{} is not a valid .npy file: {}", source, error.what());
        }
        constexpr std::pair<std::string_view, double (*)(const char*)> types[] = {
            {"f8", decoded<double>},        {"f4", decoded<float>},         {"i8", decoded<std::int64_t>},
            {"i4", decoded<std::int32_t>},  {"i2", decoded<std::int16_t>},  {"i1", decoded<std::int8_t>},
            {"u8", decoded<std::uint64_t>}, {"u4", decoded<std::uint32_t>}, {"u2", decoded<std::uint16_t>},
            {"u1", decoded<std::uint8_t>}};
        const auto* found =
            std::ranges::find_if(types, [&](const auto& own) { return own.first == type.substr(1); });
        if (found == std::end(types)) {
            fail("{} holds the type {}, and a table has integers or floats of 32 or 64 bits", source, type);
        }
        decode_ = found->second;
        width_ = type.back() - '0';
        swapped_ = type.front() == (std::endian::native == std::endian::little ? '>' : '<');
        return shape;
    }

    void load(std::size_t count) {
        first_ += std::exchange(taken_, 0);
        loaded_ = std::min(count, rows_ - first_);
        block_ = by_columns_ ? "" : take(loaded_ * columns * width_);
        for (std::size_t column = 0; column < columns && by_columns_ && loaded_ > 0; ++column) {
            stream_->seekg(start_ + static_cast<std::streamoff>((column * rows_ + first_) * width_));
            block_ += take(loaded_ * width_);
        }
        for (char* next = block_.data(); swapped_ && next != block_.data() + block_.size(); next += width_) {
            std::reverse(next, next + width_);
        }
    }

    double cell(std::size_t row, std::size_t column) const {
        return decode_(block_.data() +
                       (by_columns_ ? column * loaded_ + row : row * columns + column) * width_);
    }

    std::unique_ptr<std::istream> stream_;
    std::streampos start_;
    double (*decode_)(const char*) = nullptr;
    std::size_t width_ = 0;
    bool swapped_ = false;
    bool by_columns_ = false;
    std::size_t rows_ = 0;

    std::string block_; ///< `loaded_` rows from `first_` on, of which `taken_` have been read
    std::size_t first_ = 0;
    std::size_t loaded_ = 0;
    std::size_t taken_ = 0;
};

} // namespace

std::unique_ptr<Table> open_npy(std::unique_ptr<std::istream> stream, std::string source) {
    return std::make_unique<Npy>(std::move(stream), std::move(source));
}

} // namespace eintrain::cli
