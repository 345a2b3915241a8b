#include <eintrain/solvers/sweep/gauges/gauges.hpp>
#include <eintrain/solvers/sweep/gauges/grow_support.hpp>

#include <numeric>

namespace eintrain {

using namespace indices;

void GrowSupport::split(SparseTrain& train, Window window, const Tensor<double, 3>& tensor) {
    train.set_centre(as_core<SparseQc>(tensor));
    if (train.order() == 1) {
        return;
    }
    const Direction direction = window.direction;
    const SparseQc::Core here = facing(train.core(window.first), direction);
    const SparseQc::Core next = facing(train.core(train.next_site(direction)), direction);
    Tensor<double, 2> cost;
    cost(l, e) = train.bond(window.first + (direction == Direction::right ? 0 : 1))(l) *
                 train.format().omega[window.first](e);
    for (double& value : cost.values()) {
        value *= std::uniform_real_distribution(1.0, 1.2)(engine);
    }
    std::vector<std::size_t> order(cost.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t row) { return cost.data()[row]; });

    // A new column selects the extra rows, and nothing in the next core uses it.
    std::vector<Entry<double, 3>> entries = here.entries();
    const auto [left, functions, right] = here.shape();
    for (const std::size_t row : std::span(order).first(std::min(rows, order.size()))) {
        entries.push_back({{row / functions, row % functions, right}, 1});
    }
    train.advance(direction, SparseQc::Core({left, functions, right + 1}, entries),
                  SparseQc::Core({right + 1, next.extent(1), next.extent(2)}, next.entries()));
}

} // namespace eintrain
