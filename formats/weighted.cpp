#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/weighted.hpp>

namespace eintrain {

using namespace indices;

template class Train<SparseQc>;
template class Train<OmegaOrthogonal>;

namespace {

/// ‖C‖_β, over the stored entries of the centre.
template <class F>
double centre_norm(Train<F>& train, double p) {
    const std::size_t site = train.centre().value_or(0);
    train.move_centre(site);
    std::vector<double> beta;
    for (const auto& [position, value] : train.core(site).entries()) {
        beta.push_back(train.bond(site).data()[position[0]] * train.format().omega[site].data()[position[1]] *
                       train.bond(site + 1).data()[position[2]]);
    }
    return weighted_norm(train.core(site).values(), beta, p);
}

/// A core of zeros keeps its first row. A bond of size 0 would leave a sweep no unknown to go on with.
Qc<WeightedFormat::Core, CooTensor<double, 2>> zero_factors(const WeightedFormat::Core& core) {
    return {WeightedFormat::Core({core.extent(0), core.extent(1), 1}, {{{0, 0, 0}, 1.0}}),
            CooTensor<double, 2>({1, core.extent(2)})};
}

bool is_zero_with_rows(const WeightedFormat::Core& core) {
    return core.extent(0) * core.extent(1) > 0 &&
           std::ranges::count(core.values(), 0.0) == std::ssize(core.values());
}

} // namespace

void WeightedFormat::check(std::size_t site, std::size_t order, const Core& core, const Bond& /*left*/,
                           const Bond& /*right*/) const {
    if (omega.order() != order) {
        detail::fail("a train of order {} needs the weights of as many modes, not of {}", order,
                     omega.order());
    }
    if (omega[site].size() != core.extent(1)) {
        detail::fail("mode {} has dimension {}, but {} weights", site, core.extent(1), omega[site].size());
    }
}

WeightedFormat::Bond WeightedFormat::bond_after(const Core& core, const Bond& behind, std::size_t site,
                                                Direction /*direction*/) const {
    // β² is the diagonal of Qᵀ diag(ω²) Q. For a selection, that is β = Qᵀω.
    Core weighted;
    weighted(l, e, k) = behind(l) * omega[site](e) * core(l, e, k);
    Bond beta;
    beta(k) = sqrt(weighted(l, e, k) * weighted(l, e, k));
    return beta;
}

Qc<SparseQc::Core, CooTensor<double, 2>> SparseQc::orthogonalise(const Core& core, const Bond& /*behind*/,
                                                                 std::size_t /*site*/) {
    if (is_zero_with_rows(core)) {
        return zero_factors(core);
    }
    auto [selection, rest] = sparse_qc(core(l, e, r), (l * e) | r);
    Qc<Core, CooTensor<double, 2>> factors{{}, std::move(rest)};
    factors.q(l, e, k) = selection(l, e, k);
    return factors;
}

Qc<OmegaOrthogonal::Core, CooTensor<double, 2>>
OmegaOrthogonal::orthogonalise(const Core& core, const Bond& behind, std::size_t site) const {
    if (is_zero_with_rows(core)) {
        return zero_factors(core);
    }
    auto [basis, rest, beta] = weighted_qc(core(l, e, r), (l * e) | r, behind(l) * omega[site](e));
    return {std::move(basis), std::move(rest)};
}

SparseTrain sparse_train(const std::vector<Coefficient>& entries, const Weights& omega) {
    const std::size_t order = omega.order();
    for (const Coefficient& entry : entries) {
        omega(entry.position); // throws if it is no position
    }
    std::vector<SparseQc::Core> cores;
    for (std::size_t site = 0; site < order; ++site) {
        const bool first = site == 0;
        const bool last = site + 1 == order;
        std::vector<Entry<double, 3>> ones;
        ones.reserve(entries.size());
        for (std::size_t term = 0; term < entries.size(); ++term) {
            ones.push_back({{first ? 0 : term, entries[term].position[site], last ? 0 : term},
                            last ? entries[term].value : 1});
        }
        cores.push_back(SparseQc::Core(
            {first ? 1 : entries.size(), omega[site].size(), last ? 1 : entries.size()}, ones));
    }
    SparseTrain train(std::move(cores), {{omega}});
    train.move_centre(0);
    return train;
}

std::vector<Coefficient> coefficients(SparseTrain train) {
    // Each entry of the centre is one of the tensor, and the selections say where.
    train.move_centre(0);
    std::vector<Coefficient> entries;
    std::vector<std::size_t> bonds;
    for (const auto& [position, value] : train.core(0).entries()) {
        if (value != 0) {
            entries.push_back({{position[1]}, value});
            bonds.push_back(position[2]);
        }
    }
    for (std::size_t site = 1; site < train.order(); ++site) {
        const auto selected = train.core(site).entries(); // one for each position of the left bond, in order
        for (std::size_t term = 0; term < entries.size(); ++term) {
            entries[term].position.push_back(selected[bonds[term]].position[1]);
            bonds[term] = selected[bonds[term]].position[2];
        }
    }
    return entries;
}

double weighted_norm(SparseTrain train, double p) {
    return centre_norm(train, p);
}

double weighted_norm(OmegaTrain train) {
    return centre_norm(train, 2);
}

} // namespace eintrain
