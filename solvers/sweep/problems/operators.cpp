#include <eintrain/solvers/sweep/problems/operators.hpp>

namespace eintrain {

using namespace indices;

OperatorEnvironments::OperatorEnvironments(OperatorTrain map)
    : map_(std::move(map)), bonds_(map_.order() + 1, Tensor<double, 3>({1, 1, 1}, 1.0)) {}

template <class Core>
void OperatorEnvironments::refresh(const Core& core, std::size_t site, Direction direction) {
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
    const Tensor<double, 3>& left = bonds_[window.first];
    const Tensor<double, 3>& right = bonds_[window.first + window.count];
    const Tensor<double, 4>& map = map_.core(window.first);
    // The environments are dense, so the blocks would gain nothing from being taken one by one.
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

Score LinearSystem::residual_of(const TensorTrain& train) const {
    const TensorTrain& right_side = fixed_.front().fixed();
    const double size = norm(right_side);
    return {norm(environments_.map() * train - right_side) / (size > 0 ? size : 1)};
}

Eigenproblem::Eigenproblem(OperatorTrain map, const std::vector<TensorTrain>& known)
    : OperatorProblem(std::move(map), known) {
    std::vector<Tensor<double, 3>> cores(environments_.map().order());
    std::vector<Tensor<double, 3>> transposed(cores.size());
    for (std::size_t site = 0; site < cores.size(); ++site) {
        // The identity gets norm 1, so that a long train's norm does not overflow.
        const auto& core = environments_.map().core(site);
        const double scale = 1 / std::sqrt(static_cast<double>(core.extent(1)));
        cores[site](u, f * e, v) = scale * core(u, f, e, v);
        transposed[site](u, e * f, v) = scale * core(u, f, e, v);
    }
    if (const TensorTrain whole(cores); norm(whole - TensorTrain(transposed)) > 1e-8 * norm(whole)) {
        detail::fail("an eigenproblem needs a symmetric operator");
    }
}

Score Eigenproblem::quotient_of(const Vector& state, const Vector& image, const std::vector<Vector>& known) {
    const double length = norm(state);
    const bool clear = std::ranges::all_of(
        known, [&](const Vector& other) { return std::abs(double(other(s) * state(s))) < 1e-2 * length; });
    return clear && length > 0 ? Score{double(state(s) * image(s)) / length / length} : Score{};
}

} // namespace eintrain
