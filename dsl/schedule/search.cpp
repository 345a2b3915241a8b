// Simulated annealing on the contraction tree, after Kalachev, Panteleev and Yung, "Multi-tensor contraction
// for XEB verification of quantum circuits" (2021). A move turns (A B) C into (A C) B, which changes one
// intermediate.
#include "search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace eintrain::detail {
namespace {

/// A move takes as long as this many multiply-adds of the kernels.
constexpr double work_of_move = 300;

/// These take as long as scheduling the network does anyway.
constexpr double min_sweeps = 512;

/// A few milliseconds. Networks of 64 indices gain little from more.
constexpr double max_moves = 2.5e5;

/// `Network::volume`, by one look-up for each eight indices.
class Volumes {
public:
    explicit Volumes(const Network& network) {
        for (unsigned byte = 0; byte < 8; ++byte) {
            tables_[byte][0] = 1;
            for (unsigned set = 1; set < 256; ++set) {
                tables_[byte][set] = tables_[byte][set & (set - 1)] *
                                     static_cast<double>(network.extents[8 * byte + first_of(set)]);
            }
        }
    }

    double operator()(IndexSet indices) const {
        const auto part = [&](unsigned byte) { return tables_[byte][(indices >> (8 * byte)) & 255U]; };
        return ((part(0) * part(1)) * (part(2) * part(3))) * ((part(4) * part(5)) * (part(6) * part(7)));
    }

private:
    double tables_[8][256]; // NOLINT(*-member-init)
};

/// The operands, and then the pairs. The last is the root.
class Tree {
public:
    Tree(const Network& network, const Order& order, const Volumes& volume)
        : leaves_(network.count), volume_(&volume) {
        for (int k = 0; k < leaves_; ++k) {
            vertices_[k].indices = network.needed_of(k);
        }
        for (int k = 0; k < order.count; ++k) {
            const auto [left, right, result] = order.pairs[k];
            vertices_[leaves_ + k] = {
                {left, right}, result, volume(vertices_[left].indices | vertices_[right].indices)};
        }
    }

    /// Offers a move at each pair. One that raises the cost of its two pairs passes by chance.
    void sweep(double temperature, std::uint64_t& random) {
        for (int id = leaves_; id < 2 * leaves_ - 1; ++id) {
            random = mix(random, id);
            Vertex& upper = vertices_[id];
            std::size_t side = random & 1U;
            side ^= upper.inputs[side] < leaves_ ? 1 : 0;
            if (upper.inputs[side] < leaves_) {
                continue;
            }
            Vertex& lower = vertices_[upper.inputs[side]];
            const std::size_t leaving = (random >> 1U) & 1U;
            const IndexSet joined =
                vertices_[lower.inputs[1 - leaving]].indices | vertices_[upper.inputs[1 - side]].indices;
            const IndexSet other = vertices_[lower.inputs[leaving]].indices;
            const IndexSet result = joined & (other | upper.indices);
            const double below = (*volume_)(joined);
            const double above = (*volume_)(result | other);
            // Leading zeros are geometrically distributed, as the logarithm of Metropolis's rule asks.
            const double tolerated = 1 + temperature * std::countl_zero(random);
            if (below + above <= (lower.cost + upper.cost) * tolerated * tolerated * tolerated * tolerated) {
                std::swap(lower.inputs[leaving], upper.inputs[1 - side]);
                lower.indices = result;
                lower.cost = below;
                upper.cost = above;
            }
        }
    }

    double cost() const {
        double total = 0;
        for (int id = leaves_; id < 2 * leaves_ - 1; ++id) {
            total += vertices_[id].cost;
        }
        return total;
    }

    Order order() const {
        Order found{.cost = cost()};
        append(2 * leaves_ - 2, found);
        return found;
    }

private:
    struct Vertex {
        int inputs[2]{};
        IndexSet indices = 0;
        double cost = 0;
    };

    int append(int id, Order& found) const {
        if (id < leaves_) {
            return id;
        }
        const Pair pair{append(vertices_[id].inputs[0], found), append(vertices_[id].inputs[1], found),
                        vertices_[id].indices};
        found.pairs[found.count] = pair;
        return leaves_ + found.count++;
    }

    int leaves_;
    const Volumes* volume_;
    std::array<Vertex, 2 * max_operands> vertices_;
};

} // namespace

Order searched_order(const Network& network) {
    Order best = best_order(network);
    if (network.count <= max_exact_operands) {
        return best;
    }
    const Volumes volumes(network);
    std::uint64_t random = 1;
    // Runs grow longer. Each cools from a temperature of its own, since networks differ in what frees them.
    constexpr int first_sweeps = 16;
    constexpr int most_sweeps = 1024;
    constexpr double starting_temperatures[] = {0.1, 0.4, 0.2, 0.8};
    double moves = 0;
    for (int run = 0, sweeps = first_sweeps;; ++run, sweeps = std::min(2 * sweeps, most_sweeps)) {
        moves += sweeps * network.count;
        if (moves > std::clamp(best.cost / work_of_move, min_sweeps * network.count, max_moves)) {
            return best;
        }
        Tree tree(network, best, volumes);
        for (int sweep = sweeps - 1; sweep >= 0; --sweep) {
            tree.sweep(starting_temperatures[run % 4] * sweep / sweeps, random);
            if (4 * sweep < sweeps && tree.cost() < best.cost) {
                best = tree.order();
            }
        }
    }
}

} // namespace eintrain::detail
