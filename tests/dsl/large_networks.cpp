// Orders for many operands, and slices where a plan passes the memory limit.
#include "loops.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// Operands with random entries, and one extent for each label.
struct AnyNetwork {
    std::vector<Labelled> operands;
    std::mt19937_64 engine{1};

    void add(const std::vector<int>& labels, const auto& extent_of) {
        std::vector<std::size_t> shape(labels.size());
        std::ranges::transform(labels, shape.begin(), extent_of);
        auto entries = xt::xarray<double>::from_shape(shape);
        fill_random(std::span(entries.data(), entries.size()), engine);
        operands.push_back({std::move(entries), labels});
    }
};

AnyNetwork lattice(int side, std::size_t bond) {
    AnyNetwork network;
    for (int site = 0; site < side * side; ++site) {
        std::vector<int> labels;
        for (const auto& [label, exists] : {std::pair(2 * site, site % side < side - 1),
                                            {2 * site - 2, site % side > 0},
                                            {2 * site + 1, site / side < side - 1},
                                            {2 * (site - side) + 1, site >= side}}) {
            labels.insert(labels.end(), exists ? 1 : 0, label);
        }
        network.add(labels, [bond](int /*label*/) { return bond; });
    }
    return network;
}

class MemoryLimit {
public:
    explicit MemoryLimit(std::size_t bytes) { set_memory_limit(bytes); }
    ~MemoryLimit() { set_memory_limit(before_); }

private:
    std::size_t before_ = memory_limit();
};

} // namespace

TEST_CASE("a train at points is contracted site by site") {
    const int order = GENERATE(24, 30);
    constexpr int points = -1;
    const auto extent_of = [](int label) -> std::size_t {
        return label == points ? 1000 : (label < 100 ? 5 : 10);
    };
    AnyNetwork network;
    for (int site = 0; site < order; ++site) {
        network.add({site, points}, extent_of);
        network.add(site == 0 ? std::vector{site, 101}
                              : (site + 1 < order ? std::vector{100 + site, site, 101 + site}
                                                  : std::vector{100 + site, site}),
                    extent_of);
    }
    // A stack update has 10 · 5 · 10 multiply-adds at each point, and 10 · 5 more.
    CHECK(explain(network.operands, {points}).flops <= (order - 1) * 2 * 550 * 1000.0);
}

TEST_CASE("a lattice gets a good order") {
    CHECK(explain(lattice(6, 12).operands, {}).flops <= 3.3e10);
}

TEST_CASE("a network past the memory limit runs in slices") {
    const AnyNetwork network = lattice(4, 6);
    const double whole = einsum(network.operands, {})();
    const std::size_t bytes = explain(network.operands, {}).temporary_bytes;
    const MemoryLimit limit(bytes / 5);
    const Explanation sliced = explain(network.operands, {});
    CHECK((sliced.slices > 1 && sliced.temporary_bytes <= bytes / 5));
    CHECK(std::abs(einsum(network.operands, {})() / whole - 1) < 1e-11);
}

TEST_CASE("slices serve sums, functions, plans and a target that is read") {
    std::mt19937_64 engine(2);
    const Matrix A = random_tensor(engine, 21, 203), B = random_tensor(engine, 203, 203),
                 start = random_tensor(engine, 21, 21);
    const auto results = [&] {
        Matrix first, second = start, third;
        first(i, l) = A(i, j) * tanh(B(j, k)) * A(l, k) - start(l, i);
        second(i, l) -= second(l, m) * A(m, j) * exp(B(j, k)) * A(i, k) + 1;
        plan(third(i, l), sum(j, pow(A(i, j) - A(l, j), 2))).run();
        return std::array{first, second, third};
    };
    const auto expected = results();
    const MemoryLimit limit(20000);
    const auto found = results();
    for (std::size_t k = 0; k < found.size(); ++k) {
        CHECK(distance(found[k], expected[k]) < 1e-9);
    }
}
