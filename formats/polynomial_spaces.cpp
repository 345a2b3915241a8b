#include <eintrain/formats/algebra.hpp>
#include <eintrain/formats/dictionary.hpp>
#include <eintrain/formats/polynomial_spaces.hpp>
#include <eintrain/formats/weighted.hpp>

#include <cmath>
#include <map>

namespace eintrain {
namespace {

/// The number of monomials of a degree in some variables.
double monomials(std::size_t variables, std::size_t degree) {
    double count = 1;
    for (std::size_t k = 1; k <= degree; ++k) {
        count = count * static_cast<double>(variables + k - 1) / static_cast<double>(k);
    }
    return std::round(count);
}

BlockSparse format_of(const PolynomialSpace& space, std::size_t order, std::size_t degree) {
    if (space.order == 0 || space.max_group == 0 || space.degree >= Dictionary::max_size) {
        detail::fail("a polynomial space needs a variable, groups of size 1 or more, and a degree below {}",
                     Dictionary::max_size);
    }
    return BlockSparse::of_degree(std::vector(order, space.degree + 1), static_cast<int>(degree));
}

std::vector<Charges> groups_in(const PolynomialSpace& space, const BlockSparse& format, bool augmented) {
    return full_groups(format, [&](std::size_t /*bond*/, int charge) {
        return std::min(space.max_group,
                        space.locality ? locality_bound(*space.locality, format.total, charge, augmented)
                                       : space.max_group);
    });
}

BlockTrain train_of_degree(const PolynomialSpace& space, std::size_t degree) {
    const BlockSparse format = format_of(space, space.order, degree);
    return random_train(format, groups_in(space, format, false), space.seed + degree);
}

/// Calls `visit(flat position, variables)` for each entry of a tensor with `degree` modes.
void for_each_term(std::size_t entries, std::size_t order, std::size_t degree, const auto& visit) {
    std::vector<std::size_t> variables(degree);
    for (std::size_t flat = 0; flat < entries; ++flat) {
        for (std::size_t mode = degree, rest = flat; mode-- > 0; rest /= order) {
            variables[mode] = rest % order;
        }
        visit(flat, variables);
    }
}

std::vector<std::size_t> exponents_of(const std::vector<std::size_t>& variables, std::size_t order) {
    std::vector<std::size_t> exponents(order);
    for (const std::size_t variable : variables) {
        ++exponents[variable];
    }
    return exponents;
}

} // namespace

std::size_t locality_bound(std::size_t locality, std::size_t degree, std::size_t charge, bool augmented) {
    if (charge == 0 || charge >= degree) {
        return charge <= degree ? 1 : 0;
    }
    double bound = augmented ? 1 : 0;
    for (std::size_t reach = 1; reach <= locality; ++reach) {
        bound += std::min(monomials(locality - reach + 1, charge - 1),
                          monomials(reach + (augmented ? 1 : 0), degree - charge - 1));
    }
    return static_cast<std::size_t>(std::min(bound, 0x1p40));
}

BlockTrain homogeneous_train(const PolynomialSpace& space) {
    return train_of_degree(space, space.degree);
}

std::vector<BlockTrain> direct_sum_trains(const PolynomialSpace& space) {
    std::vector<BlockTrain> trains;
    for (std::size_t degree = 0; degree <= space.degree; ++degree) {
        trains.push_back(train_of_degree(space, degree));
    }
    return trains;
}

BlockTrain augmented_train(const PolynomialSpace& space, AugmentedGroups groups) {
    const BlockSparse format = format_of(space, space.order + 1, space.degree);
    std::vector<Charges> bonds = groups_in(space, format, true);
    if (groups == AugmentedGroups::as_in_paper) {
        std::copy_n(groups_in(space, format_of(space, space.order, space.degree), false).begin(), space.order,
                    bonds.begin());
    }
    return random_train(format, std::move(bonds), space.seed);
}

BlockTrain from_symmetric(const FullTensor& tensor) {
    const std::size_t degree = tensor.dimension();
    if (degree == 0 || tensor.size() == 0 ||
        std::ranges::count(tensor.shape(), tensor.shape()[0]) != std::ssize(tensor.shape())) {
        detail::fail("a symmetric tensor needs a mode, an entry, and the same extent in every mode");
    }
    const std::size_t order = tensor.shape()[0];
    std::map<std::vector<std::size_t>, double> sums;
    for_each_term(tensor.size(), order, degree, [&](std::size_t flat, const auto& variables) {
        sums[exponents_of(variables, order)] += tensor.data()[flat];
    });
    std::vector<Coefficient> entries;
    entries.reserve(sums.size());
    for (const auto& [exponents, value] : sums) {
        entries.push_back({exponents, value});
    }
    const std::vector dimensions(order, degree + 1);
    const TensorTrain dense =
        round(to_dense(sparse_train(entries, Weights::polynomial(dimensions, 0))), {.tolerance = 1e-15});
    return project(dense, BlockSparse::of_degree(dimensions, static_cast<int>(degree)));
}

FullTensor to_symmetric(const BlockTrain& train) {
    const auto degree = static_cast<std::size_t>(train.format().total);
    const std::size_t order = train.order();
    if (train.format() != BlockSparse::of_degree(train.dimensions(), train.format().total)) {
        detail::fail("to_symmetric needs a train whose charges are degrees");
    }
    if (const double entries = std::pow(order, degree);
        entries * sizeof(double) > static_cast<double>(memory_limit())) {
        detail::fail("the symmetric tensor has {:.3g} entries, which is past the memory limit", entries);
    }
    FullTensor tensor = FullTensor::from_shape(std::vector(degree, order));
    const std::vector<std::size_t> dimensions = train.dimensions();
    std::map<std::vector<std::size_t>, double> shares;
    for_each_term(tensor.size(), order, degree, [&](std::size_t flat, const auto& variables) {
        const auto [share, is_new] = shares.try_emplace(exponents_of(variables, order));
        if (is_new && std::ranges::equal(share->first, dimensions, std::less{})) {
            // The coefficient is spread over the multinomial number of orderings.
            share->second = entry(train, share->first) / std::tgamma(degree + 1);
            for (const std::size_t exponent : share->first) {
                share->second *= std::tgamma(exponent + 1);
            }
        }
        tensor.data()[flat] = share->second;
    });
    return tensor;
}

} // namespace eintrain
