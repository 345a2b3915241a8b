// Stage 4, order: the contraction tree of one product. There is one planner, for compile time and run time.
#pragma once

#include <eintrain/dsl/formula.hpp>

#include <limits>

namespace eintrain::detail {

inline constexpr int max_exact_operands = 8;

/// The factors of a product, by their indices.
struct Network {
    int count = 0;
    IndexSet operands[max_operands]{};
    IndexSet kept = 0;
    Size extents[max_indices]{};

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
/// Pairs that share an index go first.
constexpr Order greedy_order(const Network& network, double greed) {
    Order order;
    IndexSet open[max_operands]{};
    int ids[max_operands]{};
    for (int k = 0; k < network.count; ++k) {
        open[k] = network.operands[k];
        ids[k] = k;
    }
    for (int count = network.count; count > 1; --count) {
        IndexSet once = network.kept;
        IndexSet twice = 0;
        IndexSet thrice = 0;
        for (int k = 0; k < count; ++k) {
            thrice |= twice & open[k];
            twice |= once & open[k];
            once |= open[k];
        }
        Pair best;
        double best_score = 0;
        bool best_shares = false;
        for (int left = 0; left < count; ++left) {
            for (int right = left + 1; right < count; ++right) {
                const IndexSet shared = open[left] & open[right];
                if (shared == 0 && best_shares) {
                    continue;
                }
                const IndexSet result = ((open[left] ^ open[right]) & twice) | (shared & thrice);
                const double score = network.volume(result) -
                                     greed * (network.volume(open[left]) + network.volume(open[right]));
                if (best.right == 0 || (shared != 0 && !best_shares) || score < best_score) {
                    best = {left, right, result};
                    best_score = score;
                    best_shares = shared != 0;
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

/// Exact up to eight operands; above, the best of a few greedy orders.
constexpr Order best_order(const Network& network) {
    if (network.count <= max_exact_operands) {
        return network.count < 2 ? Order{} : ExactOrder(network).order;
    }
    Order best = greedy_order(network, 1);
    for (const double greed : {0.0, 0.25, 4.0}) {
        const Order other = greedy_order(network, greed);
        best = other.cost < best.cost ? other : best;
    }
    return best;
}

} // namespace eintrain::detail
