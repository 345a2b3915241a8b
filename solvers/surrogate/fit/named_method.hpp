// The outputs of a model, by one of the named methods.
#pragma once

#include "checked_table.hpp"

namespace eintrain::detail {

class NamedMethod {
public:
    NamedMethod(const CheckedTable& table, const ModelOptions& options);

    /// Adds the table's next output to a model, on a basis of its own. `limits` replaces `options.fit`.
    void add_output(Model& model, const FitOptions& limits) const;

private:
    MatrixView values_;
    ModelOptions options_;
    Basis basis_;              ///< without trains
    Tensor<double, 2> points_; ///< (mode, row)
};

} // namespace eintrain::detail
