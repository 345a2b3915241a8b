// A sparse matrix as independent dense ones: the connected components of its rows and columns.
#pragma once

#include <eintrain/dsl/factorise.hpp>

#include <numeric>

#include "rows.hpp"

namespace eintrain::detail {

/// The distinct boxes that the pieces have on one side of the split.
struct BoxList {
    std::size_t first_mode;
    std::size_t modes;
    std::vector<std::size_t> of_piece; ///< each piece's box
    std::vector<std::size_t> sample;   ///< a piece for each box
    std::vector<std::size_t> volume;
    std::vector<std::size_t> component;
    std::vector<std::size_t> start; ///< each box's first row or column in its component

    /// The pieces lie on a grid, so boxes that begin alike are equal.
    BoxList(const Pattern& pattern, std::size_t first, std::size_t count) : first_mode(first), modes(count) {
        std::vector<std::size_t> begins;
        std::vector<std::size_t> distinct;
        for (std::size_t piece = 0; piece < pattern.pieces(); ++piece) {
            for (std::size_t mode = first; mode < first + count; ++mode) {
                begins.push_back(pattern.begin(piece, mode));
            }
        }
        of_piece = distinct_rows<std::size_t>(begins, count, distinct);
        sample.resize(distinct.size() / count);
        for (std::size_t piece = 0; piece < pattern.pieces(); ++piece) {
            sample[of_piece[piece]] = piece;
        }
        for (const std::size_t piece : sample) {
            std::size_t& product = volume.emplace_back(1);
            for (std::size_t mode = first; mode < first + count; ++mode) {
                product *= pattern.extent(piece, mode);
            }
        }
    }

    std::size_t size() const { return sample.size(); }
};

template <class T>
class Components {
public:
    using Matrix = Tensor<T, 2>;

    explicit Components(const SparseMatrix<T>& input)
        : pattern_(*input.pattern), points_(input.points), rows_(pattern_, 0, input.row_modes),
          columns_(pattern_, input.row_modes, pattern_.order() - input.row_modes) {
        const std::size_t count = connect();
        std::vector<std::array<std::size_t, 2>> shapes(count);
        for (const int side : {0, 1}) {
            BoxList& boxes = side == 0 ? rows_ : columns_;
            for (std::size_t box = 0; box < boxes.size(); ++box) {
                boxes.start.push_back(shapes[boxes.component[box]][side]);
                shapes[boxes.component[box]][side] += boxes.volume[box];
            }
        }
        for (const auto& shape : shapes) {
            matrices.emplace_back(shape);
        }
        for (std::size_t piece = 0; piece < pattern_.pieces(); ++piece) {
            const std::size_t row = rows_.of_piece[piece];
            const std::size_t column = columns_.of_piece[piece];
            Matrix& matrix = matrices[rows_.component[row]];
            for (std::size_t k = 0; k < rows_.volume[row]; ++k) {
                std::copy_n(&input.values[pattern_.start(piece) + k * columns_.volume[column]],
                            columns_.volume[column],
                            &matrix.array()(rows_.start[row] + k, columns_.start[column]));
            }
        }
    }

    /// In the order of their first columns.
    std::vector<Matrix> matrices;

    /// The entries of a dense row-major tensor over the row modes, for the rows of each component.
    std::vector<std::vector<RealOf<T>>> row_entries(std::span<const RealOf<T>> dense) const {
        std::vector<std::vector<RealOf<T>>> entries(matrices.size());
        for (std::size_t box = 0; box < rows_.size(); ++box) {
            for (std::size_t k = 0; k < rows_.volume[box]; ++k) {
                std::size_t place = 0;
                for (std::size_t mode = rows_.modes, rest = k, stride = 1; mode-- > 0;
                     stride *= pattern_.shape()[mode]) {
                    const std::size_t extent = pattern_.extent(rows_.sample[box], mode);
                    place += (pattern_.begin(rows_.sample[box], mode) + rest % extent) * stride;
                    rest /= extent;
                }
                entries[rows_.component[box]].push_back(dense[place]);
            }
        }
        return entries;
    }

    /// The sparse tensor (rows…, k) of one factor for each component.
    SparseFactor<T> left(const std::vector<Matrix>& factors) const { return assemble(factors, rows_, true); }

    /// The sparse tensor (k, columns…).
    SparseFactor<T> right(const std::vector<Matrix>& factors) const {
        return assemble(factors, columns_, false);
    }

private:
    /// Joins the columns that share a row. Returns the number of components.
    std::size_t connect() {
        std::vector<std::size_t> parent(columns_.size());
        std::iota(parent.begin(), parent.end(), 0);
        const auto root = [&](std::size_t box) {
            while (parent[box] != box) {
                box = parent[box] = parent[parent[box]];
            }
            return box;
        };
        const auto column_of_row = [&](std::size_t row) { return columns_.of_piece[rows_.sample[row]]; };
        for (std::size_t piece = 0; piece < pattern_.pieces(); ++piece) {
            const std::size_t first = root(columns_.of_piece[piece]);
            const std::size_t second = root(column_of_row(rows_.of_piece[piece]));
            parent[std::max(first, second)] = std::min(first, second);
        }
        std::size_t count = 0;
        for (std::size_t box = 0; box < columns_.size(); ++box) {
            columns_.component.push_back(root(box) == box ? count++ : columns_.component[root(box)]);
        }
        for (std::size_t box = 0; box < rows_.size(); ++box) {
            rows_.component.push_back(columns_.component[column_of_row(box)]);
        }
        return count;
    }

    SparseFactor<T> assemble(const std::vector<Matrix>& factors, const BoxList& boxes,
                             bool inner_last) const {
        std::vector<std::size_t> starts{0};
        for (const Matrix& factor : factors) {
            starts.push_back(starts.back() + factor.extent(inner_last ? 1 : 0));
        }
        const auto append = [&](std::vector<std::size_t>& list, std::size_t inner, const auto& outer) {
            list.insert(list.end(), inner_last ? 0 : 1, inner);
            for (std::size_t mode = boxes.first_mode; mode < boxes.first_mode + boxes.modes; ++mode) {
                list.push_back(outer(mode));
            }
            list.insert(list.end(), inner_last ? 1 : 0, inner);
        };
        std::vector<std::size_t> shape;
        std::vector<std::size_t> begins;
        std::vector<std::size_t> extents;
        std::vector<T> values;
        append(shape, starts.back(), [&](std::size_t mode) { return pattern_.shape()[mode]; });
        for (std::size_t box = 0; box < boxes.size(); ++box) {
            const std::size_t component = boxes.component[box];
            const std::size_t rank = starts[component + 1] - starts[component];
            // Points stay points; a block takes the component's whole inner range.
            const std::size_t step = points_ ? 1 : rank;
            for (std::size_t inner = 0; inner < rank; inner += step) {
                append(begins, starts[component] + inner,
                       [&](std::size_t mode) { return pattern_.begin(boxes.sample[box], mode); });
                append(extents, step,
                       [&](std::size_t mode) { return pattern_.extent(boxes.sample[box], mode); });
            }
            const auto& factor = factors[component].array();
            for (std::size_t k = 0; k < rank * boxes.volume[box]; ++k) {
                values.push_back(
                    inner_last ? factor(boxes.start[box] + k / rank, k % rank)
                               : factor(k / boxes.volume[box], boxes.start[box] + k % boxes.volume[box]));
            }
        }
        extents.resize(points_ ? 0 : extents.size());
        SparseFactor<T> result{
            std::make_shared<const Pattern>(std::move(shape), std::move(begins), std::move(extents)),
            Tensor<T, 1>({values.size()})};
        std::ranges::copy(values, result.values.data());
        return result;
    }

    const Pattern& pattern_;
    bool points_;
    BoxList rows_;
    BoxList columns_;
};

} // namespace eintrain::detail
