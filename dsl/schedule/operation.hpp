// What the scheduler works on: strided boxes, and operations on them.
#pragma once

#include "../program.hpp"

#include <array>
#include <optional>

namespace eintrain::detail {

/// The extent of each index.
struct Sizes {
    std::array<Size, max_indices> of{};

    double volume(IndexSet indices) const {
        double product = 1;
        for (const int index : Members{indices}) {
            product *= static_cast<double>(of[index]);
        }
        return product;
    }
};

/// A strided tensor in a buffer. Strides count real numbers, so a complex box is two real ones.
struct Box {
    Ref at;
    ScalarKind scalar;
    bool conjugated = false;
    IndexSet indices = 0;
    std::array<Size, max_indices> strides{};
    int label = 0;  ///< an operand's number, or minus that of a temporary
    Size bytes = 0; ///< what a temporary holds of its buffer

    bool has(int index) const { return contains(indices, index); }

    /// Sets index `from` equal to index `to`.
    void merge_index(int from, int to) {
        if (has(from)) {
            strides[to] += strides[from];
            strides[from] = 0;
            indices = (indices & ~only(from)) | only(to);
        }
    }
};

/// The number 1, as a box.
inline Box unit_box(Precision precision) {
    return {.at = {constants_buffer, precision == Precision::full ? 0 : 2 * Size{sizeof(double)}},
            .scalar = {precision, false},
            .label = constants_buffer};
}

/// The box's indices among `subset`, the fastest first.
std::vector<int> fastest_first(const Box& box, IndexSet subset = ~IndexSet{0});

/// Two indices over which a result is symmetric. `first` numbers their unordered pairs.
struct IndexPair {
    int first;
    int second;
    Size extent;
};

/// `out = scale * a * b * y`, summed over the indices that `out` lacks, unless `kernel` says otherwise.
struct Operation {
    Box out;
    Box a;
    std::optional<Box> b;
    std::optional<Box> y;
    Scale scale;
    bool accumulate = false;
    bool sums_chunks = false;
    std::optional<Kernel> kernel; ///< empty if lowering is to choose
    int function = 0;
    std::vector<IndexPair> pairs;

    IndexSet indices() const { return out.indices | a.indices | (b ? b->indices : 0) | (y ? y->indices : 0); }
};

/// Whether b is a again, with other indices for its rows, so that the result is a symmetric matrix.
bool is_self_product(const Operation& operation, const Sizes& sizes);

/// Picks the kernel and the loop order, and appends the steps.
void lower(const Operation& operation, const Sizes& sizes, std::vector<Step>& steps);

} // namespace eintrain::detail
