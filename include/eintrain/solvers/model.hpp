// A fitted surrogate: what a model file holds.
#pragma once

#include <eintrain/formats/evaluate.hpp>

#include <filesystem>
#include <istream>
#include <string>
#include <variant>

namespace eintrain {

/// One variable of a model.
struct Input {
    std::string name; ///< empty if the table had no header
    Law law;
    std::size_t column = 0; ///< in the table that the model was fitted to, from 1
};

/// The cores of one train. Entries at coordinates are stored as blocks of one entry.
using Cores = std::variant<std::vector<Tensor<double, 3>>, std::vector<BlockTensor<double, 3>>>;

/// Trains on the same modes. Each output is a combination of the trains of one basis.
struct Basis {
    std::vector<std::size_t> inputs;      ///< the input of each mode; those that are missing have no effect
    std::vector<Dictionary> dictionaries; ///< of each mode
    std::vector<Cores> trains;

    /// A matrix (train, point).
    Tensor<double, 2> operator()(const Points& points) const;

    /// How many entries the cores store.
    std::size_t parameters() const;

    /// The sizes of the inner bonds, added up over the trains.
    std::vector<std::size_t> ranks() const;
};

/// Half of a 90% interval is width · (floor + |prediction|)^growth · `Model::remoteness`.
struct Interval {
    double width = 0;
    double growth = 0;
    double floor = 0;
};

/// How an output was fitted, and how well.
struct FitRecord {
    std::string method;
    std::string route; ///< that the default fit took
    std::string stopped;
    std::size_t samples = 0;
    std::optional<double> estimated_error; ///< relative to the values' norm; empty if too few rows tell
    std::optional<double> q2;              ///< 1 − squared error / variance
    std::optional<Interval> interval;

    /// Values and predictions of some held-out rows, and the least relative error after each step.
    std::vector<std::array<double, 2>> held_out;
    std::vector<double> history;
};

/// One function of the inputs.
struct Output {
    std::string name;
    std::size_t basis = 0;
    std::vector<double> coefficients; ///< one for each train of the basis
    FitRecord fit;
};

struct Model {
    std::vector<Input> inputs;
    std::vector<Basis> bases;
    std::vector<Output> outputs;
    std::size_t columns = 0; ///< of the table that it was fitted to

    /// The law of each input.
    std::vector<Law> laws() const;

    /// Throws unless the parts fit together and all numbers are finite.
    void check() const;

    /// A matrix (point, output). Throws, naming the row, if an input is not finite.
    Tensor<double, 2> predict(const Points& points) const;

    /// One output at one point. After the first call it allocates nothing, if the cores are dense.
    double operator()(std::span<const double> point, std::size_t output = 0) const;

    /// Half the widths (point, output) of intervals round the predictions that hold 90% of new rows.
    /// Throws if an output's error is unknown.
    Tensor<double, 2> half_widths(const Points& points) const;

    /// A factor for each point: about 1 among the samples of the laws, and larger far from them.
    Tensor<double, 1> remoteness(const Points& points, std::size_t basis) const;

    /// How many points lie outside the support of an input's law.
    std::size_t extrapolated(const Points& points) const;

    /// Writes JSON, exact to the bit. The old file stays whole until the new one is complete.
    void save(const std::filesystem::path& path) const;

    /// Reads a file of this or any earlier version. Throws, naming the cause, if it is damaged.
    static Model load(const std::filesystem::path& path);
    static Model load(std::istream& stream, std::string_view source);
};

namespace detail {

/// Throws unless the points have the model's inputs, and are finite.
void check_points(const Model& model, const Points& points);

/// The coefficients (output, train) of all outputs; zeros for those of another basis.
Tensor<double, 2> mixing(const Model& model, std::size_t basis);

/// A train of a basis, with dense cores.
std::vector<Tensor<double, 3>> dense_cores(const Cores& train);

/// The three begins and three extents of each block that a core stores.
std::vector<std::array<std::size_t, 6>> blocks_of(const Tensor<double, 3>& core);
std::vector<std::array<std::size_t, 6>> blocks_of(const BlockTensor<double, 3>& core);

/// Writes beside the file, and renames. A link is followed, and a device or pipe is written to directly.
void replace_file(const std::filesystem::path& path, std::string_view text);

} // namespace detail
} // namespace eintrain
