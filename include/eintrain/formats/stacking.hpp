// Builds a train whose bonds are those of two trains side by side, as sums and tangent vectors need.
#pragma once

#include <eintrain/formats/block_sparse.hpp>

namespace eintrain::detail {

/// Throws, naming the mode, unless two trains have the same dimensions.
void check_dimensions(const std::vector<std::size_t>& first, const std::vector<std::size_t>& second);

/// `length` positions of a part's bond, from `from` on, which are at `to` in the joined bond.
struct Placement {
    std::size_t from;
    std::size_t to;
    std::size_t length;
};

using Placements = std::array<std::vector<Placement>, 2>;

/// Joins two bonds so that equal charges form one group.
Charges join_groups(const Charges& first, const Charges& second, Placements& placements);

template <class F>
class Stacking {
public:
    /// The two outer bonds keep size 1, and both parts share them.
    Stacking(const Train<F>& first, const Train<F>& second) : format_(first.format()), bonds_(first.bonds()) {
        check_dimensions(first.dimensions(), second.dimensions());
        const std::size_t order = first.order();
        std::vector<std::size_t> ranks(order + 1, 1);
        placements_.assign(order + 1, {{{{0, 0, 1}}, {{0, 0, 1}}}});
        for (std::size_t bond = 1; bond < order; ++bond) {
            ranks[bond] = first.rank(bond) + second.rank(bond);
            placements_[bond] = {{{{0, 0, first.rank(bond)}}, {{0, first.rank(bond), second.rank(bond)}}}};
            if constexpr (in_blocks) {
                bonds_[bond] = join_groups(first.bond(bond), second.bond(bond), placements_[bond]);
            }
        }
        for (std::size_t site = 0; site < order; ++site) {
            const std::array shape{ranks[site], first.dimension(site), ranks[site + 1]};
            if constexpr (in_blocks) {
                if (format_.modes[site] != second.format().modes[site] ||
                    format_.total != second.format().total) {
                    fail("the two trains differ in the charges of mode {}, or in their total", site);
                }
                cores_.push_back(format_.blank({site}, shape, bonds_[site], bonds_[site + 1]));
            } else {
                cores_.emplace_back(shape);
            }
        }
    }

    /// Adds a core between the bond of one part (0 or 1) on the left and that of one on the right.
    void add(std::size_t site, int left_part, int right_part, const typename F::Core& core) {
        using namespace indices;
        for (const Placement& left : placements_[site][left_part]) {
            for (const Placement& right : placements_[site + 1][right_part]) {
                cores_[site](range(l, left.to, left.to + left.length), e,
                             range(r, right.to, right.to + right.length)) +=
                    core(range(l, left.from, left.from + left.length), e,
                         range(r, right.from, right.from + right.length));
            }
        }
    }

    Train<F> train() && { return Train<F>(std::move(cores_), std::move(format_), std::move(bonds_)); }

private:
    static constexpr bool in_blocks = std::is_same_v<F, BlockSparse>;

    F format_;
    std::vector<typename F::Bond> bonds_;
    std::vector<Placements> placements_;
    std::vector<typename F::Core> cores_;
};

} // namespace eintrain::detail
