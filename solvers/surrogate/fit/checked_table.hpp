// What every method needs to know of a table, found once.
#pragma once

#include <eintrain/solvers/surrogate/fit/fit.hpp>

namespace eintrain::detail {

struct CheckedTable {
    /// Throws, naming the cause, unless the table and the options can be fitted.
    CheckedTable(const Points& points, const MatrixView& values, const ModelOptions& options);

    /// Of one output's values, under the weights.
    struct Sizes {
        double norm;   ///< the root mean square
        double spread; ///< the standard deviation; 0 if that is only rounding
    };

    Points points;
    MatrixView values;
    std::vector<std::size_t> rows; ///< of weight above 0; for the default fit, shuffled by `rows_to_use`
    std::vector<Input> inputs;
    std::vector<std::size_t> varying; ///< the inputs that take more than one value
    std::vector<Sizes> sizes;
};

} // namespace eintrain::detail
