#include <eintrain/dsl/random.hpp>
#include <eintrain/solvers/sweep/gauges/expand.hpp>

#include <map>

namespace eintrain {
namespace {

using namespace indices;

/// The pairs (l, e) of a facing core that lead to one charge, and the basis that they get.
struct Sector {
    int charge = 0;
    std::size_t capacity = 0; ///< how many independent vectors both sides of the bond can have
    std::vector<std::array<std::size_t, 2>> rows;
    Tensor<double, 2> kept;  ///< (row, k)
    Tensor<double, 2> added; ///< the same

    Selection<3> selection(const Tensor<double, 3>& core) const {
        return {{core.extent(0), core.extent(1)}, rows};
    }
};

template <class F>
std::vector<Sector> sectors_of(const Train<F>& train, Direction direction, detail::ChargeCounts& counts) {
    constexpr std::size_t any_rank = 1U << 16U;
    const std::size_t site = train.centre().value();
    const bool right = direction == Direction::right;
    const std::size_t behind = right ? site : site + 1;
    std::map<int, Sector> by_charge;
    for (std::size_t position = 0; position < train.rank(behind); ++position) {
        for (std::size_t function = 0; function < train.dimension(site); ++function) {
            int charge = 0;
            if constexpr (std::is_same_v<F, BlockSparse>) {
                charge =
                    train.bond(behind)[position] + (right ? 1 : -1) * train.format().modes[site][function];
            }
            by_charge[charge].rows.push_back({position, function});
        }
    }
    // The sites ahead bound the rank. For each charge, this counts the ways in which they complete it.
    std::map<int, std::size_t> ways{{0, 1}};
    if constexpr (std::is_same_v<F, BlockSparse>) {
        ways = counts.ahead_of(train.format(), right ? site + 1 : site, direction);
    } else {
        for (std::size_t other = right ? site + 1 : 0; other < (right ? train.order() : site); ++other) {
            ways[0] = std::min(ways[0] * train.dimension(other), any_rank);
        }
    }
    std::vector<Sector> sectors;
    for (auto& [charge, sector] : by_charge) {
        if (ways[charge] > 0) {
            sectors.push_back({charge, std::min(ways[charge], sector.rows.size()), std::move(sector.rows)});
        }
    }
    return sectors;
}

/// Gives the sectors the left singular vectors of their matrices that a truncation of them all keeps, each up
/// to its `room`. Returns their number.
std::size_t keep_leading(std::vector<Sector>& sectors, Tensor<double, 2> Sector::*basis,
                         const Truncation& truncation, const auto& matrix_of, const auto& room) {
    std::vector<std::vector<double>> sizes;
    for (Sector& sector : sectors) {
        auto [left, values, right] = svd(matrix_of(sector)(i, j), i | j);
        sizes.emplace_back(values.data(), values.data() + std::min(values.size(), room(sector)));
        sector.*basis = std::move(left);
    }
    std::size_t total = 0;
    const std::vector<std::size_t> ranks = detail::kept_ranks(sizes, truncation);
    for (std::size_t number = 0; number < sectors.size(); ++number) {
        Tensor<double, 2>& vectors = sectors[number].*basis;
        vectors(i, k) = vectors(i, range(k, 0, ranks[number]));
        total += ranks[number];
    }
    return total;
}

/// A facing core in the format's storage, between these bonds.
template <class F>
typename F::Core stored_core(const F& format, std::size_t site, Direction direction, Tensor<double, 3> core,
                             const typename F::Bond& behind, const typename F::Bond& ahead) {
    if constexpr (std::is_same_v<F, Dense>) {
        return core;
    } else {
        core = facing(std::move(core), direction);
        const bool right = direction == Direction::right;
        auto blocks = format.blank({site}, core.shape(), right ? behind : ahead, right ? ahead : behind);
        projected(blocks)(l, e, r) = core(l, e, r);
        return facing(std::move(blocks), direction);
    }
}

} // namespace

const std::map<int, std::size_t>& detail::ChargeCounts::ahead_of(const BlockSparse& format, std::size_t bond,
                                                                 Direction direction) {
    if (format != format_) {
        from_left_ = count_ways(format, Direction::right);
        from_right_ = count_ways(format, Direction::left);
        format_ = format;
    }
    return (direction == Direction::right ? from_right_ : from_left_).at(bond);
}

template <class F>
    requires F::takes_any_basis
void Expand::operator()(Train<F>& train, Window window, typename F::Unknowns tensor,
                        const OperatorProblem& problem) {
    if (train.order() == 1) {
        return train.set_centre(std::move(tensor));
    }
    const Direction direction = window.direction;
    const bool right = direction == Direction::right;
    const std::size_t site = train.centre().value();
    const std::size_t ahead = train.next_site(direction);
    Tensor<double, 3> state; // (behind, function, all that lies ahead)
    const Tensor<double, 1> ones({train.dimension(window.first)}, 1.0);
    if (window.count == 1) {
        right ? state(l, e, r) = tensor(l, e, r) : state(r, e, l) = tensor(l, e, r);
    } else {
        Tensor<double, 3> dense;
        dense(l, e, r) = tensor(l, e, r);
        right ? state(l, e, f * r) = dense(l, e * f, r) * ones(e)
              : state(r, f, e * l) = dense(l, e * f, r) * ones(e);
    }
    const auto rows_of = [](const Sector& sector, const Tensor<double, 3>& core) {
        Tensor<double, 2> rows;
        rows(i, r) = sector.selection(core)(l, e, i) * core(l, e, r);
        return rows;
    };
    std::vector<Sector> sectors = sectors_of(train, direction, counts);
    std::size_t rank = keep_leading(
        sectors, &Sector::kept, truncation, [&](const Sector& sector) { return rows_of(sector, state); },
        [](const Sector& sector) { return sector.capacity; });

    if (const std::size_t wanted =
            std::min(std::max(rank + extra + rank / 4, least_rank), truncation.max_rank);
        wanted > rank) {
        // Random combinations find the leading directions, without the cost of all.
        const std::size_t count = wanted - rank;
        Tensor<double, 3> probes;
        probes(l, e, k) = state(l, e, r) * random_tensor({state.extent(2), count}, engine())(r, k);
        probes = problem.images(probes, site, direction);
        constexpr double noise = 1e-12; // above rounding, and below any direction that counts
        probes(l, e, k) = probes(l, e, r) * random_tensor({probes.extent(2), count}, engine())(r, k) +
                          noise * random_tensor({state.extent(0), state.extent(1), count}, engine())(l, e, k);
        const auto beyond_basis = [&](const Sector& sector) {
            Tensor<double, 2> rest = rows_of(sector, probes);
            for (int pass = 0; pass < 2; ++pass) {
                rest(i, r) -= sector.kept(i, k) * sector.kept(j, k) * rest(j, r);
            }
            return rest;
        };
        rank += keep_leading(sectors, &Sector::added, {.max_rank = count}, beyond_basis,
                             [](const Sector& sector) { return sector.capacity - sector.kept.extent(1); });
    }

    Tensor<double, 3> here({state.extent(0), state.extent(1), rank});
    Tensor<double, 2> carry({rank, state.extent(2)});
    typename F::Bond bond;
    for (std::size_t first = 0; const Sector& sector : sectors) {
        const Selection<3> selection = sector.selection(state);
        for (const Tensor<double, 2>* vectors : {&sector.kept, &sector.added}) {
            if (const auto part = range(k, first, first + vectors->extent(1)); vectors->size() > 0) {
                here(l, e, part) = selection(l, e, i) * (*vectors)(i, k);
                if (vectors == &sector.kept) {
                    carry(part, r) = sector.kept(i, k) * rows_of(sector, state)(i, r);
                }
                first += vectors->extent(1);
            }
        }
        if constexpr (std::is_same_v<F, BlockSparse>) {
            bond.resize(first, sector.charge);
        }
    }
    const std::size_t far = right ? ahead + 1 : ahead;
    Tensor<double, 3> next({rank, train.dimension(ahead), train.rank(far)});
    if (window.count == 1) {
        next(k, f, s) += carry(k, r) * facing(train.core(ahead), direction)(r, f, s);
    } else {
        next(k, f, s) += carry(k, f * s);
    }
    train.advance(direction,
                  stored_core(train.format(), site, direction, std::move(here),
                              train.bond(right ? site : site + 1), bond),
                  stored_core(train.format(), ahead, direction, std::move(next), bond, train.bond(far)));
}

template void Expand::operator()(TensorTrain&, Window, Dense::Unknowns, const OperatorProblem&);
template void Expand::operator()(BlockTrain&, Window, BlockSparse::Unknowns, const OperatorProblem&);

} // namespace eintrain
