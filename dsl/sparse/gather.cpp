// Lists a sparse operand's entries for the gather kernel: by row of the result, then by row of y.
#include "../kernels/job.hpp"
#include "../run/threads.hpp"
#include "multiply.hpp"
#include "rows.hpp"

#include <deque>

namespace eintrain::detail {
namespace {

constexpr Size min_lane_extent = 8;

/// Pieces with more entries than this, on average, are faster in register tiles.
constexpr double max_piece_entries = 256;

/// The lists of a larger operand are not kept.
constexpr double max_kept_entries = 4096;

struct Lists {
    std::vector<GatherLink> rows;
    std::vector<GatherLink> groups;
    std::vector<GatherLink> entries;
};

/// The strides of a dense operand along the indices of the sparse one.
std::vector<Size> strides_along(const Pieces& sparse, const Pieces* dense) {
    std::vector<Size> strides;
    strides.reserve(sparse.rank());
    for (const int index : Members{sparse.indices}) {
        strides.push_back(dense != nullptr && contains(dense->indices, index) ? dense->side(0, index).stride
                                                                              : 0);
    }
    return strides;
}

/// The same in a dense numbering of its rows, which sorts by counting.
std::vector<Size> numbering_along(const Pieces& sparse, const Pieces* dense, const Size* extents) {
    std::vector<Size> steps;
    steps.reserve(sparse.rank());
    Size step = 1;
    for (const int index : Members{sparse.indices}) {
        const bool has = dense != nullptr && contains(dense->indices, index);
        steps.push_back(has ? step : 0);
        step *= has ? extents[index] : 1;
    }
    return steps;
}

/// All that the lists depend on.
struct ListKey {
    std::vector<Side> sides;
    std::vector<Size> offsets;
    std::array<std::vector<Size>, 5> maps; ///< the numberings of out and y, and the strides of out, y and x
    Side all_rows;                         ///< if it has an extent, rows without entries are listed too

    bool operator==(const ListKey&) const = default;
};

Lists list_entries(const Pieces& sparse, const ListKey& key) {
    const auto& maps = key.maps;
    const Side all_rows = key.all_rows;
    struct Found {
        Size out, y, x, value;
    };
    std::vector<Size> keys;
    std::vector<Found> found;
    found.reserve(static_cast<std::size_t>(sparse.entries()));
    keys.reserve(2 * found.capacity());
    for_each_entry(sparse, [&](const Size* position, Size offset) {
        const auto along = [&](int map) {
            return std::inner_product(maps[map].begin(), maps[map].end(), position, Size{0});
        };
        keys.push_back(along(0));
        keys.push_back(along(1));
        found.push_back({along(2), along(3), along(4), offset});
    });
    Lists lists;
    lists.entries.reserve(found.size());
    const auto add_row = [&](Size offset) { lists.rows.push_back({offset, std::ssize(lists.groups)}); };
    const Size* previous = nullptr;
    for (const std::size_t k : sorted_rows<Size>(keys, 2, found.size())) {
        const Size* row = &keys[2 * k];
        const bool new_row = previous == nullptr || previous[0] != row[0];
        while (new_row && all_rows.extent > 0 && std::ssize(lists.rows) < row[0]) {
            add_row(std::ssize(lists.rows) * all_rows.stride);
        }
        if (new_row) {
            add_row(found[k].out);
        }
        if (new_row || previous[1] != row[1]) {
            lists.groups.push_back({found[k].y, std::ssize(lists.entries)});
        }
        lists.entries.push_back({found[k].x, found[k].value});
        previous = row;
    }
    while (std::ssize(lists.rows) < all_rows.extent) {
        add_row(std::ssize(lists.rows) * all_rows.stride);
    }
    add_row(0);
    lists.groups.push_back({0, std::ssize(lists.entries)});
    return lists;
}

/// For a small operand, listing costs as much as hundreds of lanes, so recent lists are kept.
std::shared_ptr<const Lists> lists_for(const Pieces& sparse, ListKey key) {
    constexpr std::size_t max_kept = 32;
    if (sparse.entries() > max_kept_entries) {
        return std::make_shared<const Lists>(list_entries(sparse, key));
    }
    thread_local std::deque<std::pair<ListKey, std::shared_ptr<const Lists>>> recent;
    key.sides = sparse.sides;
    key.offsets = sparse.offsets;
    if (const auto found = std::ranges::find(recent, key, &decltype(recent)::value_type::first);
        found != recent.end()) {
        return found->second;
    }
    auto lists = std::make_shared<const Lists>(list_entries(sparse, key));
    recent.emplace_front(std::move(key), lists);
    recent.resize(std::min(recent.size(), max_kept));
    return lists;
}

/// The call of the kernel, on the sparse operand, the result, x and y.
template <class T>
std::function<void()> bound_gather(std::shared_ptr<const Lists> lists,
                                   const std::array<const Pieces*, 4>& operands, double scale,
                                   bool accumulate, Size length, Size lines, KernelSet<T> Kernels::*set) {
    const auto data = [&](int k) {
        return operands[k] == nullptr
                   ? nullptr
                   : reinterpret_cast<T*>(operands[k]->data) + (k > 0 ? operands[k]->offsets[0] : 0);
    };
    const GatherJob<T> whole{data(1),
                             data(2),
                             data(3),
                             data(0),
                             static_cast<T>(scale),
                             accumulate,
                             lists->rows.data(),
                             std::ssize(lists->rows) - 1,
                             lists->groups.data(),
                             lists->entries.data(),
                             0,
                             length,
                             lines};
    // Tasks are whole tiles of any instruction set, so their number does not change the result.
    constexpr Size granule = 384;
    const Size per_task = granule * (1 + (Size{1} << 20U) / (granule * (std::ssize(lists->entries) + lines)));
    return [lists = std::move(lists), whole, per_task, set] {
        for_each_task((whole.end + per_task - 1) / per_task, [&](Size task) {
            GatherJob<T> part = whole;
            part.begin = task * per_task;
            part.end = std::min(whole.end, part.begin + per_task);
            (kernels().*set).gather(part);
        });
    };
}

/// The index that only the dense operands have, all of them and contiguous, or -1.
int gather_lane(const Pieces& out, const Pieces& sparse, std::span<const Pieces* const> dense,
                const Size* extents) {
    const IndexSet lanes = out.indices & ~sparse.indices;
    if (!out.dense || dense.empty() || !std::has_single_bit(lanes) ||
        extents[first_of(lanes)] < min_lane_extent) {
        return -1;
    }
    const auto fits = [&](const Pieces* operand) {
        return (operand->indices & ~sparse.indices) == lanes &&
               operand->side(0, first_of(lanes)).stride == 1 && !operand->scalar.complex &&
               operand->scalar.precision == sparse.scalar.precision;
    };
    // Listing an entry anew costs as much as a hundred lanes, and running a piece as much as ten entries.
    const bool lists_cheaply = sparse.entries() <= max_kept_entries || extents[first_of(lanes)] >= 256;
    const bool small =
        sparse.entries() <= (lists_cheaply ? max_piece_entries : 10) * static_cast<double>(sparse.count());
    return sparse.count() > 0 && small && !sparse.scalar.complex && fits(&out) &&
                   std::ranges::all_of(dense, fits)
               ? first_of(lanes)
               : -1;
}

/// How many rows of a dense operand the pieces meet, and then how many it has.
std::pair<Size, double> spread_over(const Pieces& sparse, const Pieces& dense) {
    Size met = 0;
    for (std::size_t piece = 0; piece < sparse.count(); ++piece) {
        Size rows = 1;
        for (const int index : Members{dense.indices & sparse.indices}) {
            rows *= sparse.side(piece, index).extent;
        }
        met += rows;
    }
    return {met, dense.entries()};
}

} // namespace

bool multiply_by_gather(const SparseContext& context, const Pieces& out, const PieceProduct& product,
                        bool accumulate) {
    std::vector<const Pieces*> dense = product.operands();
    const auto driver = std::ranges::find(dense, false, &Pieces::dense);
    if (driver == dense.end() || std::ranges::count(dense, false, &Pieces::dense) > 1) {
        return false;
    }
    const Pieces& sparse = **driver;
    dense.erase(driver);
    const Size* extents = context.call.extents;
    const int lane = gather_lane(out, sparse, dense, extents);
    if (lane < 0) {
        return false;
    }
    // x is summed innermost, so it should be the operand that the pieces are longest in; y is the shortest.
    std::vector<std::pair<std::pair<Size, double>, const Pieces*>> spreads(dense.size());
    std::ranges::transform(dense, spreads.begin(), [&](const Pieces* operand) {
        return std::pair{spread_over(sparse, *operand), operand};
    });
    std::ranges::sort(spreads, std::greater{});
    std::ranges::transform(spreads, dense.begin(), [](const auto& spread) { return spread.second; });
    const auto last_with_rows =
        std::ranges::find(dense.begin() + 1, dense.end(), only(lane), &Pieces::indices) - 1;
    std::iter_swap(dense.begin() + std::min<Size>(1, std::ssize(dense) - 1),
                   last_with_rows == dense.begin() ? dense.end() - 1 : last_with_rows);
    if (dense.size() > 2) {
        PieceProduct rest{.scale = product.scale};
        IndexSet needed = out.indices;
        for (const Pieces* operand : std::span(dense).subspan(2)) {
            rest.factors.push_back(*operand);
            needed |= operand->indices;
        }
        if (std::popcount(needed) > 2) {
            return false;
        }
        rest.factors.push_back(dense_zeros(needed, extents, sparse.scalar, lane));
        multiply(context, rest.factors.back(), {{sparse, *dense[0], *dense[1]}}, false);
        multiply(context, out, rest, accumulate);
        return true;
    }
    if (context.report(Kernel::gather, out, product, sparse.entries() * static_cast<double>(extents[lane]))) {
        return true;
    }
    const IndexSet rows = out.indices & ~only(lane);
    const bool assigns = !accumulate && std::popcount(rows) <= 1;
    if (!accumulate && !assigns) {
        set_zero(context, out);
    }
    const Pieces* y = dense.size() > 1 ? dense[1] : nullptr;
    const auto lists =
        lists_for(sparse, {.maps = {numbering_along(sparse, &out, extents),
                                    numbering_along(sparse, y, extents), strides_along(sparse, &out),
                                    strides_along(sparse, y), strides_along(sparse, dense[0])},
                           .all_rows = assigns && rows != 0 ? out.side(0, first_of(rows)) : Side{0, 0}});
    const auto lines = static_cast<Size>((dense[0]->entries() + (y != nullptr ? y->entries() : 0)) /
                                         static_cast<double>(extents[lane]));
    const std::array operands{&sparse, &out, dense[0], y};
    auto gather =
        sparse.scalar.precision == Precision::full
            ? bound_gather(lists, operands, product.scale, !assigns, extents[lane], lines, &Kernels::full)
            : bound_gather(lists, operands, product.scale, !assigns, extents[lane], lines, &Kernels::single);
    gather();
    if (context.again != nullptr && (assigns || accumulate)) {
        *context.again = std::move(gather);
    }
    return true;
}

} // namespace eintrain::detail
