// A fitted surrogate: what a model file holds.
#pragma once

#include <eintrain/formats/evaluate.hpp>
#include <eintrain/formats/file.hpp>

#include <filesystem>
#include <istream>
#include <string>
#include <variant>

namespace eintrain {

/// One variable of a model.
struct Input {
    std::string name;       ///< empty if the table had no header
    Law law;                ///< that moments and designs assume
    std::size_t column = 0; ///< in the table that the model was fitted to, from 1
};

/// The cores of one train. Entries at coordinates are stored as blocks of one entry.
using Cores = std::variant<std::vector<Tensor<double, 3>>, std::vector<BlockTensor<double, 3>>>;

/// Trains on the same modes. Each output is a combination of the trains of one basis.
struct Basis {
    std::vector<std::size_t> inputs;      ///< the input of each mode; those that are missing have no effect
    std::vector<Dictionary> dictionaries; ///< of each mode
    std::vector<Cores> trains;            ///< with a core for each mode

    /// A matrix (train, point).
    Tensor<double, 2> operator()(const Points& points) const;

    /// How many entries the cores store.
    std::size_t parameters() const;

    /// The sizes of the inner bonds, added up over the trains.
    std::vector<std::size_t> ranks() const;
};

/// Half of a 90% interval is width · (floor + |prediction|)^growth, and more far from the laws' middle.
struct Interval {
    double width = 0;  ///< the half itself, if it does not grow
    double growth = 0; ///< from 0, for absolute misses, to 1, for relative ones
    double floor = 0;  ///< keeps the interval open round a prediction of 0
};

/// How an output was fitted, and how well.
struct FitRecord {
    std::string method;                          ///< the name of its `Method`
    std::string route;                           ///< that the default fit took
    std::string stopped;                         ///< the name of its `StopReason`
    std::size_t samples = 0;                     ///< the rows of weight above 0
    std::optional<double> estimated_error;       ///< relative to the values' norm; empty if too few rows tell
    std::optional<double> q2;                    ///< 1 − squared error / variance
    std::optional<Interval> interval;            ///< empty if the error is unknown
    std::vector<std::array<double, 2>> held_out; ///< value and prediction at some rows of the folds
    std::vector<double> history;                 ///< the least relative error after each step
};

/// One function of the inputs.
struct Output {
    std::string name;                 ///< may be empty
    std::size_t basis = 0;            ///< its place among the model's
    std::vector<double> coefficients; ///< one for each train of the basis
    FitRecord fit;                    ///< has no effect on the values
};

/// Functions of the same inputs, as `fit` returns them.
struct Model {
    std::vector<Input> inputs;   ///< one for each column of the points
    std::vector<Basis> bases;    ///< one for each output, or one for a whole field
    std::vector<Output> outputs; ///< one for each column of the values
    std::size_t columns = 0;     ///< of the table that it was fitted to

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

    /// The same where the result of `predict` is at hand.
    Tensor<double, 2> half_widths(const Points& points, const MatrixView& predictions) const;

    /// How many points lie outside the support of an input's law.
    std::size_t extrapolated(const Points& points) const;

    /// Writes JSON, exact to the bit. The old file stays whole until the new one is complete.
    void save(const std::filesystem::path& path) const;

    /// Reads a file of this or any earlier version. Throws, naming the cause, if it is damaged.
    static Model load(const std::filesystem::path& path);

    /// The same from a stream, which messages call `source`.
    static Model load(std::istream& stream, std::string_view source);
};

namespace detail {

/// Throws unless the points have the model's inputs, and are finite.
void check_points(const Model& model, const Points& points);

/// Throws if there is no such output.
const Output& output_at(const std::vector<Output>& outputs, std::size_t position);

/// Neighbouring outputs that share a basis.
struct OutputGroup {
    std::size_t basis;
    std::size_t first;
    std::size_t end;
    Tensor<double, 2> mixing; ///< their coefficients (output, train)
};
std::vector<OutputGroup> output_groups(const Model& model);

/// The factor of an interval at each point: about 1 among the samples of the laws, and larger far from them.
Tensor<double, 1> remoteness(const std::vector<Input>& inputs, const Basis& basis, const Points& points);

/// A train of a basis, with dense cores.
std::vector<Tensor<double, 3>> dense_cores(const Cores& train);

/// The three begins and three extents of each block that a core stores.
std::vector<std::array<std::size_t, 6>> blocks_of(const Tensor<double, 3>& core);
std::vector<std::array<std::size_t, 6>> blocks_of(const BlockTensor<double, 3>& core);

} // namespace detail
} // namespace eintrain
