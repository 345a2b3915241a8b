// Gram matrices: X(l,n) X(a,n) depends on the unordered pair (l,a) only.
#include "product.hpp"

#include <algorithm>

namespace eintrain::detail {
namespace {

/// The one index beside the lanes, if the factor has it to itself and the result keeps it; else -1.
int own_row_index(const ProductTerm& term, const Factor& factor, int lane) {
    const IndexSet rest = factor.box.indices & ~only(lane);
    if (!factor.box.has(lane) || !std::has_single_bit(rest) || (rest & term.out.indices) == 0) {
        return -1;
    }
    const int row = first_of(rest);
    return std::ranges::count_if(term.factors, [row](const Factor& other) { return other.box.has(row); }) == 1
               ? row
               : -1;
}

} // namespace

std::vector<IndexPair> fold_symmetric_pairs(ProductTerm& term, int lane) {
    std::vector<IndexPair> pairs;
    IndexSet unpaired = term.out.indices;
    if (term.out.has(lane)) {
        return pairs;
    }
    for (auto first = term.factors.begin(); first != term.factors.end(); ++first) {
        const int row = own_row_index(term, *first, lane);
        const auto is_twin = [&](const Factor& other) {
            const int other_row = own_row_index(term, other, lane);
            return other_row >= 0 && other.box.at == first->box.at &&
                   term.sizes.of[other_row] == term.sizes.of[row] &&
                   other.box.strides[other_row] == first->box.strides[row] &&
                   other.box.strides[lane] == first->box.strides[lane];
        };
        const auto twin = row < 0 ? term.factors.end() : std::find_if(first + 1, term.factors.end(), is_twin);
        if (twin != term.factors.end()) {
            const Size extent = term.sizes.of[row];
            first->pair = pairs.emplace_back(IndexPair{row, own_row_index(term, *twin, lane), extent});
            unpaired &= ~(only(row) | only(first->pair->second));
            term.sizes.of[row] = extent * (extent + 1) / 2;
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
