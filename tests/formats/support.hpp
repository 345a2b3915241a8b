// Full tensors by plain loops, and random trains of each format.
#pragma once

#include "../sparse_support.hpp"

#include <eintrain/formats.hpp>

namespace testing {

using Dimensions = std::vector<std::size_t>;

/// Calls `visit(flat position, position)` for each entry.
void for_each_position(const Dimensions& dimensions, const auto& visit) {
    Dimensions position(dimensions.size());
    for (std::size_t flat = 0, mode = 0; mode < dimensions.size(); ++flat) {
        visit(flat, position);
        for (mode = 0; mode < dimensions.size() && ++position.rbegin()[mode] == dimensions.rbegin()[mode];
             ++mode) {
            position.rbegin()[mode] = 0;
        }
    }
}

/// Each entry as a product of matrices.
template <class F>
eintrain::Tensor<double, 1> plain_entries(const eintrain::Train<F>& train) {
    std::vector<eintrain::Tensor<double, 3>> cores;
    std::ranges::transform(train.cores(), std::back_inserter(cores),
                           [](const auto& core) { return dense_copy(core); });
    std::vector<double> entries;
    for_each_position(train.dimensions(), [&](std::size_t /*flat*/, const Dimensions& position) {
        std::vector<double> row{1};
        for (std::size_t site = 0; site < cores.size(); ++site) {
            std::vector<double> next(cores[site].extent(2));
            for (std::size_t k = 0; k < row.size() * next.size(); ++k) {
                next[k % next.size()] +=
                    row[k / next.size()] *
                    cores[site].array()(k / next.size(), position[site], k % next.size());
            }
            row = next;
        }
        entries.push_back(row.at(0));
    });
    eintrain::Tensor<double, 1> result({entries.size()});
    std::ranges::copy(entries, result.data());
    return result;
}

inline Dimensions random_dimensions(std::mt19937_64& engine) {
    Dimensions dimensions(1 + engine() % 5);
    std::ranges::generate(dimensions, [&] { return 1 + engine() % 4; });
    return dimensions;
}

inline std::vector<eintrain::Coefficient> random_coefficients(const Dimensions& dimensions, std::size_t count,
                                                              std::mt19937_64& engine) {
    std::vector<eintrain::Coefficient> entries(count);
    for (auto& [position, value] : entries) {
        std::ranges::transform(dimensions, std::back_inserter(position),
                               [&](std::size_t dimension) { return engine() % dimension; });
        value = std::normal_distribution()(engine);
    }
    return entries;
}

/// Dense ranks may be larger than the dimensions allow. One train in eight is zero.
template <class F>
eintrain::Train<F> any_train(const Dimensions& dimensions, std::mt19937_64& engine) {
    using namespace eintrain;
    const double factor = engine() % 8 == 0 ? 0 : 1;
    if constexpr (std::is_same_v<F, Dense>) {
        Dimensions ranks(dimensions.size() - 1);
        std::ranges::generate(ranks, [&] { return 1 + engine() % 5; });
        return factor * random_train(dimensions, ranks, engine());
    } else if constexpr (std::is_same_v<F, BlockSparse>) {
        const auto highest = std::reduce(dimensions.begin(), dimensions.end()) - dimensions.size();
        return factor * random_train(BlockSparse::of_degree(dimensions, static_cast<int>(highest / 2)),
                                     1 + engine() % 3, engine());
    } else {
        const Weights omega = Weights::polynomial(dimensions, 1.5);
        return factor *
               with_weights<F>(sparse_train(random_coefficients(dimensions, engine() % 12, engine), omega),
                               omega);
    }
}

} // namespace testing
