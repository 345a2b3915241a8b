#include "rows.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/pattern.hpp>

#include <algorithm>
#include <numeric>

namespace eintrain {

Pattern::Pattern(std::vector<std::size_t> shape, std::vector<std::size_t> begins,
                 std::vector<std::size_t> extents)
    : shape_(std::move(shape)), begins_(std::move(begins)), extents_(std::move(extents)) {
    if (shape_.empty() || begins_.size() % order() != 0 ||
        (!extents_.empty() && extents_.size() != begins_.size())) {
        detail::fail("a pattern needs a mode, and one begin and one extent for each mode of each piece");
    }
    if (std::ranges::all_of(extents_, [](std::size_t extent) { return extent == 1; })) {
        extents_.clear();
        return;
    }
    starts_.push_back(0);
    for (std::size_t piece = 0; piece < pieces(); ++piece) {
        double volume = 1;
        for (std::size_t mode = 0; mode < order(); ++mode) {
            volume *= static_cast<double>(extent(piece, mode));
        }
        if (volume + static_cast<double>(starts_.back()) > 0x1p48) {
            detail::fail("a block of {:.3g} entries cannot be stored", volume);
        }
        starts_.push_back(starts_.back() + static_cast<std::size_t>(volume));
    }
}

void Pattern::check() const {
    for (std::size_t piece = 0; piece < pieces(); ++piece) {
        for (std::size_t mode = 0; mode < order(); ++mode) {
            const std::size_t length = extent(piece, mode);
            if (length == 0 || length > shape_[mode] || begin(piece, mode) > shape_[mode] - length) {
                detail::fail("block {} has {} positions from {} on in mode {}, which has extent {}", piece,
                             length, begin(piece, mode), mode, shape_[mode]);
            }
        }
    }
    const auto meet = [&](std::size_t first, std::size_t second, std::size_t mode) {
        return begin(first, mode) < begin(second, mode) + extent(second, mode) &&
               begin(second, mode) < begin(first, mode) + extent(first, mode);
    };
    std::vector<std::size_t> sorted(pieces());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::sort(sorted, {}, [&](std::size_t piece) { return begin(piece, 0); });
    for (auto first = sorted.begin(); first != sorted.end(); ++first) {
        for (auto second = first + 1; second != sorted.end() && meet(*first, *second, 0); ++second) {
            std::size_t mode = 1;
            while (mode < order() && meet(*first, *second, mode)) {
                ++mode;
            }
            if (mode == order()) {
                detail::fail("blocks {} and {} overlap", std::min(*first, *second),
                             std::max(*first, *second));
            }
        }
    }
}

std::vector<std::size_t> Pattern::positions() const {
    if (extents_.empty()) {
        return begins_;
    }
    std::vector<std::size_t> all(entries() * order());
    for (std::size_t piece = 0; piece < pieces(); ++piece) {
        for (std::size_t entry = start(piece); entry < start(piece + 1); ++entry) {
            std::size_t rest = entry - start(piece);
            for (std::size_t mode = order(); mode-- > 0; rest /= extent(piece, mode)) {
                all[entry * order() + mode] = begin(piece, mode) + rest % extent(piece, mode);
            }
        }
    }
    return all;
}

std::shared_ptr<const Pattern> Pattern::with_mode(std::size_t last) const {
    std::vector<std::size_t> shape = shape_;
    std::vector<std::size_t> begins;
    std::vector<std::size_t> extents;
    shape.push_back(last);
    for (std::size_t piece = 0; piece < pieces() && last > 0; ++piece) {
        for (std::size_t mode = 0; mode <= order(); ++mode) {
            begins.push_back(mode < order() ? begin(piece, mode) : 0);
            extents.push_back(mode < order() ? extent(piece, mode) : last);
        }
    }
    return std::make_shared<const Pattern>(std::move(shape), std::move(begins), std::move(extents));
}

void detail::check_fit(const Pattern& pattern, std::size_t order, std::size_t entries) {
    if (pattern.order() != order || pattern.entries() != entries) {
        fail("a pattern of order {} with {} entries does not fit a tensor of order {} with {} values",
             pattern.order(), pattern.entries(), order, entries);
    }
}

std::shared_ptr<const Pattern> detail::sorted_points(std::vector<std::size_t> shape,
                                                     std::span<const std::size_t> positions,
                                                     std::vector<std::size_t>& places) {
    const std::size_t order = shape.size();
    for (std::size_t k = 0; k < positions.size(); k += order) {
        for (std::size_t mode = 0; mode < order; ++mode) {
            if (positions[k + mode] >= shape[mode]) {
                fail("entry {} is at {} in mode {}, which has extent {}", k / order, positions[k + mode],
                     mode, shape[mode]);
            }
        }
    }
    std::vector<std::size_t> begins;
    places = distinct_rows(positions, order, begins);
    return std::make_shared<const Pattern>(std::move(shape), std::move(begins), std::vector<std::size_t>{});
}

} // namespace eintrain
