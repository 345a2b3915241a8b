// Walks a formula that has a sparse operand or target, at a cost that follows the stored entries.
#include "../run/functions.hpp"
#include "../spelling.hpp"
#include "multiply.hpp"

#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/order.hpp>

#include <algorithm>

namespace eintrain::detail {
namespace {

class Evaluator {
public:
    explicit Evaluator(const SparseContext& context)
        : context_{context.call, context.explanation}, again_(context.again), call_(context.call),
          nodes_(call_.formula->nodes), precision_(call_.formula->summary.precision) {}

    void run() {
        const Node& node = nodes_[Formula::target];
        const Assignment assignment = call_.formula->summary.assignment;
        const double sign = assignment == Assignment::subtract ? -1 : 1;
        const auto* sparse = node.sparse ? static_cast<const SparseOperand*>(call_.data[0]) : nullptr;
        if (sparse != nullptr && (sparse->storage != Storage::blocks || sparse->pattern == nullptr)) {
            const Pieces value = evaluate(terms_of(Formula::root, sign), node.free, node.scalar);
            return context_.explanation == nullptr ? store_in_target(call_, value) : void();
        }
        const Pieces target = pieces_of(call_, node);
        written_ = reach_of(call_, node);
        bool accumulate = assignment != Assignment::assign;
        // All that can fail or that reads the target is done before anything is written.
        const std::vector<PieceProduct> terms = terms_of(Formula::root, sign);
        const auto fits = [&](const PieceProduct& term) { return lies_within(call_, term, target); };
        if (sparse != nullptr && !sparse->projects && !std::ranges::all_of(terms, fits)) {
            const Pieces value = evaluate(terms, node.free, node.scalar);
            return context_.explanation == nullptr ? assign_growing(context_, value) : void();
        }
        const bool one_step = terms.size() == 1 && nodes_.size() == 3 + terms[0].factors.size() &&
                              terms[0].factors.size() <= 3 &&
                              std::ranges::none_of(terms[0].factors, [](const Pieces& factor) {
                                  return factor.storage != nullptr;
                              });
        context_.again = one_step ? again_ : nullptr;
        for (const PieceProduct& term : terms) {
            multiply(context_, target, term, accumulate);
            accumulate = true;
        }
    }

private:
    /// The sum of the terms, stored in the boxes that they can make non-zero.
    Pieces evaluate(std::span<const PieceProduct> terms, IndexSet indices, ScalarKind scalar,
                    bool dense = false) const {
        if (!dense && context_.explanation == nullptr) {
            if (std::optional<Pieces> points = sum_at_points(context_, terms, indices, scalar)) {
                return std::move(*points);
            }
        }
        std::vector<Side> boxes;
        std::size_t count = 0;
        for (const PieceProduct& term : terms) {
            const std::vector<const Pieces*> operands = term.operands();
            IndexSet restricted = 0;
            for (const Pieces* operand : operands) {
                restricted |= operand->dense ? 0 : operand->indices;
            }
            dense = dense || std::ranges::all_of(operands, &Pieces::dense);
            for_each_meeting(
                operands, call_.extents, [&](const Region& region, std::span<const std::size_t> /*chosen*/) {
                    for (const int index : Members{indices}) {
                        boxes.push_back(contains(restricted, index) ? region[index]
                                                                    : Side{0, call_.extents[index]});
                    }
                    ++count;
                });
        }
        Pieces value = dense ? dense_zeros(indices, call_.extents, scalar)
                             : zeros_covering(indices, boxes, count, scalar);
        for (const PieceProduct& term : terms) {
            multiply(context_, value, term, true);
        }
        return value;
    }

    Pieces evaluate(PieceProduct product, IndexSet indices) const {
        ScalarKind scalar{precision_};
        for (const Pieces& factor : product.factors) {
            scalar.complex = scalar.complex || factor.scalar.complex;
        }
        return evaluate({&product, 1}, indices, scalar);
    }

    /// A delta is a sparse operand like any other.
    Pieces identity(IndexSet indices) const {
        std::vector<Side> sides;
        const Size extent = call_.extents[first_of(indices)];
        for (Size k = 0; k < extent; ++k) {
            sides.insert(sides.end(), std::popcount(indices), {k, 1});
        }
        Pieces ones = zeros_in(indices, std::move(sides), extent, {precision_});
        precision_ == Precision::full ? void(std::fill_n(reinterpret_cast<double*>(ones.data), extent, 1.0))
                                      : void(std::fill_n(reinterpret_cast<float*>(ones.data), extent, 1.0F));
        return ones;
    }

    Pieces factor_of(int id) const {
        const Node& node = nodes_[id];
        if (node.kind == NodeKind::delta) {
            return identity(node.free);
        }
        if (node.is_leaf()) {
            Pieces pieces = pieces_of(call_, node);
            const bool overlaps = node.kind == NodeKind::tensor && written_.meets(reach_of(call_, node));
            return overlaps ? evaluate({{std::move(pieces)}}, node.free) : pieces;
        }
        const int sum = node.kind == NodeKind::sum ? id : id + 1;
        // A function need not keep zeros, so its argument is dense.
        Pieces value =
            evaluate(terms_of(sum, 1), node.free, {precision_, nodes_[sum].scalar.complex}, sum != id);
        if (sum != id) {
            const Pieces argument = std::exchange(
                value, dense_zeros(node.free, call_.extents, {precision_, node.scalar.complex}));
            apply_node(call_, node, argument.data, value.data,
                       context_.explanation == nullptr ? static_cast<Size>(value.entries()) : 0);
        }
        value.conjugated = node.conjugated;
        return value;
    }

    /// Two sparse factors to contract next. Points go first, where they share an index, since the
    /// planner counts dense work; for blocks its order holds.
    std::pair<std::size_t, std::size_t> next_pair(const PieceProduct& product, IndexSet kept) const {
        const std::vector<Pieces>& factors = product.factors;
        for (std::size_t left = 0; left < factors.size(); ++left) {
            for (std::size_t right = 0; right < factors.size() && factors[left].only_points(); ++right) {
                const IndexSet shared = factors[left].indices & factors[right].indices;
                const bool within = shared == factors[right].indices;
                if (right != left && (factors[right].dense ? within : shared != 0)) {
                    return std::minmax(left, right);
                }
            }
        }
        Network network{.kept = kept};
        std::copy_n(call_.extents, call_.formula->summary.indices, network.extents);
        for (const Pieces& factor : factors) {
            network.operands[network.count++] = factor.indices;
        }
        const Pair first = best_order(network).pairs[0];
        return std::minmax<std::size_t>(first.left, first.right);
    }

    /// Contracts pairs until one sparse factor drives the rest, or only two factors are left.
    void reduce(PieceProduct& product, IndexSet kept) const {
        std::vector<Pieces>& factors = product.factors;
        while (factors.size() > 2 && std::ranges::count(factors, false, &Pieces::dense) > 1) {
            const auto [left, right] = next_pair(product, kept);
            PieceProduct pair;
            pair.factors.push_back(std::move(factors[left]));
            pair.factors.push_back(std::move(factors[right]));
            factors.erase(factors.begin() + static_cast<Size>(right));
            IndexSet needed = kept;
            for (std::size_t k = 0; k < factors.size(); ++k) {
                needed |= k == left ? 0 : factors[k].indices;
            }
            needed &= pair.factors[0].indices | pair.factors[1].indices;
            factors[left] = evaluate(std::move(pair), needed);
        }
    }

    std::vector<PieceProduct> terms_of(int sum, double sign) const {
        std::vector<PieceProduct> terms;
        for (const int id : Children{nodes_, sum}) {
            PieceProduct& term = terms.emplace_back(PieceProduct{.scale = nodes_[id].negated ? -sign : sign});
            IndexSet unused = nodes_[id].summed;
            for (const int child : Children{nodes_, id}) {
                Pieces factor = factor_of(child);
                unused &= ~factor.indices;
                if (nodes_[child].kind == NodeKind::number && !factor.scalar.complex) {
                    term.scale *= precision_ == Precision::full ? *reinterpret_cast<double*>(factor.data)
                                                                : *reinterpret_cast<float*>(factor.data);
                } else {
                    term.factors.push_back(std::move(factor));
                }
            }
            for (const int index : Members{unused}) {
                term.scale *= static_cast<double>(call_.extents[index]);
            }
            reduce(term, nodes_[sum].free);
        }
        return terms;
    }

    SparseContext context_;
    std::function<void()>* again_;
    const Call& call_;
    std::span<const Node> nodes_;
    Precision precision_;
    Reach written_{};
};

} // namespace

void run_sparse(const SparseContext& context) {
    const Call& call = context.call;
    for (int index = 0; index < call.formula->summary.indices; ++index) {
        if (call.extents[index] == dynamic) {
            fail("nothing determines the extent of index {}, since the target has no shape yet, in {}",
                 index_text(call, index), formula_text(call));
        }
    }
    if (!run_on_points(context) && !run_row_wise(context)) {
        Evaluator(context).run();
    }
}

} // namespace eintrain::detail
