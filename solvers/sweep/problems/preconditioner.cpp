// The inverse of the Kronecker sum that is nearest to a one-site operator: the sum of its mean over any two
// of the three modes. It is exact for a Laplacian.
#include <eintrain/solvers/sweep/problems/operators.hpp>

namespace eintrain {

using namespace indices;

std::function<Tensor<double, 3>(Tensor<double, 3>)>
OperatorEnvironments::preconditioner(std::size_t site) const {
    const Tensor<double, 3>& left = bonds_[site];
    const Tensor<double, 3>& right = bonds_[site + 1];
    const Tensor<double, 4>& map = map_.core(site);
    Vector before;
    Vector after;
    Tensor<double, 2> middle;
    before(u) = left(a, u, a) / static_cast<double>(left.extent(0));
    middle(u, v) = map(u, e, e, v) / static_cast<double>(map.extent(1));
    after(v) = right(b, v, b) / static_cast<double>(right.extent(0));
    const auto spectrum = [](const auto& part) {
        Tensor<double, 2> matrix;
        matrix(i, j) = part;
        return eigh(0.5 * (matrix(i, j) + matrix(j, i)), i | j);
    };
    std::array factors{spectrum(left(i, u, j) * middle(u, v) * after(v)),
                       spectrum(before(u) * map(u, i, j, v) * after(v)),
                       spectrum(before(u) * middle(u, v) * right(i, v, j))};
    const double mean = before(u) * middle(u, v) * after(v);
    Tensor<double, 3> values;
    values(l, e, r) = factors[0].values(l) + factors[1].values(e) + factors[2].values(r) - 2 * mean;
    // The sum that is nearest to a definite operator need not be definite.
    if (!std::ranges::all_of(values.values(), [mean](double value) { return value * mean > 0; })) {
        return {};
    }
    return [factors = std::move(factors), values = std::move(values)](Tensor<double, 3> tensor) {
        const auto bases = factors[0].vectors(l, a) * factors[1].vectors(e, f) * factors[2].vectors(r, b);
        tensor(a, f, b) = bases * tensor(l, e, r);
        tensor(a, f, b) = tensor(a, f, b) / values(a, f, b);
        tensor(l, e, r) = bases * tensor(a, f, b);
        return tensor;
    };
}

} // namespace eintrain
