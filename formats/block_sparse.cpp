#include "random.hpp"

#include <eintrain/formats/algebra.hpp>

#include <numeric>

namespace eintrain {

using namespace indices;

template class Train<BlockSparse>;

namespace {

/// A run of equal charges.
struct Group {
    int charge;
    std::size_t begin;
    std::size_t size;
};

std::vector<Group> groups_of(const Charges& charges) {
    std::vector<Group> groups;
    for (std::size_t position = 0; position < charges.size(); ++position) {
        if (groups.empty() || groups.back().charge != charges[position]) {
            groups.push_back({charges[position], position, 0});
        }
        ++groups.back().size;
    }
    return groups;
}

} // namespace

std::vector<std::map<int, std::size_t>> detail::count_ways(const BlockSparse& format, Direction direction) {
    const std::size_t order = format.modes.size();
    std::vector<std::map<int, std::size_t>> ways{{{format.start(direction).front(), 1}}};
    for (std::size_t step = 0; step < order; ++step) {
        std::map<int, std::size_t> next;
        for (const auto& [charge, count] : ways.back()) {
            for (const int added : format.modes[direction == Direction::right ? step : order - 1 - step]) {
                std::size_t& total = next[direction == Direction::right ? charge + added : charge - added];
                total = std::min(total + count, std::size_t{1} << 40U);
            }
        }
        ways.push_back(std::move(next));
    }
    if (direction == Direction::left) {
        std::ranges::reverse(ways);
    }
    return ways;
}

BlockSparse BlockSparse::of_degree(const std::vector<std::size_t>& dimensions, int degree) {
    BlockSparse format{.total = degree};
    for (const std::size_t dimension : dimensions) {
        Charges& charges = format.modes.emplace_back(dimension);
        std::iota(charges.begin(), charges.end(), 0);
    }
    return format;
}

void BlockSparse::check(std::size_t site, std::size_t order, const Core& core, const Bond& left,
                        const Bond& right) const {
    if (modes.size() != order) {
        detail::fail("a train of order {} needs the charges of as many modes, not of {}", order,
                     modes.size());
    }
    const std::array charges{&left, &modes[site], &right};
    for (std::size_t mode = 0; mode < 3; ++mode) {
        if (charges[mode]->size() != core.extent(mode)) {
            detail::fail(
                "the core of mode {} has the shape {} × {} × {}, but there are {}, {} and {} charges", site,
                core.extent(0), core.extent(1), core.extent(2), left.size(), modes[site].size(),
                right.size());
        }
    }
    const Pattern& pattern = core.pattern();
    for (std::size_t block = 0; block < pattern.pieces(); ++block) {
        std::array<int, 3> charge{};
        bool uniform = true;
        for (std::size_t mode = 0; mode < 3; ++mode) {
            const auto covered =
                std::span(*charges[mode]).subspan(pattern.begin(block, mode), pattern.extent(block, mode));
            charge[mode] = covered.front();
            uniform = uniform && std::ranges::count(covered, charge[mode]) == std::ssize(covered);
        }
        if (!uniform || charge[0] + charge[1] != charge[2]) {
            detail::fail("block {} in the core of mode {} contradicts the charges", block, site);
        }
    }
}

Qc<BlockSparse::Core, BlockTensor<double, 2>>
BlockSparse::orthogonalise(const Core& core, const Bond& /*behind*/, std::size_t /*site*/) {
    auto [basis, rest] = qr(core(l, e, r), (l * e) | r);
    return {std::move(basis), std::move(rest)};
}

Charges BlockSparse::bond_after(const Core& core, const Bond& behind, std::size_t site,
                                Direction direction) const {
    const Pattern& pattern = core.pattern();
    Charges ahead(core.extent(2));
    for (std::size_t block = 0; block < pattern.pieces(); ++block) {
        const int added = modes[site][pattern.begin(block, 1)];
        std::ranges::fill(std::span(ahead).subspan(pattern.begin(block, 2), pattern.extent(block, 2)),
                          behind[pattern.begin(block, 0)] + (direction == Direction::right ? added : -added));
    }
    return ahead;
}

BlockSparse::Core BlockSparse::blank(Window window, const Core::Shape& shape, const Bond& left,
                                     const Bond& right) const {
    const Charges none{0};
    const Charges& second = window.count == 2 ? modes[window.first + 1] : none;
    const std::vector<Group> right_groups = groups_of(right);
    std::vector<Block<3>> blocks;
    for (const Group& from : groups_of(left)) {
        for (std::size_t position = 0; position < shape[1]; ++position) {
            const int charge = from.charge + modes[window.first][position / second.size()] +
                               second[position % second.size()];
            for (const Group& to : right_groups) {
                if (to.charge == charge) {
                    blocks.push_back({{from.begin, position, to.begin}, {from.size, 1, to.size}});
                }
            }
        }
    }
    return {shape, blocks};
}

std::vector<Charges> full_groups(const BlockSparse& format,
                                 const std::function<std::size_t(std::size_t, int)>& limit) {
    const auto from_left = detail::count_ways(format, Direction::right);
    const auto from_right = detail::count_ways(format, Direction::left);
    if (!from_left.back().contains(format.total)) {
        detail::fail("no entry has the total charge {}", format.total);
    }
    std::vector<Charges> bonds(from_left.size());
    for (std::size_t bond = 0; bond < bonds.size(); ++bond) {
        for (const auto& [charge, count] : from_left[bond]) {
            const auto other = from_right[bond].find(charge);
            const std::size_t size =
                other == from_right[bond].end() ? 0 : std::min({count, other->second, limit(bond, charge)});
            if (size > std::size_t{1} << 16U) {
                detail::fail("a group at bond {} would have {} positions; limit the group size", bond, size);
            }
            bonds[bond].insert(bonds[bond].end(), size, charge);
        }
    }
    return bonds;
}

BlockTrain random_train(const BlockSparse& format, std::vector<Charges> bonds, std::uint64_t seed) {
    if (bonds.size() != format.modes.size() + 1) {
        detail::fail("a train of order {} has one bond more, not {}", format.modes.size(), bonds.size());
    }
    std::mt19937_64 engine(seed);
    std::vector<BlockSparse::Core> cores;
    for (std::size_t site = 0; site < format.modes.size(); ++site) {
        auto& core = cores.emplace_back(
            format.blank({site}, {bonds[site].size(), format.modes[site].size(), bonds[site + 1].size()},
                         bonds[site], bonds[site + 1]));
        detail::fill_normal(core.values(),
                            std::sqrt(static_cast<double>(core.extent(0)) / static_cast<double>(core.size())),
                            engine);
    }
    return BlockTrain(std::move(cores), format, std::move(bonds));
}

BlockTrain random_train(const BlockSparse& format, std::size_t max_group, std::uint64_t seed) {
    if (max_group == 0) {
        detail::fail("the largest group must have a size of 1 or more");
    }
    return random_train(
        format, full_groups(format, [max_group](std::size_t /*bond*/, int /*charge*/) { return max_group; }),
        seed);
}

BlockTrain project(const TensorTrain& train, const BlockSparse& format) {
    std::vector<std::size_t> dimensions;
    std::ranges::transform(format.modes, std::back_inserter(dimensions), &Charges::size);
    detail::check_dimensions(train.dimensions(), dimensions);
    // Each bond counts the charge so far, and has a copy of its positions for each count.
    const std::vector<Charges> counts =
        full_groups(format, [](std::size_t /*bond*/, int /*charge*/) { return 1; });
    TensorTrain source = train;
    source.move_centre(0);
    std::vector<Charges> bonds(counts.size());
    for (std::size_t bond = 0; bond < counts.size(); ++bond) {
        for (const int charge : counts[bond]) {
            bonds[bond].insert(bonds[bond].end(), source.rank(bond), charge);
        }
    }
    std::vector<BlockSparse::Core> cores;
    for (std::size_t site = 0; site < train.order(); ++site) {
        auto& core = cores.emplace_back(
            format.blank({site}, {bonds[site].size(), dimensions[site], bonds[site + 1].size()}, bonds[site],
                         bonds[site + 1]));
        for (std::size_t block = 0; block < core.pattern().pieces(); ++block) {
            const Strided<double, 2> stored(core.data() + core.pattern().start(block),
                                            {source.rank(site), source.rank(site + 1)});
            stored(l, r) = source.core(site)(l, at(core.pattern().begin(block, 1)), r);
        }
    }
    return round(BlockTrain(std::move(cores), format, std::move(bonds)), {.tolerance = 1e-14});
}

BlockTrain to_block_sparse(const TensorTrain& train, const BlockSparse& format) {
    BlockTrain projected = project(train, format);
    if (const double lost = norm(train - to_dense(projected)), whole = norm(train); lost > 1e-9 * whole) {
        detail::fail("{:.3g} of the tensor's norm has another charge than {}", lost / whole, format.total);
    }
    return projected;
}

Charges detail::join_groups(const Charges& first, const Charges& second, Placements& placements) {
    Charges joined = first;
    joined.insert(joined.end(), second.begin(), second.end());
    std::ranges::sort(joined);
    std::map<int, std::size_t> next;
    for (const Group& group : groups_of(joined)) {
        next[group.charge] = group.begin;
    }
    for (const int part : {0, 1}) {
        placements[part].clear();
        for (const Group& group : groups_of(part == 0 ? first : second)) {
            placements[part].push_back({group.begin, next[group.charge], group.size});
            next[group.charge] += group.size;
        }
    }
    return joined;
}

} // namespace eintrain
