// Stages 4 and 5 at compile time: a dense formula as steps on small temporaries.
//
// A long index has the extent of one block here, one to four vectors. The steps that have it run once for
// each block.
#pragma once

#include <eintrain/dsl/nest/cases.hpp>

namespace eintrain::detail {

/// A tensor with constant strides. The imaginary parts of a complex one follow all its real parts.
template <int Indices>
struct StaticBox {
    static constexpr int nowhere = -1;

    int place = nowhere; ///< an operand's number, or that of a temporary after them; an input is 1 without
    IndexSet indices = 0;
    bool complex = false;
    bool conjugated = false;
    int fastest = -1;
    Size entries = 1; ///< of a temporary, or 0 once it is seen through a delta
    Size strides[Indices + 1]{};

    /// Sets index `from` equal to index `to`.
    constexpr void merge_index(int from, int to) {
        if (contains(indices, from)) {
            strides[to] += strides[from];
            strides[from] = entries = 0;
            indices = (indices & ~only(from)) | only(to);
        }
    }
};

enum class StaticWork : unsigned char {
    load,     ///< out = the operand `node`
    multiply, ///< out = scale * a * y * b, summed over the indices that out lacks
    divide,   ///< out = a / b
    function, ///< out = the function `node` of a
    pairs,    ///< out = the products of two rows of a; `node` numbers the twins
    total,    ///< out = a, summed over the lanes
    store     ///< the target takes a
};

/// A constant, times the numbers with these operand numbers.
struct StaticScale {
    double constant = 1;
    IndexSet numbers = 0;

    constexpr bool is_one() const { return constant == 1 && numbers == 0; }
};

template <int Indices>
struct StaticStep {
    StaticWork work = StaticWork::multiply;
    StaticBox<Indices> out{};
    StaticBox<Indices> a{};
    StaticBox<Indices> b{};
    StaticBox<Indices> y{};
    int node = 0;
    StaticScale scale{};
    bool accumulate = false;
    bool clears = false;     ///< zeros all of the temporary first, since it writes only a part
    bool sums_lanes = false; ///< out gathers the terms of every vector, lane by lane
    int row = -1;            ///< the index in the vector registers
    int lane = -1;           ///< its long index

    constexpr IndexSet indices() const { return out.indices | a.indices | b.indices | y.indices; }
    constexpr int real_products() const { return (a.complex ? 2 : 1) * (b.complex ? 2 : 1); }
};

template <int Indices, int Nodes>
struct StaticSchedule {
    static constexpr int max_steps = 5 * Nodes;

    StaticStep<Indices> steps[max_steps]{};
    int count = 0;
    int places = 0;
    Size entries[Nodes + max_steps]{}; ///< the room for each temporary's real part
    bool complex[Nodes + max_steps]{};
    Size extents[Indices + 1]{}; ///< as temporaries hold them
    bool fits_nest = true;

    constexpr double volume(IndexSet indices) const {
        double product = 1;
        for (const int index : Members{indices}) {
            product *= static_cast<double>(extents[index]);
        }
        return product;
    }
};

template <int Indices, int Nodes>
class StaticScheduler {
public:
    /// `lanes` and `block` are the entries of a vector and of a block.
    constexpr StaticScheduler(const Formula& formula, const StaticCase& sizes, Size lanes, Size block)
        : formula_(formula), case_(sizes), lanes_(lanes) {
        // The order is that of a long index that is long, and of a short one that fills half its room.
        constexpr Size typical_long_extent = 1024;
        for (int index = 0; index < sizes.indices; ++index) {
            const bool is_long = contains(sizes.long_indices, index);
            const bool is_short = contains(sizes.short_indices, index);
            const Size room =
                index < formula.summary.indices ? max_short_extent : unordered_pairs(max_short_extent);
            schedule.extents[index] = is_long ? block : (is_short ? room : sizes.extents[index]);
            planned_.extents[index] =
                is_long ? typical_long_extent : schedule.extents[index] / (is_short ? 2 : 1);
        }
        schedule.places = formula.summary.operands;
        IndexSet kept = formula.kept();
        for (const Twins& twins : std::span(sizes.twins, sizes.twin_count)) {
            kept ^= only(twins.rows[0]) | only(twins.rows[1]) | only(twins.pairs);
        }
        add({.work = StaticWork::store, .a = sum_of(Formula::root, kept)});
    }

    StaticSchedule<Indices, Nodes> schedule;

private:
    using Box = StaticBox<Indices>;
    using Step = StaticStep<Indices>;

    struct Factors {
        Box boxes[2 * Nodes];
        int count = 0;

        constexpr void add(const Box& box) { boxes[count++] = box; }
        constexpr std::span<Box> all() { return {boxes, static_cast<std::size_t>(count)}; }
    };

    constexpr Box add(Step step) {
        const IndexSet lanes = step.work == StaticWork::total ? 0 : step.indices() & case_.long_indices;
        step.lane = lanes == 0 ? -1 : first_of(lanes);
        step.row = best_row(step.out, step.a, step.b);
        // Only `multiply` knows how long a short index is.
        schedule.fits_nest =
            schedule.fits_nest && std::popcount(lanes) <= 1 &&
            std::popcount(step.out.indices & case_.short_indices) <= 1 &&
            (step.work != StaticWork::function || (step.indices() & case_.short_indices) == 0) &&
            (step.work != StaticWork::divide || !step.b.complex);
        schedule.steps[schedule.count++] = step;
        return step.out;
    }

    /// The long index, or else the longest one of a result, where the tensors should be contiguous.
    constexpr int best_row(const Box& out, const Box& a = {}, const Box& b = {}) const {
        int best = -1;
        Size best_merit = 0;
        for (const int index : Members{out.indices & ~case_.short_indices}) {
            const int contiguous =
                int{a.strides[index] <= 1} + int{b.strides[index] <= 1} + int{out.strides[index] <= 1};
            const Size merit = schedule.extents[index] << (2 * contiguous);
            if (contains(case_.long_indices, index)) {
                return index;
            }
            best = merit > best_merit ? index : best;
            best_merit = merit > best_merit ? merit : best_merit;
        }
        return best;
    }

    /// Row-major but for `fastest`. A short index is the slowest, so that the entries in use come first.
    constexpr Box temporary(IndexSet indices, bool complex, int fastest, bool one_vector = false) {
        Box box{.place = schedule.places++, .indices = indices, .complex = complex, .fastest = fastest};
        const IndexSet first = fastest < 0 ? 0 : only(fastest);
        const IndexSet last = indices & case_.short_indices;
        for (const IndexSet part : {first, indices & ~first & ~last, last}) {
            for (int index = Indices - 1; index >= 0; --index) {
                if (contains(part, index)) {
                    box.strides[index] = box.entries;
                    box.entries *= one_vector && index == fastest ? lanes_ : schedule.extents[index];
                }
            }
        }
        schedule.entries[box.place] = box.entries;
        schedule.complex[box.place] = complex;
        return box;
    }

    /// A temporary for a result with the indices of `like`, laid out to suit the inputs.
    constexpr Box temporary_for(const Box& like, const Box& a = {}, const Box& b = {}) {
        return temporary(like.indices, like.complex, best_row({.indices = like.indices}, a, b));
    }

    /// The operand where it lies, if its strides are constants, or else a copy. Beside a long index a few
    /// entries are copied anyway, since a copy can stay in registers.
    constexpr Box operand(int id) {
        constexpr double most_in_registers = 32;
        const Node& node = formula_.nodes[id];
        Box box{.place = node.argument, .indices = node.free, .complex = node.scalar.complex};
        bool in_place = node.scalar.precision == formula_.summary.precision && !box.complex &&
                        (node.free & (case_.long_indices | case_.short_indices)) == 0 &&
                        (case_.long_indices == 0 || planned_.volume(node.free) > most_in_registers);
        for (const int index : Members{node.free}) {
            const Size stride = static_stride(formula_, node, index, case_.extents);
            box.strides[index] = stride == 0 ? max_static_indices : stride;
            in_place = in_place && stride != 0;
        }
        return in_place ? box : add({.work = StaticWork::load, .out = temporary_for(box, box), .node = id});
    }

    constexpr Box factor(int id) {
        const Node& node = formula_.nodes[id];
        Box value =
            node.is_leaf() ? operand(id) : sum_of(node.kind == NodeKind::sum ? id : id + 1, node.free);
        if (node.kind == NodeKind::function) {
            value = add({.work = StaticWork::function,
                         .out = temporary(value.indices, node.scalar.complex, value.fastest),
                         .a = value,
                         .node = id});
        }
        for (int k = 0; k < case_.twin_count; ++k) {
            if (const Twins& twins = case_.twins[k]; twins.nodes[0] == id) {
                const Box pairs =
                    temporary_for({.indices = node.free ^ only(twins.rows[0]) ^ only(twins.pairs)});
                value = add({.work = StaticWork::pairs, .out = pairs, .a = value, .node = k});
            }
        }
        value.conjugated = node.conjugated;
        return value;
    }

    constexpr Box sum_of(int id, IndexSet indices) {
        Box sum{.indices = indices, .complex = formula_.nodes[id].scalar.complex};
        for (const int product : formula_.children(id)) {
            add_product(product, sum);
        }
        return sum;
    }

    /// A sum over a long index needs the registers for its terms. If the last step only multiplied two rows
    /// for it, it forms their product itself, as it needs it.
    constexpr Step fused(Step sum) {
        const Step& last = schedule.steps[schedule.count - 1];
        const bool feeds = last.out.place == sum.a.place || last.out.place == sum.b.place;
        if (feeds && last.work == StaticWork::multiply && last.indices() == last.out.indices &&
            last.scale.is_one() && !last.accumulate && !last.clears && last.b.place != Box::nowhere &&
            (last.a.indices & last.b.indices & case_.long_indices) != 0 && !sum.out.complex &&
            case_.short_indices == 0 &&
            last.out.indices == (last.out.place == sum.a.place ? sum.a : sum.b).indices) {
            sum.b = last.out.place == sum.a.place ? sum.b : sum.a;
            sum.a = last.a;
            sum.y = last.b;
            schedule.entries[last.out.place] = 1;
            --schedule.count;
        }
        return sum;
    }

    /// Adds `scale * a * b` to the step's result, or makes that result if it has no place yet.
    constexpr Box multiply(Step step) {
        const IndexSet inputs = step.a.indices | step.b.indices;
        const bool complex = step.a.complex || step.b.complex;
        if (const IndexSet lane = inputs & case_.long_indices & ~step.out.indices; lane != 0) {
            const IndexSet kept = step.out.indices & inputs;
            const Box partial = temporary(kept | lane, complex, first_of(lane), true);
            add(fused({.out = partial, .a = step.a, .b = step.b, .accumulate = true, .sums_lanes = true}));
            const IndexSet rows = kept & ~case_.short_indices;
            const Box total = temporary(kept, complex, static_cast<int>(std::bit_width(rows)) - 1);
            schedule.entries[total.place] += lanes_; // it is written in whole vectors
            step.a = add({.work = StaticWork::total, .out = total, .a = partial});
            step.b = {};
        }
        if (step.out.place == Box::nowhere && step.a.place >= formula_.summary.operands &&
            step.a.entries > 0 && step.b.place == Box::nowhere && step.scale.is_one() &&
            step.out.indices == step.a.indices && step.out.complex == step.a.complex && !step.a.conjugated) {
            return step.a; // a temporary needs no copy
        }
        if (step.out.place == Box::nowhere) {
            step.out = temporary_for(step.out, step.a, step.b);
            step.clears = step.out.complex && !complex;
        }
        step.accumulate = step.accumulate || step.clears;
        return add(step);
    }

    /// The product of the factors in their best order. `last` says what becomes of it.
    constexpr Box contract(Factors factors, Step last) {
        Network network = planned_;
        network.kept = last.out.indices;
        for (const Box& box : factors.all()) {
            network.operands[network.count++] = box.indices;
        }
        for (int k = 0; k < network.count && network.count > 1; ++k) {
            if (Box& box = factors.boxes[k]; network.needed_of(k) != box.indices) {
                box = multiply({.out = {.indices = network.needed_of(k), .complex = box.complex}, .a = box});
                network.operands[k] = box.indices;
            }
        }
        const Order order = best_order(network);
        last.a = factors.boxes[0];
        for (int k = 0; k < order.count; ++k) {
            last.a = factors.boxes[order.pairs[k].left];
            last.b = factors.boxes[order.pairs[k].right];
            if (k + 1 < order.count) {
                const Box out{.indices = order.pairs[k].result, .complex = last.a.complex || last.b.complex};
                factors.add(multiply({.out = out, .a = last.a, .b = last.b}));
            }
        }
        return multiply(last);
    }

    constexpr bool is_second_twin(int id) const {
        bool found = false;
        for (const Twins& twins : std::span(case_.twins, case_.twin_count)) {
            found = found || twins.nodes[1] == id;
        }
        return found;
    }

    constexpr void add_product(int id, Box& sum) {
        Step last{.out = sum,
                  .scale = {formula_.nodes[id].negated ? -1.0 : 1.0},
                  .accumulate = sum.place != Box::nowhere};
        Factors factors;
        Factors divisors;
        for (const int child : formula_.children(id)) {
            const Node& node = formula_.nodes[child];
            if (node.kind == NodeKind::number && !node.scalar.complex && node.argument < max_operands) {
                last.scale.numbers |= only(node.argument);
            } else if (node.kind != NodeKind::delta && !is_second_twin(child)) {
                (node.kind == NodeKind::divisor ? divisors : factors).add(factor(child));
            }
        }
        IndexSet unused = formula_.nodes[id].summed;
        for_each_renaming(formula_, id, sum.indices, [&](int from, int to) {
            schedule.fits_nest = schedule.fits_nest && case_.extents[from] != dynamic;
            if (contains(last.out.indices, from) && sum.place == Box::nowhere) {
                last.out = sum = temporary_for(sum);
                last.clears = true;
            }
            last.out.merge_index(from, to);
            for (Factors* list : {&factors, &divisors}) {
                for (Box& box : list->all()) {
                    box.merge_index(from, to);
                }
            }
            unused &= ~only(from);
        });
        Box product;
        for (const Box& box : factors.all()) {
            product = {.indices = product.indices | box.indices, .complex = product.complex || box.complex};
        }
        IndexSet divided = 0;
        for (const Box& box : divisors.all()) {
            divided |= box.indices;
        }
        unused &= ~(product.indices | divided);
        schedule.fits_nest = schedule.fits_nest && (unused & (case_.long_indices | case_.short_indices)) == 0;
        last.scale.constant *= planned_.volume(unused);
        // A divisor divides the whole product, before its indices are summed. Its reciprocal might overflow.
        if (divisors.count > 0) {
            product.indices &= last.out.indices | divided;
            const bool as_it_is =
                factors.count <= 1 && last.scale.is_one() && factors.boxes[0].indices == product.indices;
            product = as_it_is ? factors.boxes[0] : contract(factors, {.out = product, .scale = last.scale});
            for (const Box& box : divisors.all()) {
                const Box like{.indices = product.indices | box.indices,
                               .complex = product.complex || box.complex};
                product = add({.work = StaticWork::divide,
                               .out = temporary_for(like, product, box),
                               .a = product,
                               .b = box});
            }
            factors = {{product}, 1};
            last.scale = {};
        }
        const Box result = contract(factors, last);
        sum = sum.place == Box::nowhere ? result : sum;
    }

    Formula formula_;
    StaticCase case_;
    Size lanes_;
    Network planned_;
};

} // namespace eintrain::detail
