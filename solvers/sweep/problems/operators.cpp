#include <eintrain/solvers/sweep/problems/operators.hpp>

namespace eintrain {

using namespace indices;

namespace {

/// Each entry of a sparse core costs a pass over the blocks. Beyond so many for each bond position and
/// function, the dense product wins.
constexpr std::size_t max_entries_per_position = 8;

/// Below this bond size, the blocks' own cost outweighs the work that they save.
constexpr std::size_t min_rank_for_blocks = 48;

/// Above this bond size, an operator's square costs more than it saves.
constexpr std::size_t max_rank_for_square = 12;

/// bond(a, u, l) · core(l, e, r) · map(u, f, e, v). The planner would not know that the operator's entries
/// should meet the blocks last.
BlockTensor<double, 4> half_product(const BlockTensor<double, 3>& bond, const BlockTensor<double, 3>& core,
                                    const auto& map) {
    BlockTensor<double, 4> joined;
    BlockTensor<double, 4> image;
    joined(a, u, e, r) = bond(a, u, l) * core(l, e, r);
    image(a, f, v, r) = joined(a, u, e, r) * map;
    return image;
}

} // namespace

OperatorEnvironments::OperatorEnvironments(OperatorTrain map)
    : map_(std::move(map)), bonds_(map_.order() + 1, Tensor<double, 3>({1, 1, 1}, 1.0)) {}

void OperatorEnvironments::prepare_blocks() {
    block_bonds_.resize(bonds_.size());
    block_bonds_.front()(a, u, l) = Tensor<double, 3>({1, 1, 1}, 1.0)(a, u, l);
    block_bonds_.back() = block_bonds_.front();
    for (std::size_t site = 0; site < map_.order(); ++site) {
        CooTensor<double, 4> entries;
        entries(u, f, e, v) = map_.core(site)(u, f, e, v);
        if (entries.size() >
            max_entries_per_position * entries.extent(1) * std::max(entries.extent(0), entries.extent(3))) {
            return sparse_map_.clear();
        }
        sparse_map_.emplace_back()(u, f, e, v) = entries(u, f, e, v);
    }
}

template <class Core>
void OperatorEnvironments::refresh(const Core& core, std::size_t site, Direction direction) {
    if constexpr (Core::storage == Storage::blocks) {
        if (block_bonds_.empty()) {
            prepare_blocks();
        }
        if (!sparse_map_.empty()) {
            const bool right = direction == Direction::right;
            const Core faced = facing(core, direction);
            const auto image =
                right ? half_product(block_bonds_[site], faced, sparse_map_[site](u, f, e, v))
                      : half_product(block_bonds_[site + 1], faced, sparse_map_[site](v, f, e, u));
            Core& ahead = block_bonds_[right ? site + 1 : site] = {};
            ahead(b, v, r) = image(a, f, v, r) * faced(a, f, b);
            bonds_[right ? site + 1 : site](b, v, r) = ahead(b, v, r);
            return;
        }
    }
    const Tensor<double, 4>& map = map_.core(site);
    Tensor<double, 3>& left = bonds_[site];
    Tensor<double, 3>& right = bonds_[site + 1];
    if (direction == Direction::right) {
        right(b, v, r) = left(a, u, l) * core(a, f, b) * map(u, f, e, v) * core(l, e, r);
    } else {
        left(a, u, l) = core(a, f, b) * map(u, f, e, v) * core(l, e, r) * right(b, v, r);
    }
}

template <class Unknowns>
Unknowns OperatorEnvironments::apply(Window window, const Unknowns& tensor) const {
    if constexpr (Unknowns::storage == Storage::blocks) {
        if (!sparse_map_.empty() &&
            tensor.extent(0) * tensor.extent(2) >= min_rank_for_blocks * min_rank_for_blocks) {
            BlockTensor<double, 4> pair;
            if (window.count == 2) {
                pair(u, f * h, e * g, v) =
                    sparse_map_[window.first](u, f, e, w) * sparse_map_[window.first + 1](w, h, g, v);
            }
            Unknowns image = tensor;
            projected(image)(a, f, b) =
                half_product(block_bonds_[window.first], tensor,
                             (window.count == 2 ? std::as_const(pair)
                                                : sparse_map_[window.first])(u, f, e, v))(a, f, v, r) *
                block_bonds_[window.first + window.count](b, v, r);
            return image;
        }
    }
    const Tensor<double, 3>& left = bonds_[window.first];
    const Tensor<double, 3>& right = bonds_[window.first + window.count];
    const Tensor<double, 4>& map = map_.core(window.first);
    Tensor<double, 3> dense;
    dense(l, e, r) = tensor(l, e, r);
    if (window.count == 1) {
        dense(a, f, b) = left(a, u, l) * map(u, f, e, v) * right(b, v, r) * dense(l, e, r);
    } else {
        dense(a, f * h, b) = left(a, u, l) * map(u, f, e, w) * map_.core(window.first + 1)(w, h, g, v) *
                             right(b, v, r) * dense(l, e * g, r);
    }
    Unknowns image = tensor;
    projected(image)(l, e, r) = dense(l, e, r);
    return image;
}

Tensor<double, 4> OperatorEnvironments::half_applied(const Tensor<double, 3>& core, std::size_t site,
                                                     Direction direction) const {
    Tensor<double, 4> image;
    if (direction == Direction::right) {
        image(a, f, v, k) = bonds_[site](a, u, l) * map_.core(site)(u, f, e, v) * core(l, e, k);
    } else {
        image(a, f, v, k) = bonds_[site + 1](a, u, l) * map_.core(site)(v, f, e, u) * core(l, e, k);
    }
    return image;
}

Projections::Projections(TensorTrain fixed)
    : fixed_(std::move(fixed)), bonds_(fixed_.order() + 1, Tensor<double, 2>({1, 1}, 1.0)) {}

template <class Core>
void Projections::refresh(const Core& core, std::size_t site, Direction direction) {
    Tensor<double, 2>& left = bonds_[site];
    Tensor<double, 2>& right = bonds_[site + 1];
    if (direction == Direction::right) {
        right(r, b) = left(l, a) * core(l, e, r) * fixed_.core(site)(a, e, b);
    } else {
        left(l, a) = core(l, e, r) * fixed_.core(site)(a, e, b) * right(r, b);
    }
}

Tensor<double, 3> Projections::half_projected(std::size_t site, Direction direction) const {
    Tensor<double, 3> core;
    core(l, e, b) = bonds_[direction == Direction::right ? site : site + 1](l, a) *
                    facing(fixed_.core(site), direction)(a, e, b);
    return core;
}

template <class Unknowns>
Vector Projections::project(const LocalUnknowns<Unknowns>& local) const {
    const Window window = local.window();
    Tensor<double, 3> dense;
    dense(l, e, r) = bonds_[window.first](l, a) * fixed_.contents(window)(a, e, b) *
                     bonds_[window.first + window.count](r, b);
    Unknowns stored = local.contents();
    projected(stored)(l, e, r) = dense(l, e, r);
    return local.flattened(stored);
}

template void OperatorEnvironments::refresh(const Dense::Core&, std::size_t, Direction);
template void OperatorEnvironments::refresh(const BlockSparse::Core&, std::size_t, Direction);
template Dense::Core OperatorEnvironments::apply(Window, const Dense::Core&) const;
template BlockSparse::Core OperatorEnvironments::apply(Window, const BlockSparse::Core&) const;
template void Projections::refresh(const Dense::Core&, std::size_t, Direction);
template void Projections::refresh(const BlockSparse::Core&, std::size_t, Direction);
template Vector Projections::project(const LocalUnknowns<Dense::Core>&) const;
template Vector Projections::project(const LocalUnknowns<BlockSparse::Core>&) const;

OperatorProblem::OperatorProblem(OperatorTrain map, const std::vector<TensorTrain>& fixed)
    : environments_(std::move(map)), fixed_(fixed.begin(), fixed.end()) {
    for (std::size_t site = 0; site < environments_.map().order(); ++site) {
        if (const auto& core = environments_.map().core(site); core.extent(1) != core.extent(2)) {
            detail::fail("the operator must be square, but is {} × {} in mode {}", core.extent(1),
                         core.extent(2), site);
        }
    }
    for (const TensorTrain& train : fixed) {
        check(train.dimensions());
    }
}

void OperatorProblem::check(const std::vector<std::size_t>& dimensions) const {
    detail::check_dimensions(dimensions, environments_.map().dimensions());
}

Tensor<double, 3> OperatorProblem::images(const Tensor<double, 3>& core, std::size_t site,
                                          Direction direction) const {
    constexpr double least = std::numeric_limits<double>::min();
    const Tensor<double, 4> applied = environments_.half_applied(core, site, direction);
    std::vector<Tensor<double, 3>> parts(1);
    Vector sizes;
    sizes(v) = sum(a * f * k, abs(applied(a, f, v, k))) + least;
    parts[0](a, f, v * k) = applied(a, f, v, k) / sizes(v);
    std::size_t columns = parts[0].extent(2);
    for (const Projections& projections : fixed_) {
        Tensor<double, 3>& part = parts.emplace_back(projections.half_projected(site, direction));
        part(l, e, k) = part(l, e, k) / (norm(part) + least);
        columns += part.extent(2);
    }
    Tensor<double, 3> all({core.extent(0), core.extent(1), columns});
    for (const Tensor<double, 3>& part : parts) {
        all(l, e, range(k, columns - part.extent(2), columns)) = part(l, e, k);
        columns -= part.extent(2);
    }
    return all;
}

Score LinearSystem::residual_of(const TensorTrain& train) const {
    const TensorTrain& right_side = fixed_.front().fixed();
    const double size = norm(right_side);
    return {residual_norm(environments_.map(), train, right_side) / (size > 0 ? size : 1)};
}

Eigenproblem::Eigenproblem(OperatorTrain map, const std::vector<TensorTrain>& known)
    : OperatorProblem(std::move(map), {}), spectrum_(spectrum_of(environments_.map())),
      lowest_(spectrum_.mean) {
    if (!is_symmetric(environments_.map())) {
        detail::fail("an eigenproblem needs a symmetric operator");
    }
    if (std::ranges::all_of(environments_.map().ranks(),
                            [](std::size_t rank) { return rank <= max_rank_for_square; })) {
        square_ = environments_.map() * environments_.map();
    }
    for (const TensorTrain& train : known) {
        avoid(1 / norm(train) * train);
    }
}

void Eigenproblem::avoid(const TensorTrain& known) {
    lowest_ = std::min(lowest_, expectation(environments_.map(), known));
    fixed_.emplace_back(known);
    // Level k lies at most √k deviations above the mean (Cantelli), and the known ones must rise past it.
    penalty_ = 2 * (spectrum_.mean - lowest_ + std::sqrt(static_cast<double>(fixed_.size())) * scale());
}

double Eigenproblem::scale() const {
    const double size =
        spectrum_.deviation + 1e-3 * std::abs(spectrum_.mean); // a large mean has its rounding errors
    return size > 0 ? size : 1;
}

template <class F>
Score Eigenproblem::score(Train<F> state) const {
    const OperatorTrain& map = environments_.map();
    static_cast<void>(state.move_centre_scaled(state.centre().value_or(0)));
    const double length = norm(state);
    state.scale(length > 0 ? 1 / length : 0);
    if (length == 0 || std::ranges::any_of(fixed_, [&](const Projections& known) {
            return std::abs(inner(known.fixed(), state)) > 1e-2;
        })) {
        return {};
    }
    const double energy = OperatorEnvironments(map).sandwich(state);
    // ⟨H²⟩ − E² is much the cheaper, but keeps only what lies well above its rounding errors.
    const double variance = square_ ? OperatorEnvironments(*square_).sandwich(state) - energy * energy : 0;
    const bool reliable =
        variance > 1e-13 * std::pow(std::abs(energy) + std::abs(spectrum_.mean) + scale(), 2);
    return {.loss = energy,
            .residual = reliable ? std::sqrt(variance)
                                 : residual_norm(map, to_dense(state), energy * to_dense(state)),
            .scale = scale()};
}

template Score Eigenproblem::score(TensorTrain) const;
template Score Eigenproblem::score(BlockTrain) const;

} // namespace eintrain
