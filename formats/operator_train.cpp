#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/operator_train.hpp>

#include <map>

namespace eintrain {

using namespace indices;

namespace {

Tensor<double, 2> identity(std::size_t dimension) {
    Tensor<double, 2> matrix;
    matrix(f, e) = delta(f, e, dimension);
    return matrix;
}

/// One matrix for each site from a term's first to its last. Factors of one site multiply in order.
std::map<std::size_t, Tensor<double, 2>> matrices_of(const LocalTerm& term,
                                                     const std::vector<std::size_t>& dimensions) {
    std::map<std::size_t, Tensor<double, 2>> matrices;
    for (const auto& [site, matrix] : term.factors) {
        if (site >= dimensions.size() || matrix.shape() != std::array{dimensions[site], dimensions[site]}) {
            detail::fail("a local matrix of {} × {} does not fit mode {}", matrix.extent(0), matrix.extent(1),
                         site);
        }
        auto& product = matrices.try_emplace(site, identity(dimensions[site])).first->second;
        product(f, e) = product(f, g) * matrix(g, e);
    }
    const std::size_t last = matrices.empty() ? 0 : matrices.rbegin()->first;
    for (std::size_t site = matrices.empty() ? 0 : matrices.begin()->first; site <= last; ++site) {
        matrices.try_emplace(site, identity(dimensions[site]));
    }
    return matrices;
}

/// The cores are an automaton. A bond's state says that no term has begun, that one has ended, or which
/// factors have been applied so far.
std::vector<Tensor<double, 4>> automaton_of(const std::vector<std::size_t>& dimensions,
                                            const std::vector<LocalTerm>& terms) {
    constexpr std::size_t waiting = 0;
    constexpr std::size_t done = 1;
    struct Move {
        std::size_t from;
        std::size_t to;
        Tensor<double, 2> matrix;
    };
    const std::size_t order = dimensions.size();
    std::vector<std::vector<Move>> moves;
    moves.reserve(order);
    std::vector<std::size_t> states(order + 1, 2);
    for (const std::size_t dimension : dimensions) {
        moves.push_back({{waiting, waiting, identity(dimension)}, {done, done, identity(dimension)}});
    }
    for (const LocalTerm& term : order > 0 ? terms : std::vector<LocalTerm>{}) {
        auto matrices = matrices_of(term, dimensions);
        std::size_t state = waiting;
        for (auto& [site, matrix] : matrices) {
            if (site == matrices.rbegin()->first) {
                matrix(f, e) = term.coefficient * matrix(f, e);
                moves[site].push_back({state, done, matrix});
                break;
            }
            const auto known =
                std::ranges::find_if(moves[site], [state, values = matrix.values()](const Move& move) {
                    return move.from == state && move.to > done &&
                           std::ranges::equal(move.matrix.values(), values);
                });
            state = known != moves[site].end()
                        ? known->to
                        : moves[site].emplace_back(Move{state, states[site + 1]++, matrix}).to;
        }
    }
    std::vector<Tensor<double, 4>> cores;
    for (std::size_t site = 0; site < order; ++site) {
        Tensor<double, 4> core({states[site], dimensions[site], dimensions[site], states[site + 1]});
        for (const Move& move : moves[site]) {
            core(at(move.from), f, e, at(move.to)) += move.matrix(f, e);
        }
        const auto from = range(u, waiting, site == 0 ? waiting + 1 : states[site]);
        const auto to = range(v, site + 1 == order ? done : waiting, states[site + 1]);
        cores.emplace_back()(u, f, e, v) = core(from, f, e, to);
    }
    return cores;
}

} // namespace

OperatorTrain::OperatorTrain(std::vector<Tensor<double, 4>> cores) : cores_(std::move(cores)) {
    if (cores_.empty()) {
        detail::fail("an operator train needs a core");
    }
    for (std::size_t site = 0; site < order(); ++site) {
        if (cores_[site].extent(0) != (site == 0 ? 1 : cores_[site - 1].extent(3)) ||
            (site + 1 == order() && cores_[site].extent(3) != 1)) {
            detail::fail("the bonds of the operator's core of mode {} do not fit its neighbours", site);
        }
    }
}

OperatorTrain::OperatorTrain(const std::vector<std::size_t>& dimensions, const std::vector<LocalTerm>& terms)
    : OperatorTrain(automaton_of(dimensions, terms)) {}

std::vector<std::size_t> OperatorTrain::dimensions() const {
    std::vector<std::size_t> sizes(order());
    std::ranges::transform(cores_, sizes.begin(), [](const auto& core) { return core.extent(2); });
    return sizes;
}

OperatorTrain degree_operator(const BlockSparse& format) {
    std::vector<std::size_t> dimensions;
    std::vector<LocalTerm> terms;
    for (const Charges& charges : format.modes) {
        Tensor<double, 1> diagonal({charges.size()});
        std::ranges::copy(charges, diagonal.data());
        Tensor<double, 2> matrix;
        matrix(f, e) = diag(diagonal)(f, e);
        terms.push_back({1, {{dimensions.size(), std::move(matrix)}}});
        dimensions.push_back(charges.size());
    }
    return {dimensions, terms};
}

BlockTrain detail::apply_in_blocks(const OperatorTrain& map, const BlockTrain& train) {
    const TensorTrain image = map * to_dense(train);
    BlockTrain projected = project(image, train.format());
    // The image may cancel to rounding errors, so what is lost is also measured against an image in which
    // nothing cancels.
    std::vector<Tensor<double, 3>> sizes(map.order());
    for (std::size_t site = 0; site < map.order(); ++site) {
        sizes[site](u, f, v) = sum(e, abs(map.core(site)(u, f, e, v))) / std::sqrt(train.dimension(site));
    }
    const double typical = 1e-4 * norm(TensorTrain(std::move(sizes))) * norm(train);
    if (norm(image - to_dense(projected)) > 1e-9 * std::max(norm(image), typical)) {
        fail("the operator does not keep the total charge; apply it to to_dense(train)");
    }
    return projected;
}

} // namespace eintrain
