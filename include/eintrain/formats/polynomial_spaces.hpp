// The spaces of paper B §4, as block-sparse trains with random entries.
#pragma once

#include <eintrain/formats/block_sparse.hpp>

namespace eintrain {

/// Polynomials in `order` variables, with degree + 1 functions in each.
struct PolynomialSpace {
    std::size_t order = 1;
    std::size_t degree = 0;
    std::size_t max_group = unlimited;   ///< ρ
    std::optional<std::size_t> locality; ///< K of Def. 3.2, for Eq. 22 and 26
    std::uint64_t seed = 0;
};

/// Eq. 22: the size of the group of degree `charge`, whatever the order. With `augmented`, Eq. 26.
std::size_t locality_bound(std::size_t locality, std::size_t degree, std::size_t charge,
                           bool augmented = false);

/// A member of B_ρ(W), the homogeneous polynomials (Eq. 23).
BlockTrain homogeneous_train(const PolynomialSpace& space);

/// A member of S (Eq. 24): one homogeneous train for each degree from 0 on.
std::vector<BlockTrain> direct_sum_trains(const PolynomialSpace& space);

/// The group sizes of the augmented space.
enum class AugmentedGroups : unsigned char {
    complete,   ///< Eq. 21 for order + 1, which can hold every polynomial
    as_in_paper ///< those of the homogeneous train, which cannot
};

/// A member of the augmented S (Eq. 27). Its last mode is the shadow variable, whose functions are all 1.
BlockTrain augmented_train(const PolynomialSpace& space, AugmentedGroups groups = AugmentedGroups::complete);

/// The coefficients, in monomials, of B(i, j, …) x(i) x(j) … (§2.5). B need not be symmetric.
BlockTrain from_symmetric(const FullTensor& tensor);

/// The symmetric tensor B of a homogeneous polynomial in monomials.
FullTensor to_symmetric(const BlockTrain& train);

} // namespace eintrain
