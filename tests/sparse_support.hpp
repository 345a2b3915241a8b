// Random sparse tensors, and their dense copies by plain loops.
#pragma once

#include "support.hpp"

namespace testing {

template <class T, std::size_t N>
eintrain::Tensor<T, N> dense_copy(const eintrain::Tensor<T, N>& tensor) {
    return tensor;
}

template <class T, std::size_t N, eintrain::Storage S>
eintrain::Tensor<T, N> dense_copy(const eintrain::SparseTensor<T, N, S>& tensor) {
    eintrain::Tensor<T, N> dense(tensor.shape());
    for (const auto& [position, value] : tensor.entries()) {
        dense.array()[position] += value;
    }
    return dense;
}

/// Blocks come from cutting the box again and again, so that they lie on no common grid.
template <std::size_t N>
void add_random_blocks(std::vector<eintrain::Block<N>>& blocks, eintrain::Block<N> box,
                       std::mt19937_64& engine, int depth) {
    const std::size_t mode = engine() % N;
    if (depth > 0 && box.extents[mode] > 1) {
        eintrain::Block<N> rest = box;
        box.extents[mode] = 1 + engine() % (box.extents[mode] - 1);
        rest.begin[mode] += box.extents[mode];
        rest.extents[mode] -= box.extents[mode];
        add_random_blocks(blocks, box, engine, depth - 1);
        add_random_blocks(blocks, rest, engine, depth - 1);
    } else if (engine() % 5 < 2) {
        blocks.push_back(box);
    }
}

template <class Sparse>
Sparse random_sparse(std::mt19937_64& engine, const typename Sparse::Shape& shape) {
    constexpr std::size_t order = Sparse::order();
    std::vector<eintrain::Block<order>> blocks;
    add_random_blocks(blocks, {{}, shape}, engine, Sparse::storage == eintrain::Storage::blocks ? 4 : 8);
    eintrain::BlockTensor<typename Sparse::value_type, order> tensor(shape, blocks);
    fill_random(tensor.values(), engine);
    if constexpr (Sparse::storage == eintrain::Storage::blocks) {
        return tensor;
    } else {
        return Sparse(shape, tensor.entries());
    }
}

} // namespace testing
