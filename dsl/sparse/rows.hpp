// Sorting of positions, which are the rows of a flat table of integers.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace eintrain::detail {

/// The numbers of the rows, in lexicographic order. Equal rows keep their order.
/// Columns of a modest range are sorted by counting, so that the time grows as the rows do.
template <class I>
std::vector<std::size_t> sorted_rows(std::span<const I> table, std::size_t width, std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    const auto row_of = [&](std::size_t row) { return table.subspan(row * width, width); };
    if (std::ranges::is_sorted(order, std::ranges::lexicographical_compare, row_of)) {
        return order;
    }
    std::vector<std::size_t> next(count);
    std::vector<std::size_t> starts;
    for (std::size_t column = width; column-- > 0;) {
        const auto key = [&](std::size_t row) {
            return static_cast<std::size_t>(table[row * width + column]);
        };
        if (std::ranges::is_sorted(order, {}, key)) {
            continue;
        }
        const std::size_t largest = key(*std::ranges::max_element(order, {}, key));
        if (largest > 4 * count + 64) {
            std::ranges::stable_sort(order, {}, key);
            continue;
        }
        starts.assign(largest + 2, 0);
        for (const std::size_t row : order) {
            ++starts[key(row) + 1];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const std::size_t row : order) {
            next[starts[key(row)]++] = row;
        }
        order.swap(next);
    }
    return order;
}

/// Appends the distinct rows to the empty `distinct`, in order, and returns each row's place among them.
template <class I>
std::vector<std::size_t> distinct_rows(std::span<const I> table, std::size_t width,
                                       std::vector<I>& distinct) {
    std::vector<std::size_t> places(table.size() / width);
    distinct.reserve(table.size());
    std::size_t count = 0;
    for (const std::size_t row : sorted_rows(table, width, places.size())) {
        const std::span<const I> entries = table.subspan(row * width, width);
        if (count == 0 || !std::ranges::equal(entries, std::span(distinct).last(width))) {
            std::ranges::copy(entries, std::back_inserter(distinct));
            ++count;
        }
        places[row] = count - 1;
    }
    return places;
}

} // namespace eintrain::detail
