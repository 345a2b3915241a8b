// The zip records are those of PKWARE's APPNOTE, section 4.3. xtensor reads and writes the arrays.
#include "npz.hpp"

#include EINTRAIN_XADAPT
#include EINTRAIN_XNPY

#include <boost/crc.hpp>

#include <sstream>

namespace eintrain::detail {
namespace {

constexpr std::string_view local_record = "PK\3\4";
constexpr std::string_view directory_record = "PK\1\2";
constexpr std::string_view end_record = "PK\5\6";

/// The lowest byte first. The extensions for numbers past a field's width are not written.
std::string zip_field(std::size_t number, std::size_t width) {
    if (number >> (8 * width) != 0) {
        fail("a train's file holds at most 4 GiB and 65,535 arrays");
    }
    std::string bytes;
    for (; bytes.size() < width; number >>= 8U) {
        bytes += static_cast<char>(number & 255U);
    }
    return bytes;
}

std::string_view part_of(std::string_view bytes, std::size_t first, std::size_t count) {
    if (first > bytes.size() || count > bytes.size() - first) {
        fail("it is cut short");
    }
    return bytes.substr(first, count);
}

std::size_t number_at(std::string_view bytes, std::size_t first, std::size_t width) {
    std::size_t number = 0;
    for (std::size_t shift = 0; const unsigned char byte : part_of(bytes, first, width)) {
        number |= std::size_t{byte} << std::exchange(shift, shift + 8);
    }
    return number;
}

std::uint32_t checksum(std::string_view bytes) {
    boost::crc_32_type sum;
    sum.process_bytes(bytes.data(), bytes.size());
    return sum.checksum();
}

} // namespace

Npz::Npz(std::string_view bytes) {
    const std::size_t end = bytes.rfind(end_record);
    if (end == std::string_view::npos) {
        fail("it is cut short, or not an .npz file");
    }
    std::size_t record = number_at(bytes, end + 16, 4);
    for (std::size_t count = number_at(bytes, end + 10, 2); count > 0; --count) {
        const std::string name(part_of(bytes, record + 46, number_at(bytes, record + 28, 2)));
        if (number_at(bytes, record + 10, 2) != 0) {
            fail("it is compressed; write it with numpy.savez");
        }
        const std::size_t local = number_at(bytes, record + 42, 4);
        const std::string_view file =
            part_of(bytes, local + 30 + number_at(bytes, local + 26, 2) + number_at(bytes, local + 28, 2),
                    number_at(bytes, record + 24, 4));
        if (checksum(file) != number_at(bytes, record + 16, 4) ||
            part_of(bytes, local + 30, name.size()) != name) {
            fail("an array in it is damaged");
        }
        files_[name] = file;
        record += 46 + name.size() + number_at(bytes, record + 30, 2) + number_at(bytes, record + 32, 2);
    }
}

std::string Npz::bytes() const {
    const auto zeros = [](std::size_t count) { return std::string(count, '\0'); };
    const std::string version = zip_field(20, 2);
    const std::string first_of_1980 = zip_field(33, 2);
    std::string archive;
    std::string directory;
    for (const auto& [name, file] : files_) {
        const std::string shared = fmt::format("{0}{1}{2}{3}{4}{4}{5}{6}", version, zeros(6), first_of_1980,
                                               zip_field(checksum(file), 4), zip_field(file.size(), 4),
                                               zip_field(name.size(), 2), zeros(2));
        directory += fmt::format("{}{}{}{}{}{}", directory_record, version, shared, zeros(10),
                                 zip_field(archive.size(), 4), name);
        archive += fmt::format("{}{}{}{}", local_record, shared, name, file);
    }
    return archive + fmt::format("{0}{1}{2}{3}{3}{4}{5}{6}", directory, end_record, zeros(4),
                                 zip_field(files_.size(), 2), zip_field(directory.size(), 4),
                                 zip_field(archive.size(), 4), zeros(2));
}

template <class T>
void Npz::add(const std::string& name, std::span<const T> entries, const std::vector<std::size_t>& shape) {
    files_[name + ".npy"] =
        xt::dump_npy(xt::adapt(entries.data(), entries.size(), xt::no_ownership(), shape));
}

template void Npz::add(const std::string&, std::span<const double>, const std::vector<std::size_t>&);
template void Npz::add(const std::string&, std::span<const std::int64_t>, const std::vector<std::size_t>&);

FullTensor Npz::array(const std::string& name, std::size_t order) const {
    if (!contains(name)) {
        fail("it has no array {}", name);
    }
    std::istringstream stream(files_.at(name + ".npy"));
    xt::detail::npy_file file = xt::detail::load_npy_file(stream);
    if (!stream || file.m_shape.size() != order) {
        fail("{} is not a whole array of order {}", name, order);
    }
    if (file.m_typestring == xt::detail::build_typestring<std::int64_t>()) {
        return file.cast<std::int64_t>();
    }
    if (file.m_typestring != xt::detail::build_typestring<double>()) {
        fail("{} has the type {}, and must have float64 or int64", name, file.m_typestring);
    }
    return file.cast<double>();
}

} // namespace eintrain::detail
