#include "random.hpp"

#include <eintrain/formats/tangent.hpp>

#include <cmath>

namespace eintrain {

using namespace indices;

template class Train<Dense>;
template class TangentSpace<Dense>;

Qc<Dense::Core, Tensor<double, 2>> Dense::orthogonalise(const Core& core, Bond /*behind*/,
                                                        std::size_t /*site*/) {
    auto [basis, rest] = qr(core(l, e, r), (l * e) | r);
    return {std::move(basis), std::move(rest)};
}

std::vector<std::size_t> full_ranks(const std::vector<std::size_t>& dimensions, std::size_t limit) {
    std::vector<std::size_t> ranks(std::max<std::size_t>(dimensions.size(), 1) - 1, limit);
    const auto grown = [limit](std::size_t rank, std::size_t dimension) {
        return dimension > 0 && rank > limit / dimension ? limit : rank * dimension;
    };
    for (std::size_t step = 0, left = 1, right = 1; step < ranks.size(); ++step) {
        left = grown(left, dimensions[step]);
        right = grown(right, dimensions[ranks.size() - step]);
        ranks[step] = std::min(ranks[step], left);
        ranks[ranks.size() - 1 - step] = std::min(ranks[ranks.size() - 1 - step], right);
    }
    return ranks;
}

TensorTrain random_train(const std::vector<std::size_t>& dimensions, const std::vector<std::size_t>& ranks,
                         std::uint64_t seed) {
    if (ranks.size() + 1 != dimensions.size()) {
        detail::fail("a train of order {} has one rank fewer, not {}", dimensions.size(), ranks.size());
    }
    std::mt19937_64 engine(seed);
    std::vector<Dense::Core> cores;
    for (std::size_t site = 0; site < dimensions.size(); ++site) {
        Dense::Core& core = cores.emplace_back(Dense::Core(
            {site == 0 ? 1 : ranks[site - 1], dimensions[site], site < ranks.size() ? ranks[site] : 1}));
        detail::fill_normal(core.values(),
                            1 / std::sqrt(static_cast<double>(core.extent(1) * core.extent(2))), engine);
    }
    return TensorTrain(std::move(cores));
}

TensorTrain constant_train(const std::vector<std::size_t>& dimensions, double value) {
    std::vector<Dense::Core> cores;
    for (const std::size_t dimension : dimensions) {
        cores.push_back(Dense::Core({1, dimension, 1}));
        cores.back()(l, at(0), r) = cores.size() == 1 ? value : 1;
    }
    return TensorTrain(std::move(cores));
}

TensorTrain resized(const TensorTrain& train, const std::vector<std::size_t>& dimensions) {
    if (dimensions.size() != train.order()) {
        detail::fail("a train of order {} needs as many dimensions, not {}", train.order(),
                     dimensions.size());
    }
    std::vector<Dense::Core> cores;
    for (std::size_t site = 0; site < train.order(); ++site) {
        const auto shared = range(e, 0, std::min(dimensions[site], train.dimension(site)));
        Dense::Core& core =
            cores.emplace_back(Dense::Core({train.rank(site), dimensions[site], train.rank(site + 1)}));
        core(l, shared, r) = train.core(site)(l, shared, r);
    }
    return TensorTrain(std::move(cores));
}

TensorTrain trimmed(TensorTrain train, double tolerance) {
    std::vector<std::size_t> sizes = train.dimensions();
    for (std::size_t site = 0; site < train.order(); ++site) {
        train.move_centre(site);
        while (sizes[site] > 1 &&
               norm(train.core(site)(l, range(e, sizes[site] - 1, train.dimension(site)), r)) <= tolerance) {
            --sizes[site];
        }
    }
    return resized(train, sizes);
}

TensorTrain reversed(const TensorTrain& train) {
    std::vector<Dense::Core> cores(train.order());
    std::ranges::transform(train.cores(), cores.rbegin(),
                           [](const Dense::Core& core) { return facing(core, Direction::left); });
    return TensorTrain(std::move(cores));
}

TensorTrain tt_svd(const FullTensor& tensor, const Truncation& truncation) {
    const std::size_t order = tensor.dimension();
    if (order == 0 || tensor.size() == 0) {
        detail::fail("tt_svd needs a tensor with a mode and an entry");
    }
    Truncation step = truncation;
    step.tolerance /= std::sqrt(static_cast<double>(std::max<std::size_t>(order - 1, 1)));
    Tensor<double, 2> rest({1, tensor.size()});
    std::ranges::copy(tensor.storage(), rest.data());
    std::vector<Dense::Core> cores;
    for (std::size_t site = 0; site < order; ++site) {
        const std::array shape{rest.extent(0), tensor.shape()[site], rest.extent(1) / tensor.shape()[site]};
        cores.push_back(reshaped(std::exchange(rest, {}), shape));
        if (site + 1 < order) {
            auto [basis, values, right] = svd(cores.back()(l, e, j), (l * e) | j, step);
            cores.back() = std::move(basis);
            rest(k, j) = values(k) * right(k, j);
        }
    }
    return TensorTrain(std::move(cores));
}

TensorTrain detail::round_by_projection(const TensorTrain& train, const std::vector<std::size_t>& max_ranks,
                                        double tolerance) {
    // metric[site] measures a vector on the site's right bond as the cores after it do. It only guides the
    // choice of a basis, so a slight distortion costs no more than that share of the error.
    constexpr double distortion = 1e-7;
    std::vector<Tensor<double, 2>> metric(train.order(), Tensor<double, 2>({1, 1}, 1.0));
    for (std::size_t site = train.order() - 1; site > 0; --site) {
        metric[site - 1] =
            triangular_factor(train.core(site)(l, e, r) * metric[site](k, r), (e * k) | l, {distortion});
        take_exponent(metric[site - 1].values());
    }
    std::vector<Dense::Core> cores;
    Dense::Core centre = train.core(0);
    int exponent = 0;
    for (std::size_t site = 0; site < max_ranks.size(); ++site) {
        exponent += take_exponent(centre.values());
        const Dense::Core& basis =
            cores.emplace_back(leading_basis(centre(l, e, r) * metric[site](k, r), (l * e) | k,
                                             {tolerance * (1 - 2 * distortion), max_ranks[site]}));
        centre(k, f, s) = basis(l, e, k) * centre(l, e, r) * train.core(site + 1)(r, f, s);
    }
    cores.push_back(std::move(centre));
    TensorTrain rounded(std::move(cores), {}, {}, max_ranks.size());
    rounded.scale_by_power(exponent);
    return rounded;
}

void detail::check_dimensions(const std::vector<std::size_t>& first, const std::vector<std::size_t>& second) {
    if (first.size() != second.size()) {
        fail("one train has order {} and the other {}", first.size(), second.size());
    }
    if (const auto [one, other] = std::ranges::mismatch(first, second); one != first.end()) {
        fail("mode {} has dimension {} in one train and {} in the other", one - first.begin(), *one, *other);
    }
}

} // namespace eintrain
