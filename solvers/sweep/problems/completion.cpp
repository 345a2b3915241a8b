#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/sweep/problems/completion.hpp>

#include <numeric>

namespace eintrain {
namespace {

using namespace indices;

/// Gram's polynomials on 0, …, size − 1. The eigenvectors of their recurrence hold their values, and stay
/// accurate at high degrees, where the recurrence itself does not.
Dictionary discrete_polynomials(std::size_t size) {
    const auto count = static_cast<double>(size);
    Tensor<double, 2> recurrence({size, size});
    for (std::size_t degree = 1; degree < size; ++degree) {
        const auto k = static_cast<double>(degree);
        recurrence[{degree, degree - 1}] = recurrence[{degree - 1, degree}] =
            k * std::sqrt((count * count - k * k) / (4 * k * k - 1));
    }
    const Tensor<double, 2> vectors = eigh(recurrence(e, f), e | f).vectors;
    const auto table = std::make_shared<Tensor<double, 2>>();
    (*table)(p, e) = vectors(e, p) / vectors(at(0), p);
    const auto at_nearest = [table, count](double x, std::span<double> values) {
        Strided<double, 1>(values.data(), {values.size()})(e) =
            (*table)(at(std::lround(std::clamp(x, 0.0, count - 1))), e);
    };
    return Dictionary::custom(size, at_nearest, {}, Law::uniform(-0.5, count - 0.5));
}

} // namespace

Completion::Completion(const std::vector<std::size_t>& dimensions, const Points& positions,
                       const VectorView& values) {
    if (positions.extent(1) != dimensions.size()) {
        detail::fail("a position in a tensor of order {} has {} numbers", dimensions.size(),
                     positions.extent(1));
    }
    for (std::size_t mode = 0; mode < dimensions.size(); ++mode) {
        if (dimensions[mode] < 1 || dimensions[mode] > Dictionary::max_size) {
            detail::fail("mode {} has dimension {}, and completion takes from 1 to {}", mode,
                         dimensions[mode], Dictionary::max_size);
        }
        for (std::size_t row = 0; row < positions.extent(0); ++row) {
            if (const double own = positions[{row, mode}];
                !(own >= 0 && own < static_cast<double>(dimensions[mode]) && own == std::floor(own))) {
                detail::fail("{} in row {} is no position of mode {}, which runs from 0 to {}", own, row + 1,
                             mode, dimensions[mode] - 1);
            }
        }
        const bool as_before = mode > 0 && dimensions[mode] == dimensions[mode - 1];
        dictionaries_.push_back(as_before ? dictionaries_.back() : discrete_polynomials(dimensions[mode]));
    }
    positions_(n, i) = positions(n, i);
    values_(n) = values(n);
}

TensorTrain Completion::at_positions(const TensorTrain& fitted) const {
    check_dictionaries(fitted.dimensions(), dictionaries_);
    std::vector<Dense::Core> cores(fitted.order());
    for (std::size_t mode = 0; mode < fitted.order(); ++mode) {
        std::vector<double> all(fitted.dimension(mode));
        std::iota(all.begin(), all.end(), 0.0);
        cores[mode](l, p, r) = fitted.core(mode)(l, e, r) * dictionaries_[mode](all)(e, p);
    }
    return TensorTrain(std::move(cores));
}

} // namespace eintrain
