// A long index that several factors share goes into the vector lanes, and is walked in chunks.
// Temporaries then have the length of a chunk, and stay in cache.
#include "product.hpp"

#include <algorithm>

namespace eintrain::detail {
namespace {

constexpr Size min_lane_extent = 16;

constexpr double chunk_budget_bytes = 0x1p16;
constexpr double max_chunk_bytes = 0x1p27;

/// A node of the contraction tree, with two inputs or, once fused, three.
struct Contraction {
    std::array<int, 3> inputs{-1, -1, -1}; ///< a, b and y
    IndexSet result = 0;
    std::optional<Kernel> kernel;
    bool absorbed = false;
};

class LaneScheduler {
public:
    LaneScheduler(Builder& builder, const ProductTerm& term, const Order& order, int lane)
        : builder_(builder), term_(term), lane_(only(lane)), leaves_(static_cast<int>(term.factors.size())) {
        for (const Factor& factor : term.factors) {
            indices_.push_back(factor.box.indices);
            boxes_.push_back(factor.box);
            real_ = real_ && !factor.box.scalar.complex;
        }
        for (const Pair& pair : std::span(order.pairs, order.count)) {
            indices_.push_back(pair.result);
            tree_.push_back({{pair.left, pair.right, -1}, pair.result});
            if (real_ && !absorb(pair.left, pair.right)) {
                absorb(pair.right, pair.left);
            }
        }
        boxes_.resize(indices_.size());
    }

    bool schedule() {
        // Chunks are whole tiles, and from one to a few blocks of `dots`.
        const Size bytes = ScalarKind{term_.out.scalar.precision}.bytes();
        const Size chunk_granule = 6 * kernels().vector_bytes / bytes;
        const Size min_chunk = kernels().dot_block_bytes / bytes;
        const Size max_chunk = 4 * min_chunk;
        const double row_bytes = chunk_rows() * static_cast<double>(term_.out.scalar.bytes());
        if (row_bytes * static_cast<double>(min_chunk) > max_chunk_bytes) {
            return false;
        }
        const Size extent = term_.sizes.of[first_of(lane_)];
        const double fitting =
            row_bytes > 0 ? chunk_budget_bytes / row_bytes : static_cast<double>(extent) / 32;
        const Size longest = std::clamp(static_cast<Size>(fitting) / min_chunk * min_chunk,
                                        row_bytes > 0 ? min_chunk : 2 * max_chunk,
                                        row_bytes > 0 ? max_chunk : extent + 2 * max_chunk);
        const Size chunks = (extent + longest - 1) / longest;
        chunk_ = ((extent + chunks - 1) / chunks + chunk_granule - 1) / chunk_granule * chunk_granule;

        // What the lanes need comes first, and what needs their sum comes last.
        std::vector<bool> after(indices_.size());
        for (std::size_t k = 0; k < tree_.size(); ++k) {
            const auto [a, b, y] = tree_[k].inputs;
            after[leaves_ + k] = in_lanes(tree_[k]) || after[a] || after[b];
            if (!after[leaves_ + k]) {
                add_plain(k);
            }
        }
        add_lanes();
        for (std::size_t k = 0; k < tree_.size(); ++k) {
            if (after[leaves_ + k] && !in_lanes(tree_[k])) {
                add_plain(k);
            }
        }
        return true;
    }

private:
    double volume(IndexSet indices) const { return term_.sizes.volume(indices & ~lane_); }

    bool in_lanes(const Contraction& node) const {
        return ((indices_[node.inputs[0]] | indices_[node.inputs[1]]) & lane_) != 0;
    }

    /// out(m,n) = W(m,j,k) X(k,n) Y(j,n)
    bool fits_tiles(IndexSet w, IndexSet x, IndexSet y, IndexSet out) const {
        const IndexSet summed = (x | y) & ~lane_;
        return (x & y) == lane_ && (out & lane_) != 0 && (w & lane_) == 0 && (summed & out) == 0 &&
               w == (summed | (out & ~lane_)) && volume(x) >= std::max(volume(y), 2.0) &&
               volume(y) <= max_outer && volume(out) < 3 * volume(x);
    }

    /// out(j,i,m) = Y(j,n) X(i,n) Z(m,n), where Z has the most rows.
    bool fits_dots(IndexSet x, IndexSet z, IndexSet y, IndexSet out) const {
        return (x & y) == lane_ && (x & z) == lane_ && (y & z) == lane_ && out == ((x | y | z) & ~lane_) &&
               volume(y) <= volume(x) && volume(x) <= volume(z) && volume(z) > 1;
    }

    /// Lets the newest node do the work of its input `child` too, if one kernel can do both.
    bool absorb(int child, int other) {
        if (child < leaves_ || tree_[child - leaves_].kernel) {
            return false;
        }
        Contraction& below = tree_[child - leaves_];
        Contraction& node = tree_.back();
        std::array<int, 3> roles{below.inputs[0], below.inputs[1], other};
        std::ranges::sort(roles);
        do {
            const auto [a, b, y] = roles;
            const bool tiles = fits_tiles(indices_[a], indices_[b], indices_[y], node.result);
            if (tiles || fits_dots(indices_[a], indices_[b], indices_[y], node.result)) {
                node = {roles, node.result, tiles ? Kernel::fused_tiles : Kernel::fused_dots};
                below.absorbed = true;
                return true;
            }
        } while (std::ranges::next_permutation(roles).found);
        return false;
    }

    /// How many rows of a chunk's length the temporaries have.
    double chunk_rows() const {
        double rows = 0;
        for (const Factor& factor : term_.factors) {
            rows += factor.pair ? volume(factor.box.indices) : 0;
        }
        for (const Contraction& node : tree_) {
            rows += !node.absorbed && &node != &tree_.back() && (node.result & lane_) != 0
                        ? volume(node.result)
                        : 0;
        }
        return rows;
    }

    Box chunk_temporary(IndexSet indices, const Box& like, ScalarKind scalar) {
        std::vector<int> order = fastest_first(like, indices & ~lane_);
        order.insert(order.begin(), first_of(lane_));
        for (const int index : Members{indices & ~like.indices & ~lane_}) {
            order.push_back(index);
        }
        return builder_.chunk_temporary(order, scalar, term_.sizes, chunk_);
    }

    Operation operation_of(std::size_t number) {
        const Contraction& node = tree_[number];
        const auto [a, b, y] = node.inputs;
        Operation operation{.a = boxes_[a], .b = boxes_[b], .kernel = node.kernel};
        if (y >= 0) {
            operation.y = boxes_[y];
        }
        if (number + 1 == tree_.size()) {
            operation.out = term_.out;
            operation.scale = term_.scale;
            operation.accumulate = term_.accumulate;
        } else if ((node.result & lane_) != 0) {
            operation.out = chunk_temporary(node.result, boxes_[a], boxes_[a].scalar | boxes_[b].scalar);
        } else if (y >= 0) {
            std::vector<int> order;
            for (const int input : {b, a, y}) {
                std::ranges::copy(fastest_first(boxes_[input], ~lane_), std::back_inserter(order));
            }
            operation.out = builder_.temporary(order, boxes_[a].scalar, term_.sizes);
        } else {
            operation.out = temporary_for(builder_, boxes_[a], boxes_[b], node.result, term_.sizes);
        }
        boxes_[leaves_ + number] = operation.out;
        return operation;
    }

    void add_plain(std::size_t number) {
        const Operation operation = operation_of(number);
        builder_.add(operation, term_.sizes);
        builder_.release(operation.a);
        builder_.release(boxes_[tree_[number].inputs[1]]);
    }

    void add_lanes() {
        std::vector<Operation> operations;
        std::vector<Box> needed_throughout;
        const auto release = [&](const Box& box) {
            box.at.buffer == chunk_buffer ? builder_.release(box) : needed_throughout.push_back(box);
        };
        for (int k = 0; k < leaves_; ++k) {
            if (const auto& pair = term_.factors[k].pair) {
                const Box rows = boxes_[k];
                boxes_[k] = chunk_temporary(rows.indices, rows, rows.scalar);
                operations.push_back(
                    {.out = boxes_[k], .a = rows, .kernel = Kernel::pair_products, .pairs = {*pair}});
                release(rows);
            }
        }
        for (std::size_t k = 0; k < tree_.size(); ++k) {
            if (!tree_[k].absorbed && in_lanes(tree_[k])) {
                operations.push_back(operation_of(k));
                for (const int input : std::span(tree_[k].inputs.data(), tree_[k].kernel ? 3 : 2)) {
                    release(boxes_[input]);
                }
            }
        }
        builder_.add_chunked(std::move(operations), term_.sizes, first_of(lane_), chunk_);
        for (const Box& box : needed_throughout) {
            builder_.release(box);
        }
    }

    Builder& builder_;
    const ProductTerm& term_;
    IndexSet lane_;
    int leaves_;
    bool real_ = true;
    Size chunk_ = 0;
    std::vector<IndexSet> indices_; ///< of the factors, then of the results
    std::vector<Box> boxes_;
    std::vector<Contraction> tree_;
};

} // namespace

int lane_index(const ProductTerm& term) {
    int best = -1;
    for (const int index : Members{term.network().lane_candidates()}) {
        // A stack of matrices, each contiguous, is better taken matrix by matrix.
        const bool suits = std::ranges::all_of(term.factors, [index](const Factor& factor) {
            return !factor.box.has(index) || std::abs(factor.box.strides[index]) <= 2 ||
                   std::popcount(factor.box.indices) <= 2;
        });
        const Size extent = term.sizes.of[index];
        best =
            suits && extent >= min_lane_extent && (best < 0 || extent > term.sizes.of[best]) ? index : best;
    }
    return best;
}

bool schedule_in_lanes(Builder& builder, const ProductTerm& term, const Order& order, int lane) {
    return LaneScheduler(builder, term, order, lane).schedule();
}

} // namespace eintrain::detail
