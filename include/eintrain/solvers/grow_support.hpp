// The gauge of SALS.
#pragma once

#include <eintrain/formats/weighted.hpp>
#include <eintrain/solvers/regression.hpp>

#include <random>

namespace eintrain {

/// A sparse QC that selects a few rows more than the centre needs. Without them, a product can enter the
/// support only if its factors are there already, and the support stalls (paper W §6.3).
struct GrowSupport {
    std::size_t promising = 3; ///< the rows with which two sites could lower the residual most
    std::size_t cheapest = 3;  ///< the rows of least weight, with ties drawn at random
    std::mt19937_64 engine{0}; // NOLINT(cert-msc*): fits are reproducible

    void operator()(SparseTrain& train, Window window, const Tensor<double, 3>& tensor,
                    const Regression& problem);
};

} // namespace eintrain
