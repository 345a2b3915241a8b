#include <eintrain/formats/evaluate.hpp>

namespace eintrain::detail {

template Vector evaluate_cores(const std::vector<Tensor<double, 3>>&, const std::vector<Dictionary>&,
                               const std::vector<std::size_t>&, const Points&);
template Vector evaluate_cores(const std::vector<BlockTensor<double, 3>>&, const std::vector<Dictionary>&,
                               const std::vector<std::size_t>&, const Points&);
template Vector evaluate_cores(const std::vector<CooTensor<double, 3>>&, const std::vector<Dictionary>&,
                               const std::vector<std::size_t>&, const Points&);

} // namespace eintrain::detail
