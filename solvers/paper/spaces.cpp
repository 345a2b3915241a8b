#include <eintrain/solvers/paper/spaces.hpp>
#include <eintrain/solvers/sweep/problems/loss.hpp>

namespace eintrain::detail {

void check_unknowns(std::size_t count) {
    if (count > max_unknowns) {
        fail("this rank and degree give a core {} unknowns, and the limit is {}; lower one of them", count,
             max_unknowns);
    }
}

void check_rank(std::size_t rank, std::string_view option) {
    constexpr std::size_t max_rank = 512;
    if (rank < 1 || rank > max_rank) {
        fail("{} must be from 1 to {}, not {}", option, max_rank, rank);
    }
}

std::vector<std::size_t> checked_ranks(const std::vector<std::size_t>& dimensions, std::size_t rank) {
    check_rank(rank, "the rank");
    std::vector<std::size_t> ranks = full_ranks(dimensions, rank);
    for (std::size_t site = 0; site < dimensions.size(); ++site) {
        check_unknowns((site > 0 ? ranks[site - 1] : 1) * dimensions[site] *
                       (site < ranks.size() ? ranks[site] : 1));
    }
    return ranks;
}

PolynomialSpace checked_space(const Data& data, const BlockSpace& space) {
    constexpr std::size_t max_degree = 40;
    check_rank(space.max_group, "the largest group");
    const std::size_t size = data.dictionaries.empty() ? 1 : data.dictionaries.front().size();
    const std::size_t degree = space.degree.value_or(size - 1);
    if (degree > max_degree) {
        fail("the block methods take degrees up to {}, not {}", max_degree, degree);
    }
    for (std::size_t mode = 0; mode < data.dictionaries.size(); ++mode) {
        if (data.dictionaries[mode].size() != degree + 1) {
            fail("degree {} needs {} functions in each mode, but mode {} has {}", degree, degree + 1, mode,
                 data.dictionaries[mode].size());
        }
    }
    // About half the pairs of two bonds' positions are stored. The augmented space has the largest bonds.
    const auto bonds =
        full_groups(BlockSparse::of_degree(std::vector(data.dictionaries.size() + 1, degree + 1),
                                           static_cast<int>(degree)),
                    [&](std::size_t /*bond*/, int /*charge*/) { return space.max_group; });
    for (std::size_t site = 0; site + 1 < bonds.size() && !space.locality; ++site) {
        check_unknowns(bonds[site].size() * bonds[site + 1].size() / 2);
    }
    return {data.dictionaries.size(), degree, space.max_group, space.locality, space.seed * 1024};
}

Samples with_shadow_mode(const Samples& samples) {
    Features features = samples.features();
    features.emplace_back(features.back().shape(), 1.0);
    return {std::move(features), samples.values(), samples.weights()};
}

BlockTrain small_start(BlockTrain train, const Samples& samples) {
    train.scale(1e-3 * weighted_length(samples.values(), samples.weights()) / norm(train));
    return train;
}

DirectSum small_start(const PolynomialSpace& space, std::size_t degree, const Samples& samples) {
    DirectSum sum;
    const std::vector<BlockTrain> parts = direct_sum_trains(space);
    std::ranges::transform(std::span(parts).first(degree + 1), std::back_inserter(sum.parts),
                           [&](const BlockTrain& part) { return small_start(part, samples); });
    return sum;
}

} // namespace eintrain::detail
