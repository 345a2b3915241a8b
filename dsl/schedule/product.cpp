#include "product.hpp"

#include "search.hpp"

#include <algorithm>
#include <utility>

namespace eintrain::detail {
namespace {

/// Sums an index that only one factor has before anything is multiplied by that factor.
void sum_lone_indices(Builder& builder, ProductTerm& term) {
    const Network network = term.network();
    for (int k = 0; k < network.count; ++k) {
        if (Box& box = term.factors[k].box; network.needed_of(k) != box.indices) {
            const Box sum =
                builder.temporary(fastest_first(box, network.needed_of(k)), box.scalar, term.sizes);
            builder.add({.out = sum, .a = box}, term.sizes);
            builder.release(std::exchange(box, sum));
        }
    }
}

void schedule_pairwise(Builder& builder, const ProductTerm& term, const Order& order) {
    std::vector<Box> boxes;
    boxes.reserve(2 * term.factors.size());
    for (const Factor& factor : term.factors) {
        boxes.push_back(factor.box);
    }
    for (const Pair& pair : std::span(order.pairs, order.count)) {
        const Box& a = boxes[pair.left];
        const Box& b = boxes[pair.right];
        if (&pair == &order.pairs[order.count - 1]) {
            builder.add({.out = term.out, .a = a, .b = b, .scale = term.scale, .accumulate = term.accumulate},
                        term.sizes);
        } else {
            boxes.push_back(temporary_for(builder, a, b, pair.result, term.sizes));
            builder.add({.out = boxes.back(), .a = a, .b = b}, term.sizes);
        }
        builder.release(a);
        builder.release(b);
    }
}

/// Computes a term into a temporary with the given indices, and then passes that on to the target.
void through_temporary(Builder& builder, ProductTerm term, IndexSet indices, bool complex) {
    const Operation spread{.out = term.out,
                           .a = builder.temporary(fastest_first(term.out, indices),
                                                  {term.out.scalar.precision, complex}, term.sizes),
                           .accumulate = term.accumulate};
    const Sizes sizes = term.sizes;
    term.out = spread.a;
    term.accumulate = false;
    schedule_product(builder, std::move(term));
    builder.add(spread, sizes);
    builder.release(spread.a);
}

/// Tries the term on unordered pairs, and spreads that result over the target.
bool schedule_symmetric(Builder& builder, const ProductTerm& term, int lane) {
    ProductTerm folded = term;
    const std::vector<IndexPair> pairs = fold_symmetric_pairs(folded, lane);
    if (pairs.empty()) {
        return false;
    }
    // Each pair takes the place of its faster index.
    std::vector<int> order;
    for (int index : fastest_first(term.out)) {
        const auto pair = std::ranges::find(pairs, index, &IndexPair::second);
        index = pair == pairs.end() ? index : pair->first;
        if (std::ranges::find(order, index) == order.end()) {
            order.push_back(index);
        }
    }
    folded.out = builder.temporary(order, term.out.scalar, folded.sizes);
    folded.accumulate = false;
    const bool done = schedule_in_lanes(builder, folded, searched_order(folded.network()), lane);
    if (done) {
        builder.add({.out = term.out,
                     .a = folded.out,
                     .accumulate = term.accumulate,
                     .kernel = Kernel::unpack_pairs,
                     .pairs = pairs},
                    term.sizes);
    }
    builder.release(folded.out);
    return done;
}

} // namespace

Network ProductTerm::network() const {
    Network network{.kept = out.indices};
    std::ranges::copy(sizes.of, network.extents);
    for (const Factor& factor : factors) {
        network.operands[network.count++] = factor.box.indices;
    }
    return network;
}

Box temporary_for(Builder& builder, const Box& a, const Box& b, IndexSet result, const Sizes& sizes) {
    // The columns come from the input that can fill vectors with them, or else from the wider one.
    const auto merit = [&](const Box& box, const Box& other) {
        const IndexSet own = result & box.indices & ~other.indices;
        const std::vector<int> order = fastest_first(box);
        const bool contiguous = !order.empty() && contains(own, order.front());
        return std::min(sizes.volume(own), 48.0) * (contiguous ? 2 : 1);
    };
    const bool b_fastest = merit(b, a) >= merit(a, b);
    const Box& columns = b_fastest ? b : a;
    const Box& rows = b_fastest ? a : b;
    std::vector<int> order = fastest_first(columns, result & ~rows.indices);
    for (const IndexSet part : {result & ~columns.indices, result & columns.indices}) {
        const std::vector<int> next = fastest_first(rows, part);
        order.insert(order.end(), next.begin(), next.end());
    }
    // An index that both inputs have contiguous stays so.
    const auto shared = std::ranges::find_if(
        order, [&](int index) { return a.strides[index] == 1 && b.strides[index] == 1; });
    std::rotate(order.begin(), shared, shared == order.end() ? shared : shared + 1);
    return builder.temporary(order, a.scalar | b.scalar, sizes);
}

void schedule_product(Builder& builder, ProductTerm term) {
    if (term.factors.empty()) {
        term.factors.push_back({unit_box(term.out.scalar.precision)});
    }
    IndexSet used = 0;
    for (const Factor& factor : term.factors) {
        used |= factor.box.indices;
    }
    const bool complex =
        std::ranges::any_of(term.factors, [](const Factor& factor) { return factor.box.scalar.complex; });
    if (term.out.scalar.complex && !complex) {
        if (!term.accumulate) {
            builder.add_zeros(term.out, term.sizes);
        }
        term.out.scalar.complex = false;
    }
    const bool broadcasts = (term.out.indices & ~used) != 0;
    if (broadcasts && ((used & ~term.out.indices) != 0 || term.factors.size() > 2)) {
        return through_temporary(builder, std::move(term), used, complex);
    }
    if (term.factors.size() == 1) {
        const Box& only_factor = term.factors[0].box;
        builder.add({.out = term.out, .a = only_factor, .scale = term.scale, .accumulate = term.accumulate},
                    term.sizes);
        return builder.release(only_factor);
    }
    sum_lone_indices(builder, term);
    // BLAS writes one triangle of a symmetric product, which can be mirrored but not added.
    if (term.factors.size() == 2 && term.accumulate && term.sizes.volume(used & ~term.out.indices) >= 64 &&
        is_self_product({.out = term.out, .a = term.factors[0].box, .b = term.factors[1].box}, term.sizes)) {
        return through_temporary(builder, std::move(term), used, complex);
    }
    const int lane = term.factors.size() > 2 ? lane_index(term) : -1;
    if (lane >= 0 && !complex && schedule_symmetric(builder, term, lane)) {
        return;
    }
    const Order order = searched_order(term.network());
    if (lane < 0 || !schedule_in_lanes(builder, term, order, lane)) {
        schedule_pairwise(builder, term, order);
    }
}

} // namespace eintrain::detail
