// The flops of large networks, and the time to plan them. notation_peers.py runs opt_einsum's and cotengra's
// searches.
#include "harness.hpp"

#include <ranges>

using namespace eintrain;

namespace {

/// Labels count from 0.
struct Graph {
    std::vector<std::vector<int>> operands;
    std::vector<std::size_t> extents;
    std::vector<int> result;

    void join(std::initializer_list<std::size_t> ends, std::size_t extent) {
        operands.resize(std::max(operands.size(), std::max(ends) + 1));
        for (const std::size_t end : ends) {
            operands[end].push_back(static_cast<int>(extents.size()));
        }
        extents.push_back(extent);
    }
};

Graph train_at_points(std::size_t order, std::size_t dimension, std::size_t rank, std::size_t points) {
    Graph graph{.operands = std::vector<std::vector<int>>(2 * order), .extents = {points}, .result = {0}};
    for (std::size_t site = 0; site < order; ++site) {
        graph.operands[2 * site].push_back(0);
        graph.join({2 * site, 2 * site + 1}, dimension);
        if (site > 0) {
            graph.join({2 * site - 1, 2 * site + 1}, rank);
        }
    }
    return graph;
}

Graph lattice(std::size_t rows, std::size_t columns, std::size_t bond) {
    Graph graph;
    for (std::size_t site = 0; site < rows * columns; ++site) {
        if (site % columns > 0) {
            graph.join({site - 1, site}, bond);
        }
        if (site >= columns) {
            graph.join({site - columns, site}, bond);
        }
    }
    return graph;
}

/// A ring with random chords, and bonds from 2 to `largest`.
Graph random_graph(std::size_t count, std::size_t bonds, std::size_t largest, std::mt19937_64& engine) {
    Graph graph;
    for (std::size_t bond = 0; bond < bonds; ++bond) {
        const std::size_t first = bond < count ? bond : engine() % count;
        graph.join({first, (first + 1 + (bond < count ? 0 : engine() % (count - 1))) % count},
                   2 + engine() % (largest - 1));
    }
    return graph;
}

void plan(const Graph& graph) {
    static constexpr std::array<double, 64> entries{}; // only the shapes count
    std::vector<Labelled> operands;
    std::string labels;
    for (const std::vector<int>& own : graph.operands) {
        AnyTensor tensor = Strided<const double, 0>(&entries[operands.size()], {});
        for (std::ptrdiff_t stride = 1; const int label : own | std::views::reverse) {
            const auto extent = static_cast<std::ptrdiff_t>(graph.extents[label]);
            tensor.layouts.insert(tensor.layouts.begin(), {extent, std::exchange(stride, stride * extent)});
        }
        operands.push_back({tensor, own});
        labels += fmt::format("{};", fmt::join(own, ","));
    }
    double flops = 0;
    const double seconds = bench::seconds([&] { flops = explain(operands, graph.result).flops; });
    fmt::print("order {}{} {} {:.3g} {:.6g}\n", labels, fmt::join(graph.result, ","),
               fmt::join(graph.extents, ","), seconds, flops);
}

} // namespace

/// An argument seeds other random graphs.
int main(int count, char** arguments) {
    const bench::Report report("Orders of large networks");
    set_memory_limit(unlimited);
    std::mt19937_64 engine(count > 1 ? std::stoul(arguments[1]) : 1);
    for (const Graph& graph :
         {train_at_points(10, 8, 6, 5000), train_at_points(24, 5, 10, 1000), train_at_points(32, 3, 20, 300),
          lattice(4, 5, 16), lattice(6, 6, 12), lattice(5, 7, 6), lattice(3, 13, 30)}) {
        plan(graph);
    }
    for (const std::size_t operands : {20, 26, 32, 40, 48, 56}) {
        plan(random_graph(operands, std::min<std::size_t>(2 * operands, 64), 8, engine));
        plan(random_graph(operands, std::min<std::size_t>(3 * operands / 2, 64), 24, engine));
    }
}
