// One output of a model, by one of the named methods.
#pragma once

#include <eintrain/solvers/fit.hpp>

namespace eintrain::detail {

/// Adds a basis and an output for each column of values to a model that has its inputs.
void fit_by_named_method(Model& model, const Points& points, const std::vector<std::size_t>& varying,
                         const MatrixView& values, const FitRecord& blank, ModelOptions options);

} // namespace eintrain::detail
