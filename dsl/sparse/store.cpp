// Gives a sparse target the pattern and the entries of a computed value.
#include "multiply.hpp"

#include <eintrain/dsl/error.hpp>

#include <algorithm>

namespace eintrain::detail {
namespace {

std::vector<std::size_t> target_shape(const Call& call, const SparseOperand& target, bool keeps_shape) {
    if (keeps_shape) {
        return (*target.pattern)->shape();
    }
    std::vector<std::size_t> shape;
    const Formula& formula = *call.formula;
    for (const Mode& mode : formula.modes.first(formula.nodes[Formula::target].end_mode)) {
        Size extent = 1;
        for (int slot = mode.first_slot; slot < mode.end_slot; ++slot) {
            if (__builtin_mul_overflow(extent, call.extents[formula.slots[slot]], &extent)) {
                fail("a mode of the result is longer than 2^63");
            }
        }
        shape.push_back(static_cast<std::size_t>(extent));
    }
    return shape;
}

/// The value's boxes become the blocks. The target has one index a mode, so they are stored alike.
void store_blocks(const Call& call, const SparseOperand& target, const Pieces& value) {
    std::vector<std::size_t> begins;
    std::vector<std::size_t> extents;
    const bool empty = value.entries() == 0;
    for (const Side& side : std::span(value.sides).first(empty ? 0 : value.sides.size())) {
        begins.push_back(static_cast<std::size_t>(side.begin));
        extents.push_back(static_cast<std::size_t>(side.extent));
    }
    target.replace(target.tensor,
                   std::make_shared<const Pattern>(target_shape(call, target, false), std::move(begins),
                                                   std::move(extents)),
                   value.data);
}

template <class T>
class PointList {
public:
    explicit PointList(std::vector<std::size_t> shape) : shape_(std::move(shape)) {}

    /// The target's own entries, but for those that the assignment names if it overwrites them.
    void add_old(const Call& call, const SparseOperand& target) {
        const std::vector<std::size_t> positions = (*target.pattern)->positions();
        std::vector<bool> named((*target.pattern)->entries());
        if (call.formula->summary.assignment == Assignment::assign) {
            for_each_entry(pieces_of(call, call.formula->nodes[Formula::target]),
                           [&](const Size* /*position*/, Size offset) { named[offset] = true; });
        }
        for (std::size_t k = 0; k < named.size(); ++k) {
            if (!named[k]) {
                std::copy_n(&positions[k * shape_.size()], shape_.size(), std::back_inserter(positions_));
                values_.push_back(static_cast<const T*>(target.values)[k]);
            }
        }
    }

    void add_new(const Call& call, const SparseOperand& target, const Pieces& value) {
        for_each_entry(value, [&](const Size* position, Size offset) {
            const T entry = reinterpret_cast<const T*>(value.data)[offset];
            if (entry == T{0} && target.storage != Storage::blocks) {
                return;
            }
            append_position(call, value, position, {target.slices, shape_.size()}, positions_);
            values_.push_back(entry);
        });
    }

    void store(const SparseOperand& target) {
        std::vector<std::size_t> places;
        const auto pattern = sorted_points(shape_, positions_, places);
        std::vector<T> sums(pattern->entries());
        for (std::size_t k = 0; k < places.size(); ++k) {
            sums[places[k]] += values_[k];
        }
        if (target.storage == Storage::blocks || std::ranges::count(sums, T{0}) == 0) {
            return target.replace(target.tensor, pattern, sums.data());
        }
        // Entries have cancelled.
        const std::vector<std::size_t> positions = pattern->positions();
        positions_.clear();
        values_.clear();
        for (std::size_t k = 0; k < sums.size(); ++k) {
            if (sums[k] != T{0}) {
                std::copy_n(&positions[k * shape_.size()], shape_.size(), std::back_inserter(positions_));
                values_.push_back(sums[k]);
            }
        }
        store(target);
    }

private:
    std::vector<std::size_t> shape_;
    std::vector<std::size_t> positions_;
    std::vector<T> values_;
};

template <class T>
void store_points(const Call& call, const SparseOperand& target, const Pieces& value) {
    const Formula& formula = *call.formula;
    const bool keeps_shape =
        target.pattern != nullptr && (formula.nodes[Formula::target].end_mode == 0 || formula.modes[0].sized);
    PointList<T> points(target_shape(call, target, keeps_shape));
    if (keeps_shape) {
        points.add_old(call, target);
    }
    points.add_new(call, target, value);
    points.store(target);
}

} // namespace

void append_position(const Call& call, const Pieces& value, const Size* position,
                     std::span<const Slice> slices, std::vector<std::size_t>& positions) {
    const Formula& formula = *call.formula;
    const Mode* mode = formula.modes.data();
    for (const Slice& slice : slices) {
        Size place = 0;
        for (int slot = slice.step == 0 ? 0 : mode->first_slot; slice.step != 0 && slot < mode->end_slot;
             ++slot) {
            place = place * call.extents[formula.slots[slot]] + position[value.place_of(formula.slots[slot])];
        }
        mode += slice.step == 0 ? 0 : 1;
        positions.push_back(static_cast<std::size_t>(slice.begin + place * slice.step));
    }
}

void store_in_target(const Call& call, const Pieces& value) {
    const auto& target = *static_cast<const SparseOperand*>(call.data[0]);
    const Formula& formula = *call.formula;
    const int modes = formula.nodes[Formula::target].end_mode;
    if (target.storage == Storage::blocks && formula.modes[modes - 1].end_slot == modes &&
        static_cast<int>(value.rank()) == modes) {
        return store_blocks(call, target, value);
    }
    with_type(value.scalar, [&]<class T>(T /*kind*/) { store_points<T>(call, target, value); });
}

} // namespace eintrain::detail
