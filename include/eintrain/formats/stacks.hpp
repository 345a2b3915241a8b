// A stack is the product of the cores on one side of a bond, at each sample (paper B §2.6).
#pragma once

#include <eintrain/formats/borrowed.hpp>
#include <eintrain/formats/train.hpp>

namespace eintrain {

/// Ξ(function, sample) for each mode (paper B, Eq. 15).
using Features = std::vector<Tensor<double, 2>>;

/// A formula over samples, with a compiled nest for each pair of small ranks l and r. At larger ranks the
/// kernels' own work outweighs the cost of calling them.
auto at_small_ranks(Expression auto formula) {
    constexpr int max_rank = 2;
    return unrolled<max_rank>(indices::l * indices::r, std::move(formula));
}

/// The stack one core further, as a formula in the bond r and the sample n. It borrows its operands.
template <Direction Towards = Direction::right>
auto stack_beyond(const Operand auto& stack, const Operand auto& phi, const Operand auto& core) {
    using namespace indices;
    if constexpr (Towards == Direction::right) {
        return stack(l, n) * phi(e, n) * core(l, e, r);
    } else {
        return stack(l, n) * phi(e, n) * core(r, e, l);
    }
}

/// Assigns that formula to `next`. Compiled for the cores of the four formats.
template <class Core>
void extend_stack(Tensor<double, 2>& next, const MatrixView& stack, const MatrixView& phi, const Core& core,
                  Direction direction);

/// The stacks (bond, sample) of all order + 1 bonds, built in one direction. The last to be built holds the
/// train's values.
template <class Core>
std::vector<Tensor<double, 2>> all_stacks(const std::vector<Core>& cores, const Features& features,
                                          Direction direction) {
    const std::size_t order = cores.size();
    if (features.size() != order || order == 0) {
        detail::fail("a train of order {} needs the features of as many modes, not of {}", order,
                     features.size());
    }
    const bool right = direction == Direction::right;
    std::vector<Tensor<double, 2>> stacks(order + 1);
    stacks[right ? 0 : order] = Tensor<double, 2>({1, features[0].extent(1)}, 1.0);
    for (std::size_t step = 0; step < order; ++step) {
        const std::size_t site = right ? step : order - 1 - step;
        extend_stack(stacks[right ? site + 1 : site], stacks[right ? site : site + 1], features[site],
                     cores[site], direction);
    }
    return stacks;
}

} // namespace eintrain
