#include <eintrain/solvers/sweep/updates/least_squares.hpp>

namespace eintrain::detail {

using namespace indices;

OrthogonalLeastSquares::OrthogonalLeastSquares(std::size_t unknowns, double penalty)
    : rows_({penalty > 0 ? unknowns : 0, unknowns + 1}) {
    rows_(s, range(s, 0, rows_.extent(0))) = std::sqrt(penalty);
}

void OrthogonalLeastSquares::add(const Tensor<double, 2>& design, const VectorView& values,
                                 const VectorView& weights) {
    const auto [before, columns] = rows_.shape();
    Tensor<double, 2> stacked({before + design.extent(1), columns});
    const auto added = range(n, before, stacked.extent(0));
    stacked(range(i, 0, before), s) = rows_(i, s);
    stacked(added, range(s, 0, columns - 1)) = design(s, n);
    stacked(added, at(columns - 1)) = sqrt(weights(n)) * values(n);
    rows_ = stacked.extent(0) > columns ? triangular_factor(stacked(i, s), i | s) : std::move(stacked);
}

Vector OrthogonalLeastSquares::solve() const {
    const std::size_t unknowns = rows_.extent(1) - 1;
    return lstsq(rows_(i, range(s, 0, unknowns)), i | s, rows_(i, at(unknowns)));
}

} // namespace eintrain::detail

namespace eintrain {

template Vector LeastSquares::operator()(const LocalRegression<Tensor<double, 3>>&) const;
template Vector LeastSquares::operator()(const LocalRegression<BlockTensor<double, 3>>&) const;

} // namespace eintrain
