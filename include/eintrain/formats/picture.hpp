// Draws where a train's cores store their entries.
#pragma once

#include <eintrain/formats/train.hpp>

#include <string>

namespace eintrain {
namespace detail {

std::string sparsity_svg(const std::vector<CooTensor<double, 3>>& cores);

} // namespace detail

/// An SVG picture with a row for each core, and in it the matrix (left bond, right bond) of each function.
/// Entries that are not zero are filled, the larger the darker.
template <class F>
std::string sparsity_svg(const Train<F>& train) {
    using namespace indices;
    std::vector<CooTensor<double, 3>> cores(train.order());
    for (std::size_t site = 0; site < train.order(); ++site) {
        cores[site](l, e, r) = train.core(site)(l, e, r);
    }
    return detail::sparsity_svg(cores);
}

} // namespace eintrain
