// The product of two operands at coordinates, a row of the result at a time (Gustavson, 1978).
#include "multiply.hpp"
#include "rows.hpp"

#include <eintrain/dsl/tensor.hpp>

#include <bit>
#include <limits>
#include <utility>

namespace eintrain::detail {
namespace {

/// Some modes of an operand's points, numbered in lexicographic order.
struct Numbered {
    std::vector<std::size_t> numbers;   ///< by point
    std::vector<std::size_t> positions; ///< by number; empty if a number is its own position
    std::size_t count = 0;
    std::size_t width = 0;

    /// From `width` positions for each of so many points.
    Numbered(std::vector<std::size_t> table, std::size_t points, std::size_t width) : width(width) {
        const std::size_t largest = table.empty() ? 0 : *std::ranges::max_element(table);
        // A table over the whole mode is quicker than sorting, unless it is mostly empty.
        if (width == 0 || (width == 1 && largest <= 8 * points + 1024)) {
            count = largest + 1;
            numbers = std::move(table);
            numbers.resize(points);
        } else {
            numbers = distinct_rows<std::size_t>(table, width, positions);
            count = positions.size() / width;
        }
    }

    std::size_t* write(std::size_t number, std::size_t* to) const {
        if (positions.empty()) {
            *to = number;
            return to + width;
        }
        return std::copy_n(positions.data() + number * width, width, to);
    }
};

/// A matrix by rows.
template <class T>
struct Compressed {
    struct Entry {
        std::size_t column;
        T value;
    };

    std::vector<std::size_t> starts;
    std::vector<Entry> entries;

    Compressed(std::span<const std::size_t> rows, std::size_t count, const std::size_t* columns,
               const T* values)
        : starts(count + 2), entries(rows.size()) {
        for (const std::size_t row : rows) {
            ++starts[row + 2];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (std::size_t k = 0; k < rows.size(); ++k) {
            entries[starts[rows[k] + 1]++] = {columns[k], values[k]};
        }
    }

    std::span<const Entry> row(std::size_t number) const {
        return {entries.data() + starts[number], entries.data() + starts[number + 1]};
    }

    /// How many entries the rows have that another matrix's row names.
    std::size_t entries_in(std::span<const Entry> rows) const {
        std::size_t count = 0;
        for (const Entry& entry : rows) {
            count += row(entry.column).size();
        }
        return count;
    }
};

/// A set of numbers that gives them up in order, at a cost that follows its size: bits for the numbers, bits
/// for the words of those that are in use, and so on.
class OrderedSet {
public:
    explicit OrderedSet(std::size_t limit) {
        do {
            limit = limit / 64 + 1;
            levels_[depth_++].resize(limit);
        } while (limit > 1);
    }

    void insert(std::size_t number) {
        for (int level = 0; level < depth_; ++level, number /= 64) {
            levels_[level][number / 64] |= only(static_cast<int>(number % 64));
        }
    }

    /// Empties the set, and returns the end of what it has written.
    std::size_t* drain(std::size_t* to, std::size_t* scratch) {
        std::size_t* from = depth_ % 2 == 0 ? to : scratch;
        std::size_t* into = depth_ % 2 == 0 ? scratch : to;
        std::size_t* end = from + 1;
        *from = 0;
        for (int level = depth_ - 1; level >= 0; --level, std::swap(from, into)) {
            std::size_t* next = into;
            for (const std::size_t word : std::span(from, end)) {
                for (const int bit : Members{std::exchange(levels_[level][word], 0)}) {
                    *next++ = 64 * word + bit;
                }
            }
            end = next;
        }
        return end;
    }

private:
    std::array<std::vector<std::uint64_t>, 11> levels_;
    int depth_ = 0;
};

/// Adds up rows of a matrix, and gives the entries of the sum in order.
template <class T>
class RowSum {
public:
    using Entry = typename Compressed<T>::Entry;

    explicit RowSum(std::size_t columns) : columns_(columns), set_(columns) {}

    /// `factors` says which rows, and how much of each.
    std::span<const Entry> of(std::span<const Entry> factors, const Compressed<T>& matrix) {
        const auto for_each_term = [&](const auto& add) {
            for (const auto& [row, factor] : factors) {
                for (const auto& [column, value] : matrix.row(row)) {
                    add(column, factor * value);
                }
            }
        };
        const std::size_t terms = matrix.entries_in(factors);
        found_.resize(std::max(found_.size(), std::min(terms, std::max(columns_, few))));
        if (terms <= few && columns_ <= std::numeric_limits<std::int32_t>::max() / few) {
            return by_counting(for_each_term);
        }
        sums_.resize(columns_);
        used_.resize(2 * columns_ + 2);
        for_each_term([&](std::size_t column, T term) {
            sums_[column] += term;
            set_.insert(column);
        });
        Entry* end = found_.data();
        for (const std::size_t column :
             std::span(used_.data(), set_.drain(used_.data(), used_.data() + columns_ + 1))) {
            *end++ = {column, std::exchange(sums_[column], T{0})};
        }
        return {found_.data(), end};
    }

private:
    /// So few terms find their places soonest by counting the smaller ones, which takes no branch.
    static constexpr std::size_t few = 32;

    std::span<const Entry> by_counting(const auto& for_each_term) {
        using Keys [[gnu::vector_size(16)]] = std::int32_t;
        std::int32_t keys[few + 4];
        Entry terms[few];
        std::size_t count = 0;
        for_each_term([&](std::size_t column, T term) {
            keys[count] = static_cast<std::int32_t>(column * few + count);
            terms[count++] = {column, term};
        });
        std::fill_n(keys + count, 4, 0);
        for (std::size_t first = 0; first < count; first += 4) {
            const Keys own{keys[first], keys[first + 1], keys[first + 2], keys[first + 3]};
            Keys places{};
            for (std::size_t other = 0; other < count; ++other) {
                places -= keys[other] < own;
            }
            for (std::size_t k = first; k < std::min(first + 4, count); ++k) {
                found_[places[k - first]] = terms[k];
            }
        }
        std::size_t distinct = std::min<std::size_t>(count, 1);
        for (std::size_t k = 1; k < count; ++k) {
            if (found_[k].column == found_[distinct - 1].column) {
                found_[distinct - 1].value += found_[k].value;
            } else {
                found_[distinct++] = found_[k];
            }
        }
        return {found_.data(), distinct};
    }

    std::size_t columns_;
    OrderedSet set_;
    std::vector<T> sums_;
    std::vector<std::size_t> used_;
    std::vector<Entry> found_;
};

/// Appends the positions of an operand's points along some indices, in the order of those.
std::vector<std::size_t> table_of(const Call& call, const Node& node, IndexSet indices,
                                  std::vector<std::size_t> table = {}) {
    const Pattern& pattern = **sparse_operand(call, node).pattern;
    const auto slots =
        call.formula->slots.subspan(call.formula->modes[node.first_mode].first_slot, pattern.order());
    const std::size_t width = std::popcount(indices);
    std::size_t column = table.size();
    table.resize(table.size() + pattern.entries() * width);
    for (const int index : Members{indices}) {
        const std::size_t mode = std::ranges::find(slots, index) - slots.begin();
        for (std::size_t point = 0, points = pattern.entries(), order = pattern.order(); point < points;
             ++point) {
            table[column + point * width] = pattern.begins()[point * order + mode];
        }
        ++column;
    }
    return table;
}

template <class T>
void multiply_rows(const Call& call, const Node& left, const Node& right, T scale) {
    const IndexSet summed = left.free & right.free;
    const auto numbered = [&](const Node& node) {
        return Numbered(table_of(call, node, node.free & ~summed),
                        (*sparse_operand(call, node).pattern)->entries(), std::popcount(node.free & ~summed));
    };
    const Numbered rows = numbered(left);
    const Numbered columns = numbered(right);
    const std::size_t split = rows.numbers.size();
    const Numbered inner(table_of(call, right, summed, table_of(call, left, summed)),
                         split + columns.numbers.size(), std::popcount(summed));
    const Compressed<T> first(rows.numbers, rows.count, inner.numbers.data(),
                              static_cast<const T*>(sparse_operand(call, left).values));
    const Compressed<T> second(std::span(inner.numbers).subspan(split), inner.count, columns.numbers.data(),
                               static_cast<const T*>(sparse_operand(call, right).values));

    std::size_t most = 0;
    for (std::size_t row = 0; row < rows.count; ++row) {
        most += std::min(second.entries_in(first.row(row)), columns.count);
    }
    const std::size_t order = rows.width + columns.width;
    check_bytes(static_cast<double>(most) * static_cast<double>(order * sizeof(std::size_t) + sizeof(T)));
    std::vector<std::size_t> positions;
    std::vector<T> values;
    positions.reserve(most * order + 1);
    values.reserve(most);
    advise_huge_pages(positions.data(), positions.capacity() * sizeof(std::size_t));
    advise_huge_pages(values.data(), values.capacity() * sizeof(T));

    RowSum<T> sum(columns.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
        const auto found = sum.of(first.row(row), second);
        positions.resize((values.size() + found.size()) * order + 1);
        std::size_t* position = positions.data() + values.size() * order;
        for (const auto& [column, value] : found) {
            if (scale * value != T{0}) {
                position = columns.write(column, rows.write(row, position));
                values.push_back(scale * value);
            }
        }
    }
    positions.resize(values.size() * order);
    const SparseOperand& target = sparse_operand(call, call.formula->nodes[Formula::target]);
    target.replace(
        target.tensor,
        std::make_shared<const Pattern>(std::vector<std::size_t>(call.extents, call.extents + order),
                                        std::move(positions), std::vector<std::size_t>{}),
        values.data());
}

} // namespace

bool run_row_wise(const SparseContext& context) {
    const Call& call = context.call;
    const Formula& formula = *call.formula;
    const Node& target = formula.nodes[Formula::target];
    if (formula.summary.sparse_operands != 3 || formula.summary.assignment != Assignment::assign ||
        !target.sparse || !is_plain_product(formula) ||
        sparse_operand(call, target).storage != Storage::points || formula.modes.empty() ||
        formula.modes[0].sized || formula.modes[target.end_mode - 1].end_slot != target.end_mode ||
        context.explanation != nullptr) {
        return false;
    }
    std::vector<const Node*> tensors;
    for (const Node& node : formula.nodes.subspan(Formula::root)) {
        if (node.kind == NodeKind::tensor) {
            tensors.push_back(&node);
        }
    }
    if (tensors.size() != 2 || !is_whole_at_points(call, *tensors[0]) ||
        !is_whole_at_points(call, *tensors[1])) {
        return false;
    }
    // The target's indices are the first, in its order. Rows must come before columns.
    const bool swapped = !contains(tensors[0]->free, 0);
    const Node& left = *tensors[swapped ? 1 : 0];
    const Node& right = *tensors[swapped ? 0 : 1];
    if ((left.free ^ right.free) != target.free || !std::has_single_bit((left.free & target.free) + 1)) {
        return false;
    }
    formula.summary.precision == Precision::full ? multiply_rows(call, left, right, scale_of<double>(call))
                                                 : multiply_rows(call, left, right, scale_of<float>(call));
    return true;
}

} // namespace eintrain::detail
