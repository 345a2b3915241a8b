// The default fit, as `fit` calls it.
#pragma once

#include "prepared.hpp"

namespace eintrain::automatic {

/// Adds bases and outputs to a model that has its inputs. Each output starts as a copy of `blank`.
void fit_outputs(Model& model, const Prepared& table, const MatrixView& values, const FitRecord& blank,
                 const ModelOptions& options);

} // namespace eintrain::automatic
