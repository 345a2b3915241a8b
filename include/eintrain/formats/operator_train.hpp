// Linear maps between tensors, as trains with two modes a site.
#pragma once

#include <eintrain/formats/algebra.hpp>

namespace eintrain {

/// A square matrix that acts on one site.
struct LocalFactor {
    std::size_t site;
    Tensor<double, 2> matrix;
};

/// A number times a product of local matrices, and the identity on all other sites.
struct LocalTerm {
    double coefficient = 1;
    std::vector<LocalFactor> factors;
};

/// A matrix product operator.
class OperatorTrain {
public:
    /// Cores have the modes (left bond, output, input, right bond).
    explicit OperatorTrain(std::vector<Tensor<double, 4>> cores);

    /// The sum of the terms. Terms that begin with the same factors share their bond positions.
    OperatorTrain(const std::vector<std::size_t>& dimensions, const std::vector<LocalTerm>& terms);

    std::size_t order() const { return cores_.size(); }
    const Tensor<double, 4>& core(std::size_t site) const& { return cores_.at(site); }
    Tensor<double, 4> core(std::size_t site) const&& { return core(site); }

    /// The dimensions of its input.
    std::vector<std::size_t> dimensions() const;

private:
    std::vector<Tensor<double, 4>> cores_;
};

/// The operator L of paper B, Eq. 18, which multiplies each entry by its total charge.
OperatorTrain degree_operator(const BlockSparse& format);

namespace detail {

BlockTrain apply_in_blocks(const OperatorTrain& map, const BlockTrain& train);

} // namespace detail

/// The operator's action. Ranks multiply. A block-sparse train must keep its charge, and gets least ranks.
template <class F>
Train<F> operator*(const OperatorTrain& map, const Train<F>& train) {
    using namespace indices;
    detail::check_dimensions(map.dimensions(), train.dimensions());
    if constexpr (std::is_same_v<F, BlockSparse>) {
        return detail::apply_in_blocks(map, train);
    } else {
        std::vector<typename F::Core> cores(train.order());
        for (std::size_t site = 0; site < train.order(); ++site) {
            cores[site](u * l, f, v * r) = map.core(site)(u, f, e, v) * train.core(site)(l, e, r);
        }
        return Train<F>(std::move(cores), train.format());
    }
}

} // namespace eintrain
