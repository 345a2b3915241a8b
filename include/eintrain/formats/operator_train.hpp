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

    /// The sum of the terms, with the least bonds. Throws before those would pass the memory limit.
    OperatorTrain(const std::vector<std::size_t>& dimensions, const std::vector<LocalTerm>& terms);

    std::size_t order() const { return cores_.size(); }
    const Tensor<double, 4>& core(std::size_t site) const& { return cores_.at(site); }
    Tensor<double, 4> core(std::size_t site) const&& { return core(site); }

    /// The dimensions of its input.
    std::vector<std::size_t> dimensions() const;

    /// The sizes of the order − 1 inner bonds.
    std::vector<std::size_t> ranks() const;

private:
    std::vector<Tensor<double, 4>> cores_;
};

/// Sums, multiples and products, with the least bonds.
OperatorTrain operator+(const OperatorTrain& first, const OperatorTrain& second);
OperatorTrain operator-(const OperatorTrain& first, const OperatorTrain& second);
OperatorTrain operator*(double factor, const OperatorTrain& map);
OperatorTrain operator*(const OperatorTrain& outer, const OperatorTrain& inner);

OperatorTrain transposed(const OperatorTrain& map);

/// Smaller bonds, within a tolerance in the Frobenius norm.
OperatorTrain round(const OperatorTrain& map, const Truncation& truncation);

/// ⟨u, A u⟩ / ⟨u, u⟩. Throws for the train 0.
double expectation(const OperatorTrain& map, const TensorTrain& train);

/// The same for a train of any format.
template <class F>
double expectation(const OperatorTrain& map, const Train<F>& train) {
    return expectation(map, to_dense(train));
}

/// ‖A u − f‖. It neither squares nor forms A u, whose ranks are products.
double residual_norm(const OperatorTrain& map, const TensorTrain& train, const TensorTrain& right_side);

/// The mean and the standard deviation of the eigenvalues of a symmetric operator. For any other square one,
/// they are those of its diagonal, and of the rows that are left without that mean.
struct Spectrum {
    double mean;
    double deviation;
};
Spectrum spectrum_of(const OperatorTrain& map);

/// Whether it equals its transpose, and whether it maps each total charge to itself, to eight digits.
bool is_symmetric(const OperatorTrain& map);
bool keeps_charge(const OperatorTrain& map, const BlockSparse& format);

/// The operator L of paper B, Eq. 18, which multiplies each entry by its total charge.
OperatorTrain degree_operator(const BlockSparse& format);

namespace detail {

/// The same operator, in which what lies behind each bond is independent.
std::vector<Tensor<double, 4>> without_dependence(std::vector<Tensor<double, 4>> cores, Direction direction);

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
