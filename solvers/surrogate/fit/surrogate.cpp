#include "surrogate.hpp"

#include <eintrain/formats/evaluate.hpp>

namespace eintrain::automatic {

using namespace indices;

std::vector<Dictionary> Surrogate::dictionaries(const std::vector<Law>& laws) const {
    std::vector<Dictionary> all;
    for (std::size_t mode = 0; mode < inputs.size(); ++mode) {
        all.push_back(Dictionary::orthonormal(train.dimension(mode), laws[inputs[mode]]));
    }
    return all;
}

Vector Surrogate::operator()(const std::vector<Law>& laws, const Matrix& points) const {
    return detail::evaluate_cores(train.cores(), dictionaries(laws), inputs, transposed(points));
}

TensorTrain resized(const TensorTrain& train, const std::vector<std::size_t>& sizes) {
    std::vector<Tensor<double, 3>> cores;
    for (std::size_t site = 0; site < train.order(); ++site) {
        const auto shared = range(e, 0, std::min(sizes[site], train.dimension(site)));
        cores.emplace_back(Tensor<double, 3>({train.rank(site), sizes[site], train.rank(site + 1)}))(
            l, shared, r) = train.core(site)(l, shared, r);
    }
    return TensorTrain(std::move(cores));
}

} // namespace eintrain::automatic
