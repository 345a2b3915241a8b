// From a table to a model, in one call.
#pragma once

#include <eintrain/solvers/surrogate/model/model.hpp>
#include <eintrain/solvers/tuned/methods.hpp>

namespace eintrain {

/// `automatic` learns degrees, ranks, weights and the order of the inputs; docs/default-fit.md says how.
enum class Method : unsigned char { automatic, als, salsa, block, block_sum, block_augmented, sals, ssals };

/// The name on the command line: "auto", "als", "block-sum", …
std::string_view name(Method method);

/// How to fit, and what is known of the table.
struct ModelOptions {
    /// The default needs no other option.
    Method method = Method::automatic;

    /// One for each input, or none. An input without a law is uniform on the range of its values; in the
    /// default fit, log-uniform if they look so.
    std::vector<std::optional<Law>> laws;

    /// By default, the polynomials that are orthonormal under each law.
    std::optional<Dictionary::Family> dictionary;

    /// Each input gets degree + 1 functions. By default 19 for SALS and SSALS, and else 4.
    /// For the default fit, this and the rank are only upper bounds.
    std::optional<std::size_t> degree;

    /// The rank of ALS and the ρ of the block methods, by default 3. For SALSA and SSALS, the largest rank.
    std::optional<std::size_t> rank;

    /// Of the least-squares problem, in any scale; empty for 1.
    VectorView weights;

    /// The time limit is for all outputs together. The default fit has its own folds and stopping rules.
    FitOptions fit;

    /// An earlier model of the same inputs and outputs to go on from. The points must include its own.
    const Model* start = nullptr;

    /// For the model and for messages; one for each input, or none.
    std::vector<std::string> input_names;

    /// Runs a named method as its paper has it, and not tuned. Its error estimate takes a second run, without
    /// some rows.
    bool as_published = false;

    /// With `as_published`: exactly so many sweeps, and not until the paper's rule stops them.
    std::optional<std::size_t> sweeps;
};

/// Fits each column of `values`. An input that never changes is left out.
/// Throws, naming row and input, if a point lies outside its law.
Model fit(const Points& points, const MatrixView& values, const ModelOptions& options = {});

/// The same for one vector of values.
Model fit(const Points& points, const VectorView& values, const ModelOptions& options = {});

/// Picks between the two for a tensor or an xtensor.
template <class X>
    requires(std::convertible_to<const X&, VectorView> && std::convertible_to<const X&, MatrixView>)
Model fit(const Points& points, const X& values, const ModelOptions& options = {}) {
    return values.shape().size() == 1 ? fit(points, VectorView(values), options)
                                      : fit(points, MatrixView(values), options);
}

namespace detail {

/// Throws past the limit.
void check_input_count(std::size_t inputs);

/// `count` columns of a matrix, from `first` on.
inline MatrixView column_range(const MatrixView& matrix, std::size_t first, std::size_t count) {
    return matrix.part<2>(column(matrix, first).data(), {matrix.extent(0), count},
                          {matrix.stride(0), matrix.stride(1)});
}

} // namespace detail
} // namespace eintrain
