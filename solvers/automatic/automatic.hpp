// The default fit, as `fit` calls it.
#pragma once

#include "prepared.hpp"

namespace eintrain::automatic {

/// Adds bases and outputs to a model that has its inputs. Each output starts as a copy of `blank`.
void fit_outputs(Model& model, const Prepared& table, const MatrixView& values, const FitRecord& blank, const ModelOptions& options);

/// A held-out row.
struct Check {
    double value;
    double prediction;
    double weight;
    double remoteness;
};

/// The interval that would have held nine tenths of these rows.
Interval interval_for(const std::vector<Check>& checks);

} // namespace eintrain::automatic
