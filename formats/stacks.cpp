#include <eintrain/formats/stacks.hpp>

namespace eintrain {

template <class Core>
void extend_stack(Tensor<double, 2>& next, const MatrixView& stack, const MatrixView& phi, const Core& core,
                  Direction direction) {
    using namespace indices;
    if (direction == Direction::right) {
        next(r, n) = stack_beyond<Direction::right>(stack, phi, core);
    } else {
        next(r, n) = stack_beyond<Direction::left>(stack, phi, core);
    }
}

template void extend_stack(Tensor<double, 2>&, const MatrixView&, const MatrixView&, const Tensor<double, 3>&,
                           Direction);
template void extend_stack(Tensor<double, 2>&, const MatrixView&, const MatrixView&,
                           const BlockTensor<double, 3>&, Direction);
template void extend_stack(Tensor<double, 2>&, const MatrixView&, const MatrixView&,
                           const CooTensor<double, 3>&, Direction);

} // namespace eintrain
