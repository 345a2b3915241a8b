// The gauge of SALS.
#pragma once

#include <eintrain/formats/weighted.hpp>

#include <random>

namespace eintrain {

/// A sparse QC that selects a few rows more than the centre needs. Without them, a product can enter the
/// support only if its factors are there already, and the support stalls (paper W §6.3).
struct GrowSupport {
    /// How many: those of least weight, with ties drawn at random.
    std::size_t rows = 24;
    std::mt19937_64 engine{0}; // NOLINT(cert-msc*): fits are reproducible

    void operator()(SparseTrain& train, Window window, const Tensor<double, 3>& tensor,
                    const auto& /*problem*/) {
        split(train, window, tensor);
    }

private:
    void split(SparseTrain& train, Window window, const Tensor<double, 3>& tensor);
};

} // namespace eintrain
