#include "choose_kernel.hpp"

#include "../run/custom_kernel.hpp"

#include <algorithm>
#include <cmath>

namespace eintrain::detail {
namespace {

/// BLAS wins once a product is large on two sides, and half as large on the third.
constexpr Size min_blas_side = 400;
constexpr double min_complex_blas_work = 1000;
constexpr Size min_complex_tile_side = 16;
constexpr Size max_dots_side = 48;

/// `loops` reads its inputs again for each row, which is cheap while they have no more entries than this.
constexpr double max_loop_entries = 32768;
constexpr double tile_setup_cycles = 500;

Size volume(const Group& group) {
    Size total = 1;
    for (const Axis& axis : group) {
        total *= axis.extent;
    }
    return total;
}

/// The extent of the group's axis along which a tensor is contiguous, or 0.
Size contiguous_extent(const Group& group, Member tensor) {
    const auto found = std::ranges::find(group, 1, tensor);
    return found == group.end() ? 0 : found->extent;
}

/// Moves the axis along which a tensor is contiguous to second place, so that a block uses whole cache
/// lines of it. A long first axis is cut, where it divides, to keep those lines close.
void keep_lines_whole(Group& group, Member tensor, Size lanes) {
    const auto found = std::ranges::find(group, 1, tensor);
    if (found == group.end() || found == group.begin()) {
        return;
    }
    std::rotate(group.begin() + 1, found, found + 1);
    const Axis first = group.front();
    for (const Size cut : {6 * lanes, 4 * lanes, 3 * lanes, 2 * lanes}) {
        if (first.extent > cut && first.extent % cut == 0) {
            group.front().extent = cut;
            group.insert(group.begin() + 2,
                         {first.extent / cut, first.out * cut, first.a * cut, first.b * cut, first.y * cut});
            return;
        }
    }
}

void swap_inputs(Step& step) {
    std::swap(step.a, step.b);
    std::swap(step.conjugates_a, step.conjugates_b);
    step.swapped = !step.swapped;
    std::swap(step.rows, step.columns);
    for (Group* group : {&step.batch, &step.rows, &step.columns, &step.inner}) {
        for (Axis& axis : *group) {
            std::swap(axis.a, axis.b);
        }
    }
}

void as_loops(Step& step, Size lanes) {
    step.kernel = Kernel::loops;
    if (volume(step.columns) > volume(step.rows)) {
        swap_inputs(step);
    }
    Group& kept = step.batch;
    kept.insert(kept.end(), step.rows.begin(), step.rows.end());
    kept.insert(kept.end(), step.columns.begin(), step.columns.end());
    step.rows.clear();
    step.columns.clear();
    arrange(kept, &Axis::out);
    arrange(step.inner, &Axis::a);
    if (kept.size() > 2 && std::abs(kept.front().a) > 1) {
        const auto found = std::ranges::find(kept, 1, &Axis::a);
        std::rotate(kept.begin() + 1, found, found == kept.end() ? found : found + 1);
    }
    // The kernel wants a to be the input that runs along its registers.
    const bool along_row = !kept.empty() && kept.front().extent >= shortest_row(lanes, kernels().has_masks) &&
                           kept.front().out == 1;
    const Axis along =
        along_row || step.inner.empty() ? (kept.empty() ? Axis{} : kept.front()) : step.inner.front();
    if (along.a == 0 && along.b != 0) {
        swap_inputs(step);
    }
}

/// Whether BLAS can take a tensor as a matrix on these two axes.
bool is_matrix(const Axis& first, const Axis& second, Member tensor) {
    const auto fits = [tensor](const Axis& fast, const Axis& slow) {
        return fast.*tensor == 1 && slow.*tensor >= fast.extent &&
               std::max(slow.*tensor, slow.extent) <= std::numeric_limits<int>::max();
    };
    return fits(first, second) || fits(second, first);
}

/// BLAS conjugates only an input that it also transposes. See `run_gemm` for which is its first.
bool can_conjugate(const Step& step) {
    const bool a_first = step.rows[0].out == 1;
    return (!step.conjugates_a || (a_first ? step.rows[0].a : step.inner[0].a) != 1) &&
           (!step.conjugates_b || (a_first ? step.inner[0].b : step.columns[0].b) != 1);
}

bool suits_blas(const Step& step) {
    return step.rows.size() == 1 && step.columns.size() == 1 && step.inner.size() == 1 &&
           can_conjugate(step) && is_matrix(step.rows[0], step.columns[0], &Axis::out) &&
           is_matrix(step.rows[0], step.inner[0], &Axis::a) &&
           is_matrix(step.inner[0], step.columns[0], &Axis::b);
}

/// Cycles for `tiles` with this group in the lanes, roughly: padded arithmetic, packing and writing.
double tile_cycles(const Group& lanes_side, Member input, double other_side, double inner, Size lanes) {
    const auto width = static_cast<double>(volume(lanes_side));
    const double vectors = std::ceil(width / static_cast<double>(lanes));
    const auto per_line = [&](Member tensor) {
        return contiguous_extent(lanes_side, tensor) >= lanes ? vectors : 3 * width;
    };
    // A tile that is not full is written entry by entry.
    const double ragged =
        volume(lanes_side) % lanes == 0 ? 0 : 2 * std::min(width, 3 * static_cast<double>(lanes));
    return ragged * other_side + std::max(vectors, 2.0) * std::max(other_side, 3.0) * inner / 2 +
           per_line(input) * inner + per_line(&Axis::out) * other_side * std::ceil(inner / 256) +
           other_side * inner / 2;
}

/// Returns the cycles for one position of the batch.
double as_tiles(Step& step, Size lanes) {
    step.kernel = Kernel::tiles;
    const auto inner = static_cast<double>(volume(step.inner));
    const double by_rows =
        tile_cycles(step.rows, &Axis::a, static_cast<double>(volume(step.columns)), inner, lanes);
    const double by_columns =
        tile_cycles(step.columns, &Axis::b, static_cast<double>(volume(step.rows)), inner, lanes);
    if (by_rows < by_columns) {
        swap_inputs(step);
    }
    // Each side follows the larger of the two tensors that have it, and then the other one.
    const Size rows = volume(step.rows);
    const Size columns = volume(step.columns);
    const Size depth = volume(step.inner);
    const auto follow = [lanes](Group& group, Member first, Member second) {
        if (contiguous_extent(group, first) == 0 && contiguous_extent(group, second) != 0) {
            std::swap(first, second);
        }
        arrange(group, first);
        keep_lines_whole(group, second, lanes);
    };
    depth > 2 * rows ? follow(step.columns, &Axis::b, &Axis::out)
                     : follow(step.columns, &Axis::out, &Axis::b);
    depth > columns ? follow(step.rows, &Axis::a, &Axis::out) : follow(step.rows, &Axis::out, &Axis::a);
    rows > columns ? follow(step.inner, &Axis::a, &Axis::b) : follow(step.inner, &Axis::b, &Axis::a);
    return std::min(by_rows, by_columns);
}

/// Whether `loops` can take several rows at once, as it does those of a matrix product.
bool rows_share(const Step& loops) {
    return loops.batch.size() > 1 && loops.batch[0].b == 0 && loops.batch[1].a == 0;
}

/// Cycles for `loops`, roughly. Its registers lie along the result's rows or along the sum, or hold one
/// entry.
double loop_cycles(const Step& step, Size lanes) {
    const Axis row = step.batch.empty() ? Axis{} : step.batch.front();
    const Axis summed = step.inner.empty() ? Axis{} : step.inner.front();
    const auto outputs = static_cast<double>(volume(step.batch));
    const auto inner = static_cast<double>(volume(step.inner));
    const auto share = [](const Axis& axis, Size width) { // of a register for each position
        const Size registers = (axis.extent + width - 1) / width;
        return static_cast<double>(registers) / static_cast<double>(axis.extent);
    };
    const double passes = inner / static_cast<double>(summed.extent);
    if (row.out == 1 && row.a == 1 && row.extent >= shortest_row(lanes, kernels().has_masks)) {
        const double registers = share(row, row.extent >= lanes || kernels().has_masks ? lanes : lanes / 2);
        const double rows =
            rows_share(step) ? static_cast<double>(std::min<Size>(step.batch[1].extent, 4)) : 1;
        return outputs *
               std::max(registers * (rows > 1 ? 0.6 : 0.7), 2 / (rows * static_cast<double>(row.extent))) *
               (inner + 3 * passes);
    }
    if (summed.a == 1 && summed.b == 1 && summed.extent >= lanes) {
        return outputs * (share(summed, lanes) * inner + 8 * passes);
    }
    return outputs * (0.8 * inner + 2 * passes);
}

bool suits_users_kernel(const Step& step) {
    const auto& kernel = users_kernel();
    return kernel && step.precision == Precision::full && !step.complex && step.rows.size() <= 1 &&
           step.columns.size() <= 1 && step.inner.size() == 1 &&
           kernel->suits(as_matrices({.alpha = 1,
                                      .accumulate = step.accumulate,
                                      .rows = view_of(step.rows),
                                      .columns = view_of(step.columns),
                                      .inner = view_of(step.inner)}));
}

} // namespace

void arrange(Group& group, Member by) {
    std::ranges::stable_sort(group, {}, [by](const Axis& axis) {
        return axis.*by == 0 ? std::numeric_limits<Size>::max() : std::abs(axis.*by);
    });
    for (std::size_t k = 0; k + 1 < group.size();) {
        const Axis& fast = group[k];
        const Axis& slow = group[k + 1];
        if (slow.out == fast.out * fast.extent && slow.a == fast.a * fast.extent &&
            slow.b == fast.b * fast.extent && slow.y == fast.y * fast.extent) {
            group[k].extent *= slow.extent;
            group.erase(group.begin() + static_cast<Size>(k) + 1);
        } else {
            ++k;
        }
    }
}

void choose_kernel(Step& step, bool symmetric) {
    if (suits_users_kernel(step)) {
        step.kernel = Kernel::custom;
        step.custom = users_kernel();
        return;
    }
    const Size lanes = kernels().vector_bytes / ScalarKind{step.precision, step.complex}.bytes();
    const Size rows = volume(step.rows);
    const Size columns = volume(step.columns);
    const Size inner = volume(step.inner);
    const Size narrow = std::min(rows, columns);
    const bool batch_in_lanes = contiguous_extent(step.batch, &Axis::out) >= lanes &&
                                contiguous_extent(step.batch, &Axis::a) >= lanes &&
                                contiguous_extent(step.batch, &Axis::b) >= lanes;
    Step loops = step;
    as_loops(loops, lanes);
    if (narrow == 1 || inner == 1 || batch_in_lanes) {
        step = std::move(loops);
        return;
    }
    const double volume_of_product =
        static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(inner);
    const int long_sides =
        int{rows >= min_blas_side} + int{columns >= min_blas_side} + int{inner >= min_blas_side};
    const bool large = step.complex ? volume_of_product >= min_complex_blas_work
                                    : 2 * std::min(narrow, inner) >= min_blas_side && long_sides >= 2;
    // `dots` packs an input that is not contiguous along the sum, which is cheap for a few lines.
    const bool along_inner = step.inner.size() == 1 && (step.inner[0].a == 1 || step.inner[0].b == 1) &&
                             (step.inner[0].a == 1 || rows < 4) && (step.inner[0].b == 1 || columns < 4);
    if (symmetric && !step.accumulate && narrow >= 24 && suits_blas(step)) {
        step.kernel = Kernel::syrk;
    } else if (large && suits_blas(step)) {
        step.kernel = Kernel::gemm;
    } else if (along_inner && inner >= 16 * lanes && narrow < max_dots_side && !step.complex) {
        step.kernel = Kernel::dots;
        if (columns > rows) {
            swap_inputs(step);
        }
    } else {
        // Tiles are real. A complex product takes four of them, on entries that lie apart.
        const double cycles =
            (as_tiles(step, lanes) + tile_setup_cycles) * static_cast<double>(volume(step.batch));
        // A tall matrix times a small one is read only once.
        const bool is_tall = rows_share(loops) && loops.batch[0].extent == narrow && narrow * inner <= 4096;
        const bool in_cache =
            is_tall || static_cast<double>(rows + columns) * static_cast<double>(inner) <= max_loop_entries;
        if (step.complex ? std::min(narrow, inner) < min_complex_tile_side || in_cache
                         : in_cache && loop_cycles(loops, lanes) < cycles) {
            step = std::move(loops);
        }
    }
}

} // namespace eintrain::detail
