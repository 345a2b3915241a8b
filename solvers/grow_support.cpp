#include <eintrain/solvers/gauges.hpp>
#include <eintrain/solvers/grow_support.hpp>

#include <numeric>

namespace eintrain {
namespace {

using namespace indices;

/// For each row (l, e) of the facing centre: how steeply the residual falls, for its weight, along the
/// best entries that two sites have in that row.
Tensor<double, 2> promise_of_rows(const SparseTrain& train, Direction direction, const Regression& problem) {
    const Window pair = pair_ahead(train, direction);
    const auto local = problem.local(train, pair);
    Tensor<double, 3> slope = local.tensor(local.adjoint(local.residual(local.start())));
    slope(l, e, r) = slope(l, e, r) / local_weights(train, pair)(l, e, r);
    // A high power stands for the maximum.
    slope(l, e, r) =
        map([size = norm(slope)](
                double value) { return size > 0 ? std::pow(value * value / (size * size), 3) : 0; },
            slope(l, e, r));
    const Tensor<double, 1> ones({train.dimension(pair.first)}, 1.0);
    Tensor<double, 2> promise;
    if (direction == Direction::right) {
        promise(l, e) = sum(f * r, slope(l, e * f, r)) * ones(e);
    } else {
        promise(r, f) = sum(l * e, slope(l, e * f, r) * ones(e));
    }
    return promise;
}

} // namespace

void GrowSupport::operator()(SparseTrain& train, Window window, const Tensor<double, 3>& tensor,
                             const Regression& problem) {
    train.set_centre(as_core<SparseQc>(tensor));
    if (train.order() == 1) {
        return;
    }
    const Direction direction = window.direction;
    const SparseQc::Core here = facing(train.core(window.first), direction);
    const SparseQc::Core next = facing(train.core(train.next_site(direction)), direction);
    Tensor<double, 2> cheapness;
    cheapness(l, e) = -train.bond(window.first + (direction == Direction::right ? 0 : 1))(l) *
                      train.format().omega[window.first](e);
    for (double& value : cheapness.values()) {
        value *= std::uniform_real_distribution(1.0, 1.5)(engine);
    }

    // A new column selects the extra rows, and nothing in the next core uses it.
    std::vector<Entry<double, 3>> entries = here.entries();
    const auto [left, functions, right] = here.shape();
    std::vector<bool> selected(left * functions);
    for (const auto& entry : entries) {
        selected[entry.position[0] * functions + entry.position[1]] = true;
    }
    const auto add_best = [&, functions = functions, right = right](std::size_t count,
                                                                    const Tensor<double, 2>& merit) {
        std::vector<std::size_t> rows(merit.size());
        std::iota(rows.begin(), rows.end(), 0);
        std::erase_if(rows, [&](std::size_t row) { return selected[row]; });
        std::ranges::stable_sort(rows, std::greater{}, [&](std::size_t row) { return merit.data()[row]; });
        for (const std::size_t row : std::span(rows).first(std::min(count, rows.size()))) {
            selected[row] = true;
            entries.push_back({{row / functions, row % functions, right}, 1});
        }
    };
    add_best(cheapest, cheapness);
    add_best(promising, promise_of_rows(train, direction, problem));
    train.advance(direction, SparseQc::Core({left, functions, right + 1}, entries),
                  SparseQc::Core({right + 1, next.extent(1), next.extent(2)}, next.entries()));
}

} // namespace eintrain
