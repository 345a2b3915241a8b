// From a user's table to the rows of the default fit, and from its trains back to the user's units.
#pragma once

#include "low_rank.hpp"

#include <eintrain/solvers/fit.hpp>

namespace eintrain::automatic {

/// A law for an input that was given none: log-uniform if its values say so, and else uniform.
Law likeliest_law(const VectorView& values, const std::vector<std::size_t>& rows, double low, double high);

class Prepared {
public:
    /// `varying` lists the inputs that take more than one value.
    Prepared(const Points& points, const std::vector<Input>& inputs, const std::vector<std::size_t>& varying,
             const ModelOptions& options);

    /// How many different points there are. Equal ones are merged.
    std::size_t size() const { return groups_.size(); }

    /// The table's rows at one of them.
    const std::vector<std::size_t>& rows_at(std::size_t point) const { return groups_[point]; }

    /// The weighted mean of a column at each of some points.
    Vector merged(const VectorView& values, const std::vector<std::size_t>& points) const;

    /// Those points, without values.
    Rows rows(const std::vector<std::size_t>& points) const;

    /// Trains with the same order of inputs as a basis in the user's units and dictionary.
    /// `accuracy` is their error over their spread.
    Basis basis(const std::vector<Surrogate>& trains, const std::vector<std::size_t>& order,
                double accuracy) const;

    /// An earlier model's output in these variables; nothing if it has an input that is constant here.
    std::optional<Surrogate> surrogate(const Model& model, std::size_t output, double unit) const;

    /// Points (input, point) that follow the laws, if the user gave them all and the rows cover them. The
    /// first matrix has the standard variables of the rows' inputs, and the second is (point, input) as a
    /// table.
    std::optional<std::pair<Matrix, Matrix>> typical_points(const Model& model, std::size_t count) const;

    /// Some of the points, as (point, input) in the table's units.
    Matrix points_at(const std::vector<std::size_t>& points) const;

    /// The root of a column's weighted mean square.
    double norm_of(const VectorView& values) const;

    /// A row's weight over the largest.
    double weight(std::size_t row) const {
        return options_.weights.extent(0) > 0 ? options_.weights[row] / heaviest_ : 1;
    }

private:
    const Points& points_;
    const ModelOptions& options_;
    std::vector<std::size_t> used_; ///< the table's inputs that the rows have
    std::vector<Law> laws_;         ///< of their dictionaries, which may be wider than the inputs' own
    std::vector<std::vector<std::size_t>> groups_;
    double heaviest_ = 1;
};

} // namespace eintrain::automatic
