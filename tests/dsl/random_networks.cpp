// Random networks, shapes and strides against plain loops, on every instruction set of this machine.
#include "support.hpp"

#include <fmt/ranges.h>

#include <deque>
#include <numeric>

using namespace eintrain;
using Wide = std::complex<double>;

namespace {

/// An operand with shuffled, padded, stepped or reversed modes.
struct RandomOperand {
    std::vector<int> labels;
    std::vector<detail::Layout> layouts;
    std::ptrdiff_t first = 0;
    std::vector<Wide> values;
    std::vector<char> bytes;
    detail::ScalarKind kind;

    template <class T>
    void fill(std::size_t count, std::mt19937_64& engine) {
        kind = detail::kind_of<T>;
        bytes.resize(count * sizeof(T));
        const std::span<T> entries(reinterpret_cast<T*>(bytes.data()), count);
        testing::fill_random(entries, engine);
        values.assign(entries.begin(), entries.end());
    }

    AnyTensor tensor() const {
        AnyTensor any{Tensor<double, 0>{}};
        any.data = bytes.data() + first * kind.bytes();
        any.scalar = kind;
        any.layouts = layouts;
        return any;
    }
};

enum class Types { full, single, mixed };

struct RandomNetwork {
    std::mt19937_64 engine;
    std::vector<std::ptrdiff_t> extents;
    std::deque<RandomOperand> storage;
    std::vector<std::pair<const RandomOperand*, std::vector<int>>> operands;
    std::vector<int> result;

    int below(std::size_t limit) { return static_cast<int>(engine() % limit); }

    void add(std::vector<int> labels, Types types) {
        RandomOperand& operand = storage.emplace_back();
        std::vector<int> order(labels.size());
        std::iota(order.rbegin(), order.rend(), 0);
        const bool plain = below(3) > 0;
        if (!plain) {
            std::ranges::shuffle(order, engine);
        }
        operand.layouts.resize(labels.size());
        std::ptrdiff_t size = !plain && below(4) == 0 ? 2 : 1;
        for (const int mode : order) {
            const std::ptrdiff_t extent = extents[labels[mode]];
            const bool reversed = !plain && extent > 0 && below(6) == 0;
            operand.layouts[mode] = {extent, reversed ? -size : size};
            operand.first += reversed ? (extent - 1) * size : 0;
            size *= std::max<std::ptrdiff_t>(extent, 1) + (plain ? 0 : below(2));
        }
        switch (types == Types::mixed ? below(4) : static_cast<int>(types)) {
        case 0:
            operand.fill<double>(size, engine);
            break;
        case 1:
            operand.fill<float>(size, engine);
            break;
        case 2:
            operand.fill<Wide>(size, engine);
            break;
        default:
            operand.fill<std::complex<float>>(size, engine);
        }
        operands.emplace_back(&operand, std::move(labels));
    }

    /// Keeps each label that occurs with probability 1/2, or with the one given for label 0.
    void choose_result(bool keep_first) {
        for (int label = 0; label < static_cast<int>(extents.size()); ++label) {
            const bool used = std::ranges::any_of(
                operands, [&](const auto& operand) { return std::ranges::count(operand.second, label) > 0; });
            if (used && (label == 0 ? keep_first : below(2) == 0)) {
                result.push_back(label);
            }
        }
        std::ranges::shuffle(result, engine);
    }

    /// Every position of every label, one product at a time.
    std::vector<Wide> plain_loops() const {
        std::ptrdiff_t size = 1;
        for (const int label : result) {
            size *= extents[label];
        }
        std::vector<std::ptrdiff_t> limits(extents.size(), 1);
        for (const auto& operand : operands) {
            std::ranges::for_each(operand.second, [&](int label) { limits[label] = extents[label]; });
        }
        std::vector<Wide> sums(size);
        std::vector<std::ptrdiff_t> at(extents.size());
        for (bool more = std::ranges::count(limits, 0) == 0; more;) {
            Wide product = 1;
            for (const auto& [operand, labels] : operands) {
                std::ptrdiff_t offset = operand->first;
                for (std::size_t mode = 0; mode < labels.size(); ++mode) {
                    offset += at[labels[mode]] * operand->layouts[mode].stride;
                }
                product *= operand->values[offset];
            }
            std::ptrdiff_t place = 0;
            std::ranges::for_each(result, [&](int label) { place = place * extents[label] + at[label]; });
            sums[place] += product;
            std::size_t label = 0;
            for (; label < at.size() && ++at[label] == limits[label]; ++label) {
                at[label] = 0;
            }
            more = label < at.size();
        }
        return sums;
    }

    void check(Types types) const {
        std::vector<Labelled> list;
        list.reserve(operands.size());
        for (const auto& [operand, labels] : operands) {
            list.push_back({operand->tensor(), labels});
        }
        const std::vector<Wide> expected = plain_loops();
        double scale = 1;
        std::ranges::for_each(expected, [&](Wide value) { scale = std::max(scale, std::abs(value)); });
        const auto error_of = [&](const auto& computed) {
            REQUIRE(computed.size() == expected.size());
            double error = 0;
            for (std::size_t k = 0; k < expected.size(); ++k) {
                error += std::norm(Wide(computed.data()[k]) - expected[k]);
            }
            return std::sqrt(error / static_cast<double>(expected.size() + 1)) / scale;
        };
        const InstructionSet widest = instruction_set();
        for (int set = 0; set <= static_cast<int>(widest); ++set) {
            set_instruction_set(static_cast<InstructionSet>(set));
            const double error = types == Types::full     ? error_of(einsum<double>(list, result))
                                 : types == Types::single ? error_of(einsum<float>(list, result))
                                                          : error_of(einsum<Wide>(list, result));
            if (!(error < (types == Types::full ? 1e-12 : 2e-4))) {
                FAIL_CHECK("error " << error << " on set " << set << " in " << explain(list, result).text());
            }
        }
    }
};

/// Extents up to `longest`, some of them 1, whose product stays within `work`.
void choose_extents(RandomNetwork& network, int count, int longest, double work) {
    for (int label = 0; label < count; ++label) {
        const int extent =
            network.below(9) == 0
                ? 1
                : 1 + network.below(static_cast<std::size_t>(std::clamp(work, 1.0, 1.0 * longest)));
        network.extents.push_back(extent);
        work /= extent;
    }
}

Types types_for(std::uint64_t seed) {
    return seed % 4 < 2 ? Types::full : static_cast<Types>(seed % 4 - 1);
}

} // namespace

TEST_CASE("random networks match plain loops, with traces, empty modes and up to ten operands") {
    for (std::uint64_t seed = 0; seed < 1500; ++seed) {
        RandomNetwork network{std::mt19937_64(seed)};
        choose_extents(network, 1 + network.below(7), seed % 3 == 0 ? 40 : 7, 8000);
        network.extents.back() = seed % 50 == 0 ? 0 : network.extents.back();
        for (int count = 1 + network.below(seed % 10 == 0 ? 10 : 5); count > 0; --count) {
            std::vector<int> labels(network.below(4));
            std::ranges::generate(labels, [&] { return network.below(network.extents.size()); });
            network.add(labels, types_for(seed));
        }
        network.choose_result(seed % 2 == 0);
        CAPTURE(seed);
        network.check(types_for(seed));
    }
}

TEST_CASE("random pairs with scattered indices match plain loops", "[loops]") {
    for (std::uint64_t seed = 0; seed < 400; ++seed) {
        RandomNetwork network{std::mt19937_64(seed)};
        const int count = 3 + network.below(4);
        choose_extents(network, count, count == 3 ? (seed % 2 == 0 ? 90 : 700) : 18,
                       seed % 40 == 0 ? 6e6 : 1e5);
        std::ranges::shuffle(network.extents, network.engine);
        std::array<std::vector<int>, 3> sides;
        for (int label = 0; label < count; ++label) {
            const int without = label < 3 ? label : network.below(4);
            for (int side = 0; side < 3; ++side) {
                if (side != without) {
                    sides[side].insert(sides[side].begin() + network.below(sides[side].size() + 1), label);
                }
            }
        }
        network.add(sides[0], types_for(seed / 3));
        network.add(sides[1], types_for(seed / 3));
        network.result = sides[2];
        CAPTURE(seed);
        network.check(types_for(seed / 3));
    }
}

TEST_CASE("a matrix times its own transpose matches plain loops", "[loops]") {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        RandomNetwork network{std::mt19937_64(seed)};
        const std::ptrdiff_t rows = seed == 0 ? 410 : 24 + network.below(seed == 1 ? 200 : 30);
        network.extents = {seed == 0 ? 20 : 100 + network.below(seed == 2 ? 9000 : 300), rows, rows};
        const bool transposed = seed % 4 == 3;
        network.add(transposed ? std::vector{0, 1} : std::vector{1, 0}, types_for(seed / 4));
        network.operands.emplace_back(&network.storage.back(),
                                      transposed ? std::vector{0, 2} : std::vector{2, 0});
        network.result = seed % 2 == 0 ? std::vector{1, 2} : std::vector{2, 1};
        CAPTURE(seed);
        network.check(types_for(seed / 4));
    }
}

TEST_CASE("random formulas over samples match plain loops", "[loops]") {
    for (std::uint64_t seed = 0; seed < 600; ++seed) {
        RandomNetwork network{std::mt19937_64(seed)};
        const int sides = 2 + network.below(3);
        const bool gram = seed % 3 == 0;
        network.extents.push_back(16 + network.below(seed % 7 == 0 ? 3000 : 300));
        choose_extents(network, sides, gram ? 5 : 14, gram ? 24 : 200);
        const Types types = types_for(seed / 3);
        std::vector<int> core;
        for (int side = 1; side <= sides; ++side) {
            const bool samples_first = network.below(5) == 0;
            const auto labels = [&](int label) {
                return samples_first ? std::vector{0, label} : std::vector{label, 0};
            };
            if (gram || side == 1 || network.below(4) > 0) {
                network.add(labels(side), types);
            }
            if (gram && network.below(5) > 0) {
                network.result.insert(network.result.end(), {side, static_cast<int>(network.extents.size())});
                network.operands.emplace_back(&network.storage.back(), labels(network.result.back()));
                network.extents.push_back(network.extents[side]);
            }
            core.push_back(side);
        }
        if (network.below(3) == 0) {
            network.add({0}, types);
        }
        if (!gram && network.below(3) > 0) {
            std::ranges::shuffle(core, network.engine);
            network.add(core, types);
        }
        if (!gram) {
            network.choose_result(network.below(2) == 0);
        }
        std::ranges::shuffle(network.result, network.engine);
        std::ranges::shuffle(network.operands, network.engine);
        CAPTURE(seed);
        network.check(types);
    }
}
