// Gram matrices: X(l,n) X(a,n) depends on the unordered pair (l,a) only.
#include "product.hpp"

#include <algorithm>

namespace eintrain::detail {

std::vector<IndexPair> fold_symmetric_pairs(ProductTerm& term, int lane) {
    std::vector<IndexPair> pairs;
    IndexSet unpaired = term.out.indices;
    if (term.out.has(lane)) {
        return pairs;
    }
    for (auto first = term.factors.begin(); first != term.factors.end(); ++first) {
        const Network network = term.network();
        const auto own_row = [&](const Factor& factor) {
            return network.own_row(static_cast<int>(&factor - term.factors.data()), lane);
        };
        const int row = own_row(*first);
        const auto is_twin = [&](const Factor& other) {
            const int other_row = own_row(other);
            return other_row >= 0 && other.box.at == first->box.at &&
                   term.sizes.of[other_row] == term.sizes.of[row] &&
                   other.box.strides[other_row] == first->box.strides[row] &&
                   other.box.strides[lane] == first->box.strides[lane];
        };
        const auto twin = row < 0 ? term.factors.end() : std::find_if(first + 1, term.factors.end(), is_twin);
        if (twin != term.factors.end()) {
            const Size extent = term.sizes.of[row];
            first->pair = pairs.emplace_back(IndexPair{row, own_row(*twin), extent});
            unpaired &= ~(only(row) | only(first->pair->second));
            term.sizes.of[row] = unordered_pairs(extent);
            term.factors.erase(twin);
        }
    }
    // Forming the pairs costs as much as using them once, so they must be used several times.
    if (pairs.size() == 1 && term.sizes.volume(unpaired) < 4) {
        pairs.clear();
    }
    return pairs;
}

} // namespace eintrain::detail
