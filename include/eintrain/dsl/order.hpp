// Stage 4, order: the contraction tree of one product. It serves compile time and run time.
#pragma once

#include <eintrain/dsl/formula.hpp>

#include <limits>

namespace eintrain::detail {

inline constexpr int max_exact_operands = 8;

constexpr Size unordered_pairs(Size extent) {
    return extent * (extent + 1) / 2;
}

/// The factors of a product, by their indices.
struct Network {
    int count = 0;
    IndexSet operands[max_operands]{};
    IndexSet kept = 0;
    Size extents[max_indices]{};

    /// The indices of an operand that another operand or the result has too.
    constexpr IndexSet needed_of(int operand) const {
        IndexSet others = kept;
        for (int other = 0; other < count; ++other) {
            others |= other == operand ? 0 : operands[other];
        }
        return operands[operand] & others;
    }

    /// The indices that three tensors share, such as the samples. They can go into the vector lanes.
    constexpr IndexSet lane_candidates() const {
        Occurrences in{kept};
        for (int operand = 0; operand < count; ++operand) {
            in.add(operands[operand]);
        }
        return in.thrice;
    }

    /// An operand's one index beside the lanes, if it has that to itself and the result keeps it; else -1.
    /// Two such operands that are the same tensor make the result symmetric.
    constexpr int own_row(int operand, int lane) const {
        const IndexSet row = operands[operand] ^ only(lane);
        bool own = contains(operands[operand], lane) && std::has_single_bit(row) && (row & kept) != 0;
        for (int other = 0; other < count; ++other) {
            own = own && (other == operand || (operands[other] & row) == 0);
        }
        return own ? first_of(row) : -1;
    }

    constexpr double volume(IndexSet indices) const {
        double product = 1;
        for (; indices != 0; indices &= indices - 1) {
            product *= static_cast<double>(extents[first_of(indices)]);
        }
        return product;
    }
};

/// One pairwise contraction. Its inputs count the operands first, then the results of earlier pairs.
struct Pair {
    int left = 0;
    int right = 0;
    IndexSet result = 0;
};

/// The pairs in the order in which they run.
struct Order {
    int count = 0;
    Pair pairs[max_operands];
    double cost = 0; ///< multiply-adds
};

/// The cheapest tree, by dynamic programming over the subsets of operands. Outer products are allowed.
class ExactOrder {
public:
    constexpr explicit ExactOrder(const Network& network) : count_(network.count) {
        const unsigned all = (1U << static_cast<unsigned>(count_)) - 1;
        IndexSet used[subsets]{};
        for (unsigned set = 1; set <= all; ++set) {
            used[set] = used[set & (set - 1)] | network.operands[first_of(set)];
        }
        for (unsigned set = 1; set <= all; ++set) {
            open_[set] = used[set] & (network.kept | used[all ^ set]);
            if (!std::has_single_bit(set)) {
                split_best(network, set);
            }
        }
        order.cost = cost_[all];
        append(all);
    }

    Order order;

private:
    static constexpr unsigned subsets = 1U << unsigned{max_exact_operands};

    constexpr void split_best(const Network& network, unsigned set) {
        const unsigned rest = set & (set - 1); // the first operand stays on the left
        const double result = network.volume(open_[set]);
        double best = std::numeric_limits<double>::max();
        right_[set] = rest;
        for (unsigned right = rest; right != 0; right = (right - 1) & rest) {
            const double below = cost_[right] + cost_[set ^ right];
            if (below + result <= best) {
                const IndexSet summed = (open_[right] | open_[set ^ right]) & ~open_[set];
                const double cost = below + result * network.volume(summed);
                right_[set] = cost <= best ? right : right_[set];
                best = cost <= best ? cost : best;
            }
        }
        cost_[set] = best;
    }

    constexpr int append(unsigned set) {
        if (std::has_single_bit(set)) {
            return first_of(set);
        }
        const int left = append(set ^ right_[set]);
        const int right = append(right_[set]);
        order.pairs[order.count] = {left, right, open_[set]};
        return count_ + order.count++;
    }

    int count_;
    IndexSet open_[subsets]{};
    double cost_[subsets]{};
    unsigned right_[subsets]{};
};

/// Repeatedly contracts the pair of least `size(result) - greed * (size(left) + size(right))`.
/// Pairs that share an index go first. The choice is made as if the indices `ignored` were absent.
constexpr Order greedy_order(const Network& network, double greed, IndexSet ignored = 0) {
    Order order;
    IndexSet open[max_operands]{};
    int ids[max_operands]{};
    for (int k = 0; k < network.count; ++k) {
        open[k] = network.operands[k];
        ids[k] = k;
    }
    for (int count = network.count; count > 1; --count) {
        Occurrences in{network.kept};
        for (int k = 0; k < count; ++k) {
            in.add(open[k]);
        }
        Pair best;
        double best_score = 0;
        bool best_shares = false;
        for (int left = 0; left < count; ++left) {
            for (int right = left + 1; right < count; ++right) {
                const IndexSet shared = open[left] & open[right];
                const bool shares = (shared & ~ignored) != 0;
                if (!shares && best_shares) {
                    continue;
                }
                const IndexSet result = ((open[left] ^ open[right]) & in.twice) | (shared & in.thrice);
                const double score =
                    network.volume(result & ~ignored) -
                    greed * (network.volume(open[left] & ~ignored) + network.volume(open[right] & ~ignored));
                if (best.right == 0 || (shares && !best_shares) || score < best_score) {
                    best = {left, right, result};
                    best_score = score;
                    best_shares = shares;
                }
            }
        }
        order.cost += network.volume(best.result | (open[best.left] & open[best.right]));
        order.pairs[order.count] = {ids[best.left], ids[best.right], best.result};
        open[best.left] = best.result;
        ids[best.left] = network.count + order.count++;
        open[best.right] = open[count - 1];
        ids[best.right] = ids[count - 1];
    }
    return order;
}

/// Exact up to eight operands; above, the best of a few greedy orders. An index that many operands share
/// makes nearly every pair look connected, so some of them ignore it.
constexpr Order best_order(const Network& network) {
    if (network.count <= max_exact_operands) {
        return network.count < 2 ? Order{} : ExactOrder(network).order;
    }
    const IndexSet shared = network.lane_candidates();
    Order best = greedy_order(network, 1, shared);
    for (const Order& other :
         {greedy_order(network, 0, shared), greedy_order(network, shared == 0 ? 4 : 1)}) {
        best = other.cost < best.cost ? other : best;
    }
    return best;
}

} // namespace eintrain::detail
