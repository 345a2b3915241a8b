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

bool solve_by_corrections(const Cholesky& factor, const CorrectionScales& scales, Vector& unknowns,
                          const std::function<Descent(const Vector&)>& descent_at) {
    using namespace indices;
    constexpr int most_rounds = 8;
    constexpr double slowest_contraction = 0.1;
    constexpr double negligible = 1e-8; // of the misfit, which it then changes by no more than rounding
    constexpr double rounding = 2e-15;
    double contraction = scales.distortion + scales.precision / factor.least_pivot();
    double previous = 0;
    for (int round = 0; round < most_rounds && contraction < slowest_contraction; ++round) {
        auto [descent, misfit] = descent_at(unknowns);
        const double unit = std::max({scales.size, misfit, std::numeric_limits<double>::min()});
        descent(s) = descent(s) / unit;
        const Vector correction = factor.solve(descent);
        // How far the correction moves the values, and what it leaves of the misfit.
        const double step = unit * std::sqrt(std::abs(double(correction(s) * descent(s))));
        const double left = std::sqrt(std::abs(misfit - step)) * std::sqrt(misfit + step);
        contraction = round == 0 ? contraction : step / previous;
        if (contraction < 1) {
            unknowns(s) += unit * correction(s);
        }
        if (contraction * step <= negligible * std::min(left, misfit) ||
            (round > 0 && step <= rounding * scales.size)) {
            return true;
        }
        previous = step;
    }
    return previous > 0 && previous <= 50 * rounding * scales.size; // the floor that rounding sets
}

template Vector LeastSquares::operator()(const LocalRegression<Tensor<double, 3>>&) const;
template Vector LeastSquares::operator()(const LocalRegression<BlockTensor<double, 3>>&) const;

} // namespace eintrain
