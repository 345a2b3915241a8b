#include <eintrain/formats/stacks.hpp>

namespace eintrain {

template <class Core>
void extend_stack(Tensor<double, 2>& next, const MatrixView& stack, const MatrixView& phi, const Core& core,
                  Direction direction) {
    using namespace indices;
    const auto extend = [&](const auto& formula) { next(r, n) = at_small_ranks(formula); };
    if constexpr (Core::storage == Storage::dense) {
        // A view that faces the direction lets both directions share their nests.
        const std::size_t behind = direction == Direction::right ? 0 : 2;
        const Strided<const double, 3> faced(core.data(),
                                             {core.extent(behind), core.extent(1), core.extent(2 - behind)},
                                             {core.stride(behind), core.stride(1), core.stride(2 - behind)});
        extend(stack_beyond(stack, phi, faced));
    } else if (direction == Direction::right) {
        extend(stack_beyond<Direction::right>(stack, phi, core));
    } else {
        extend(stack_beyond<Direction::left>(stack, phi, core));
    }
}

template void extend_stack(Tensor<double, 2>&, const MatrixView&, const MatrixView&, const Tensor<double, 3>&,
                           Direction);
template void extend_stack(Tensor<double, 2>&, const MatrixView&, const MatrixView&,
                           const BlockTensor<double, 3>&, Direction);
template void extend_stack(Tensor<double, 2>&, const MatrixView&, const MatrixView&,
                           const CooTensor<double, 3>&, Direction);

} // namespace eintrain
