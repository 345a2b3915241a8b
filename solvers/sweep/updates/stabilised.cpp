#include <eintrain/solvers/sweep/updates/least_squares.hpp>
#include <eintrain/solvers/sweep/updates/stabilised.hpp>

#include <numeric>

namespace eintrain {
namespace {

using namespace indices;

/// ω² Σ⁻² on the bond of a facing core's mode 0, with Σ floored.
Tensor<double, 2> bond_penalty(const Tensor<double, 3>& core, double omega, double floor) {
    // Zero columns give the SVD a vector for every position of the bond.
    Tensor<double, 2> padded({core.extent(0), std::max(core.extent(0), core.extent(1) * core.extent(2))});
    padded(l, range(j, 0, core.extent(1) * core.extent(2))) =
        MatrixView(core.data(), {core.extent(0), core.extent(1) * core.extent(2)})(l, j);
    const auto [basis, values, rest] = svd(padded(l, j), l | j, {.spare = unlimited});
    Tensor<double, 2> penalty;
    penalty(l, a) = basis(l, k) * basis(a, k) *
                    map([&](double value) { return std::pow(omega / std::max(value, floor), 2); }, values(k));
    return penalty;
}

} // namespace

template <class Unknowns>
Vector Stabilised::operator()(const LocalRegression<Unknowns>& local) const {
    if (!(omega > 0 && floor > 0)) {
        detail::fail("SALSA needs omega and floor above 0, not {} and {}", omega, floor);
    }
    const double size = weighted_length(local.values(), local.weights());
    if (size == 0) {
        return Vector({local.size()});
    }
    Tensor<double, 3> core;
    core(l, e, r) = local.contents()(l, e, r);
    // pick(l, e, r, s) is 1 where unknown s is the entry (l, e, r).
    std::vector<std::size_t> all(local.size());
    std::iota(all.begin(), all.end(), 0);
    const Selection<4> pick(core.shape(), local.positions(all));
    Tensor<double, 2> penalty;
    penalty(s, t) =
        pick(l, e, r, s) * bond_penalty(core, omega * size, floor * size)(l, a) * pick(a, e, r, t) +
        pick(l, e, r, s) * bond_penalty(facing(core, Direction::left), omega * size, floor * size)(r, c) *
            pick(l, e, c, t);

    Tensor<double, 2> matrix = local.gram();
    matrix(s, t) += penalty(s, t);
    const auto descent_at = [&](const Vector& x) {
        Descent descent = descent_of(local, x);
        descent.direction(s) -= penalty(s, t) * x(t);
        return descent;
    };
    Vector unknowns = local.start();
    if (!solve_by_corrections(Cholesky(matrix), {size}, unknowns, descent_at)) {
        unknowns(s) += lstsq(matrix(t, s), t | s, descent_at(unknowns).direction(t))(s);
    }
    return unknowns;
}

template Vector Stabilised::operator()(const LocalRegression<Tensor<double, 3>>&) const;
template Vector Stabilised::operator()(const LocalRegression<BlockTensor<double, 3>>&) const;

} // namespace eintrain
