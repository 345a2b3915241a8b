// The two formats of paper W, in which a weighted norm of the tensor is one of its centre.
#pragma once

#include <eintrain/formats/dense.hpp>
#include <eintrain/formats/weights.hpp>

namespace eintrain {

/// What the two formats share: cores at coordinates, and a weight β for each position of a bond.
struct WeightedFormat {
    using Core = CooTensor<double, 3>;
    using Unknowns = Tensor<double, 3>;

    /// β of the side that is canonical.
    using Bond = Tensor<double, 1>;

    static constexpr bool takes_any_basis = false;

    Weights omega;

    /// The members of a `TrainFormat`.
    static Bond start(Direction /*direction*/) { return Bond({1}, 1.0); }
    void check(std::size_t site, std::size_t order, const Core& core, const Bond& left,
               const Bond& right) const;
    Bond bond_after(const Core& core, const Bond& behind, std::size_t site, Direction direction) const;
    static Unknowns blank(Window /*window*/, const Core::Shape& shape, const Bond& /*left*/,
                          const Bond& /*right*/) {
        return Unknowns(shape);
    }
};

/// Canonical cores are selections (§4.1). ‖A‖_ω = ‖C‖_β then holds in every ℓᵖ and in ℓ⁰.
struct SparseQc : WeightedFormat {
    static constexpr bool can_round = false;

    static Qc<Core, CooTensor<double, 2>> orthogonalise(const Core& core, const Bond& behind,
                                                        std::size_t site);
};

/// Canonical cores are orthogonal with and without ω (§5.1). ‖A‖_ω = ‖C‖_β then holds in ℓ².
struct OmegaOrthogonal : WeightedFormat {
    static constexpr bool can_round = true;

    Qc<Core, CooTensor<double, 2>> orthogonalise(const Core& core, const Bond& behind,
                                                 std::size_t site) const;
};

/// A sparse-QC train and an ω-orthogonal train.
using SparseTrain = Train<SparseQc>;
using OmegaTrain = Train<OmegaOrthogonal>;
extern template class Train<SparseQc>;
extern template class Train<OmegaOrthogonal>;

/// One entry of a tensor of any order.
struct Coefficient {
    std::vector<std::size_t> position;
    double value;
};

/// The sum of one rank-one train for each entry (Eq. 4.1), in canonical form with its centre at site 0.
/// The weights give the dimensions.
SparseTrain sparse_train(const std::vector<Coefficient>& entries, const Weights& omega);

/// The entries of the tensor that are not zero.
std::vector<Coefficient> coefficients(SparseTrain train);

/// The same tensor in one of the two formats: `with_weights<OmegaOrthogonal>(train, omega)`.
template <std::derived_from<WeightedFormat> To, class F>
Train<To> with_weights(const Train<F>& train, Weights omega) {
    using namespace indices;
    std::vector<WeightedFormat::Core> cores(train.order());
    for (std::size_t site = 0; site < train.order(); ++site) {
        cores[site](l, e, r) = train.core(site)(l, e, r);
    }
    return Train<To>(std::move(cores), To{{std::move(omega)}});
}

/// The weight β(l, e, r) of each entry of a window that holds the centre.
template <std::derived_from<WeightedFormat> F>
Tensor<double, 3> local_weights(const Train<F>& train, Window window) {
    using namespace indices;
    const std::size_t last = window.first + window.count - 1;
    if (!train.centre() || train.centre() < window.first || train.centre() > last) {
        detail::fail("local weights are those of a window that holds the train's centre");
    }
    const Weights& omega = train.format().omega;
    const Tensor<double, 1> second = window.count == 2 ? omega[last] : Tensor<double, 1>({1}, 1.0);
    Tensor<double, 3> beta;
    beta(l, e * f, r) =
        train.bond(window.first)(l) * omega[window.first](e) * second(f) * train.bond(last + 1)(r);
    return beta;
}

/// ‖A‖_ω in ℓᵖ, or in ℓ⁰ for p = 0, from the centre alone (Theorem 4.9).
double weighted_norm(SparseTrain train, double p);

/// ‖A‖_ω in ℓ², from the centre alone.
double weighted_norm(OmegaTrain train);

} // namespace eintrain
