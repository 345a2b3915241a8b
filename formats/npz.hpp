// numpy's archive of named arrays: .npy files in a zip file, without compression.
#pragma once

#include <eintrain/formats/dense.hpp>

#include <map>
#include <string>

namespace eintrain::detail {

class Npz {
public:
    Npz() = default;

    /// Throws unless these bytes are a whole archive.
    explicit Npz(std::string_view bytes);

    std::string bytes() const;

    bool contains(const std::string& name) const { return files_.contains(name + ".npy"); }

    /// T is `double` or `std::int64_t`.
    template <class T>
    void add(const std::string& name, std::span<const T> entries, const std::vector<std::size_t>& shape);

    /// Throws unless there is such an array of that order, with either type of entries.
    FullTensor array(const std::string& name, std::size_t order) const;

private:
    std::map<std::string, std::string> files_;
};

} // namespace eintrain::detail
