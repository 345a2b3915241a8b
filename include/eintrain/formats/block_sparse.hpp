// Block-sparse trains (paper B §3.2): tensors whose entries all have one total charge.
#pragma once

#include <eintrain/formats/dense.hpp>

#include <functional>
#include <map>

namespace eintrain {

/// The charge of each position of a mode or of a bond.
using Charges = std::vector<int>;

/// A core's entry (l, e, r) is stored only if the charges of l and e add up to that of r (Theorem 3.2).
struct BlockSparse {
    using Core = BlockTensor<double, 3>;
    using Unknowns = Core;

    /// A bond's charges count from the left end. Positions of equal charge form a group.
    using Bond = Charges;

    static constexpr bool takes_any_basis = true;
    static constexpr bool can_round = true;

    /// The charge of each function of each mode, and the sum that every stored entry has.
    std::vector<Charges> modes;
    int total = 0;

    /// The charge of a function is its degree, which is its position.
    static BlockSparse of_degree(const std::vector<std::size_t>& dimensions, int degree);

    /// The members of a `TrainFormat`.
    Bond start(Direction direction) const { return {direction == Direction::right ? 0 : total}; }
    void check(std::size_t site, std::size_t order, const Core& core, const Bond& left,
               const Bond& right) const;
    static Qc<Core, BlockTensor<double, 2>> orthogonalise(const Core& core, const Bond& behind,
                                                          std::size_t site);
    Bond bond_after(const Core& core, const Bond& behind, std::size_t site, Direction direction) const;
    Core blank(Window window, const Core::Shape& shape, const Bond& left, const Bond& right) const;

    bool operator==(const BlockSparse&) const = default;
};

/// A block-sparse train.
using BlockTrain = Train<BlockSparse>;
extern template class Train<BlockSparse>;

namespace detail {

/// In how many ways each charge can be reached from one end, bond by bond. Counts stop at 2^40.
std::vector<std::map<int, std::size_t>> count_ways(const BlockSparse& format, Direction direction);

} // namespace detail

/// For each of the order + 1 bonds, the charges in ascending order: each as often as both sides have
/// ways to reach it (Eq. 21), and at most `limit(bond, charge)` times.
std::vector<Charges> full_groups(const BlockSparse& format,
                                 const std::function<std::size_t(std::size_t, int)>& limit);

/// Normal entries in all the blocks that these bonds allow.
BlockTrain random_train(const BlockSparse& format, std::vector<Charges> bonds, std::uint64_t seed);

/// The same with groups of at most `max_group`, the paper's ρ.
BlockTrain random_train(const BlockSparse& format, std::size_t max_group, std::uint64_t seed);

/// The part of a tensor that has the format's total charge, with the least ranks.
BlockTrain project(const TensorTrain& train, const BlockSparse& format);

/// The same tensor in blocks. Throws if a part of it has another charge.
BlockTrain to_block_sparse(const TensorTrain& train, const BlockSparse& format);

} // namespace eintrain
