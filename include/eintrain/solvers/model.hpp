// A fitted surrogate: what a model file holds.
#pragma once

#include <eintrain/formats/evaluate.hpp>

#include <filesystem>
#include <string>
#include <variant>

namespace eintrain {

struct Input {
    std::string name; ///< empty if the table had no header
    Law law;
    std::size_t column = 0; ///< in the table that the model was fitted to, from 1
};

/// The cores of one train. Entries at coordinates are stored as blocks of one entry.
using Cores = std::variant<std::vector<Tensor<double, 3>>, std::vector<BlockTensor<double, 3>>>;

/// A function of the inputs: a sum of trains on the same modes.
struct Output {
    std::string name;
    std::vector<std::size_t> inputs;      ///< the input of each mode; those that are missing have no effect
    std::vector<Dictionary> dictionaries; ///< of each mode
    std::vector<Cores> trains;

    std::string method;
    std::string stopped;
    std::size_t samples = 0;
    std::optional<double> estimated_error; ///< relative to the values' norm; empty if too few rows tell
    std::optional<double> q2;              ///< 1 − squared error / variance

    /// How many entries the cores store.
    std::size_t parameters() const;

    /// The sizes of the inner bonds, added up over the trains.
    std::vector<std::size_t> ranks() const;
};

struct Model {
    std::vector<Input> inputs;
    std::vector<Output> outputs;
    std::size_t columns = 0; ///< of the table that it was fitted to

    /// Throws unless the parts fit together and all numbers are finite.
    void check() const;

    /// A matrix (point, output). Throws, naming the row, if an input is not finite.
    Tensor<double, 2> predict(const Points& points) const;

    /// How many points lie outside the support of an input's law.
    std::size_t extrapolated(const Points& points) const;

    /// Writes JSON, exact to the bit. The old file stays whole until the new one is complete.
    void save(const std::filesystem::path& path) const;

    static Model load(const std::filesystem::path& path);
};

} // namespace eintrain
