#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

namespace eintrain {

Tensor<double, 3> gradients(const Model& model, const Points& points) {
    using namespace indices;
    using Matrix = Tensor<double, 2>;
    constexpr std::size_t chunk = 240;
    detail::check_points(model, points);
    Tensor<double, 3> all({points.extent(0), model.outputs.size(), model.inputs.size()});
    for (const detail::OutputGroup& group : detail::output_groups(model)) {
        const Basis& basis = model.bases[group.basis];
        const std::size_t order = basis.inputs.size();
        std::vector<Matrix> functions(order);
        std::vector<Matrix> slopes(order);
        for (std::size_t first = 0; first < points.extent(0); first += chunk) {
            const std::size_t count = std::min(chunk, points.extent(0) - first);
            for (std::size_t mode = 0; mode < order; ++mode) {
                const VectorView values = column(points, basis.inputs[mode], first, count);
                functions[mode] = basis.dictionaries[mode](values);
                slopes[mode] = basis.dictionaries[mode].derivatives(values);
            }
            Tensor<double, 3> own({order, basis.trains.size(), count});
            const auto differentiate = [&](std::size_t train, const auto& cores) {
                const std::vector<Matrix> lefts = all_stacks(cores, functions, Direction::right);
                const std::vector<Matrix> rights = all_stacks(cores, functions, Direction::left);
                for (std::size_t mode = 0; mode < order; ++mode) {
                    own(at(mode), at(train), n) =
                        stack_beyond(lefts[mode], slopes[mode], cores[mode]) * rights[mode + 1](r, n);
                }
            };
            for (std::size_t train = 0; train < basis.trains.size(); ++train) {
                std::visit([&](const auto& cores) { differentiate(train, cores); }, basis.trains[train]);
            }
            for (std::size_t mode = 0; mode < order; ++mode) {
                all(range(n, first, first + count), range(o, group.first, group.end),
                    at(basis.inputs[mode])) = group.mixing(o, t) * own(at(mode), t, n);
            }
        }
    }
    return all;
}

} // namespace eintrain
