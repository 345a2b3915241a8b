// Trains in files that `numpy.load` reads. docs/formats.md lists the arrays.
#pragma once

#include <eintrain/formats/block_sparse.hpp>
#include <eintrain/formats/weighted.hpp>

#include <filesystem>

namespace eintrain {

/// A train of one of the library's four formats.
template <class T>
concept StorableTrain = std::same_as<T, TensorTrain> || std::same_as<T, BlockTrain> ||
                        std::same_as<T, SparseTrain> || std::same_as<T, OmegaTrain>;

/// Writes an .npz file, exact to the bit. The old file stays whole until the new one is complete.
template <StorableTrain T>
void save_train(const T& train, const std::filesystem::path& path);

/// Reads such a file, or one from `numpy.savez`. Any file can be read as a `TensorTrain`; the other formats
/// need their charges or weights in it. Throws, naming the cause, if it is damaged.
template <StorableTrain T = TensorTrain>
T load_train(const std::filesystem::path& path);

namespace detail {

/// Writes beside the file, and renames. A link is followed, and a device or pipe is written to directly.
void replace_file(const std::filesystem::path& path, std::string_view text);

} // namespace detail
} // namespace eintrain
