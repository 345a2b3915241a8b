// An operator from its terms, a site at a time. A bond holds the combinations of what the begun terms still
// lack, so no term ever has a position of its own.
#include "echelon.hpp"

#include <eintrain/formats/operator_train.hpp>

#include <map>

namespace eintrain {
namespace {

using namespace indices;

/// Numbers the local matrices of each site, and the rests of the terms from each of their factors on.
class Rests {
public:
    static constexpr std::size_t done = 0;    ///< only identities follow
    static constexpr std::size_t waiting = 1; ///< stands for all the terms that have not begun

    struct Rest {
        std::size_t site;
        std::size_t matrix;
        std::size_t next;

        auto operator<=>(const Rest&) const = default;
    };

    explicit Rests(const std::vector<std::size_t>& dimensions)
        : dimensions_(dimensions), matrices_(dimensions.size()), rests_(2, {dimensions.size()}) {
        for (std::size_t site = 0; site < dimensions.size(); ++site) {
            number_of(site, identity(site));
        }
    }

    /// The number of a whole term, less its coefficient. Factors of one site multiply in order.
    std::size_t add(const LocalTerm& term) {
        if (!std::isfinite(term.coefficient)) {
            detail::fail("a term's coefficient is {}", term.coefficient);
        }
        std::map<std::size_t, Tensor<double, 2>, std::greater<>> products;
        for (const auto& [site, matrix] : term.factors) {
            if (site >= dimensions_.size() ||
                matrix.shape() != std::array{dimensions_[site], dimensions_[site]}) {
                detail::fail("a local matrix of {} × {} does not fit mode {}", matrix.extent(0),
                             matrix.extent(1), site);
            }
            if (!std::isfinite(norm(matrix))) {
                detail::fail("a local matrix of mode {} has an entry that is not finite", site);
            }
            if (const auto [place, first] = products.try_emplace(site, matrix); !first) {
                place->second(f, e) = place->second(f, g) * matrix(g, e);
            }
        }
        std::size_t next = done;
        for (const auto& [site, matrix] : products) {
            const auto [place, fresh] =
                numbers_.try_emplace({site, number_of(site, matrix), next}, rests_.size());
            if (fresh) {
                rests_.push_back(place->first);
            }
            next = place->second;
        }
        return next;
    }

    std::size_t first_site(std::size_t rest) const { return rest == done ? 0 : rests_[rest].site; }

    /// What a rest does at a site, and what is left of it. Matrix 0 is the identity.
    Rest at_site(std::size_t rest, std::size_t site) const {
        return rests_[rest].site == site ? rests_[rest] : Rest{site, 0, rest};
    }

    /// A site's matrices, as rows.
    Tensor<double, 2> matrices(std::size_t site) const {
        Tensor<double, 2> rows({matrices_[site].size(), dimensions_[site] * dimensions_[site]});
        for (const auto& [entries, number] : matrices_[site]) {
            std::ranges::copy(entries, rows.data() + number * entries.size());
        }
        return rows;
    }

private:
    Tensor<double, 2> identity(std::size_t site) const {
        Tensor<double, 2> matrix;
        matrix(f, e) = delta(f, e, dimensions_[site]);
        return matrix;
    }

    std::size_t number_of(std::size_t site, const Tensor<double, 2>& matrix) {
        return matrices_[site]
            .try_emplace({matrix.values().begin(), matrix.values().end()}, matrices_[site].size())
            .first->second;
    }

    const std::vector<std::size_t>& dimensions_;
    std::vector<std::map<std::vector<double>, std::size_t>> matrices_;
    std::vector<Rest> rests_;
    std::map<Rest, std::size_t> numbers_;
};

/// Cores whose left parts are independent.
std::vector<Tensor<double, 4>> cores_of(const std::vector<std::size_t>& dimensions,
                                        const std::vector<LocalTerm>& terms) {
    Rests rests(dimensions);
    std::vector<std::vector<std::pair<std::size_t, double>>> beginning(dimensions.size() + 1);
    for (const LocalTerm& term : terms) {
        const std::size_t rest = rests.add(term);
        beginning[rests.first_site(rest)].emplace_back(rest, term.coefficient);
    }
    std::vector<Tensor<double, 4>> cores;
    std::map<std::size_t, std::size_t> columns{{Rests::waiting, 0}}; // of the rests that are open
    Tensor<double, 2> shares({1, 1}, 1.0);                           // (bond, column)
    double stored = 0;
    for (std::size_t site = 0; site < dimensions.size(); ++site) {
        struct Move {
            std::size_t column;
            double coefficient;
            Rests::Rest step;
        };
        std::vector<Move> moves;
        moves.reserve(columns.size() + beginning[site].size());
        for (const auto& [rest, column] : columns) {
            moves.push_back({column, 1, rests.at_site(rest, site)});
        }
        for (const auto& [rest, coefficient] : beginning[site]) {
            moves.push_back({columns.at(Rests::waiting), coefficient, rests.at_site(rest, site)});
        }
        columns = {{Rests::done, 0}, {Rests::waiting, 1}};
        for (const Move& move : moves) {
            columns.try_emplace(move.step.next, columns.size());
        }
        const auto [coordinates, local] = detail::echelon_of(rests.matrices(site));
        const std::size_t rows = shares.extent(0) * local.extent(0);
        detail::check_operator_size(stored +
                                    3 * static_cast<double>(rows) * static_cast<double>(columns.size()));
        Tensor<double, 3> moved({shares.extent(0), local.extent(0), columns.size()});
        for (const auto& [column, coefficient, step] : moves) {
            moved(u, m, at(columns[step.next])) +=
                coefficient * shares(u, at(column)) * coordinates(at(step.matrix), m);
        }
        detail::Echelon next;
        if (site + 1 < dimensions.size()) {
            next = detail::echelon_of(reshaped(std::move(moved), std::array{rows, columns.size()}));
        } else { // only what is done counts
            next.mixing(u * m, c) = moved(u, m, range(c, 0, 1));
        }
        detail::check_operator_size(stored += static_cast<double>(shares.extent(0) * local.extent(1)) *
                                              static_cast<double>(next.mixing.extent(1)));
        cores.push_back(
            Tensor<double, 4>({shares.extent(0), dimensions[site], dimensions[site], next.mixing.extent(1)}));
        cores.back()(u, f, e, v) += next.mixing(u * m, v) * local(m, f * e);
        shares = std::move(next.basis);
    }
    return cores;
}

} // namespace

OperatorTrain::OperatorTrain(const std::vector<std::size_t>& dimensions, const std::vector<LocalTerm>& terms)
    : OperatorTrain(detail::without_dependence(cores_of(dimensions, terms), Direction::left)) {}

} // namespace eintrain
