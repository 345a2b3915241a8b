// From a user's table to the rows of the default fit, and from its trains back to the user's units.
#pragma once

#include "checked_table.hpp"
#include "rows.hpp"

namespace eintrain::automatic {

/// The same points in two forms.
struct TypicalPoints {
    Matrix standard; ///< (input, point), as `Rows` has them
    Matrix in_table; ///< (point, input), in the table's units
    Vector weights;
};

class StandardTable {
public:
    StandardTable(const detail::CheckedTable& table, const ModelOptions& options);

    const detail::CheckedTable& checked() const { return table_; }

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
    Basis basis(const std::vector<StandardTrain>& trains, const std::vector<std::size_t>& order,
                double accuracy) const;

    /// An earlier model's output in these variables; nothing if it has an input that is constant here.
    std::optional<StandardTrain> train_of(const Model& model, std::size_t output, double unit) const;

    /// Points that follow the laws, if the user gave them all and the rows cover them.
    std::optional<TypicalPoints> typical_points(std::size_t count) const;

    /// Points whose inputs are independent, and each spread as in the rows. The first half is drawn plainly,
    /// and the rest crowds the edges and corners, which the weights undo. Nothing if the rows' weights
    /// differ.
    std::optional<TypicalPoints> edge_points(std::size_t count) const;

    /// Some of the points, as (point, input) in the table's units.
    Matrix points_at(const std::vector<std::size_t>& points) const;

    /// A row's weight over the largest.
    double weight(std::size_t row) const {
        return options_.weights.extent(0) > 0 ? options_.weights[row] / heaviest_ : 1;
    }

private:
    const detail::CheckedTable& table_;
    const ModelOptions& options_;
    std::vector<std::size_t> used_; ///< the table's inputs that the rows have
    std::vector<Law> laws_;         ///< of their dictionaries, which may be wider than the inputs' own
    std::vector<std::vector<std::size_t>> groups_;
    double heaviest_ = 1;
};

} // namespace eintrain::automatic
