// Reverse-mode differentiation as a rewrite of the formula. The gradient of a product is the product without
// that factor, times the adjoint. Adjoints stay lists of factors, for the planner to order, and become
// tensors only where several operands share one.
#include "tape.hpp"

#include "../program.hpp"
#include "../schedule/search.hpp"

#include <eintrain/dsl/error.hpp>

#include <algorithm>

namespace eintrain::detail {
namespace {

/// A node of the original with all below it, a temporary, or the number 2.
struct TapeFactor {
    int node = -1;
    int origin = two_origin;
    IndexSet indices = 0;
    bool divides = false;
};

/// `± factors…`, summed over those of `loops` that its target lacks.
struct TapeTerm {
    std::vector<TapeFactor> factors;
    IndexSet loops = 0;
    bool negated = false;

    TapeTerm times(const std::vector<TapeFactor>& others) const {
        TapeTerm product = *this;
        product.factors.insert(product.factors.end(), others.begin(), others.end());
        return product;
    }
};

/// The formula's tree, in which a long product has become a tree of short ones.
struct Subformula {
    Node node;
    int id = -1; ///< in the original, unless it is part of a product there
    bool varies = false;
    std::vector<Subformula> parts;
    std::optional<TapeFactor> value; ///< once a step computes it
};

class Recorder {
public:
    Recorder(const Call& call, const Slope* slopes, const NodeSet& varying)
        : call_(call), formula_(*call.formula), slopes_(slopes), varying_(varying) {
        std::copy_n(call.extents, formula_.summary.indices, sizes_.extents);
        order_indices();
    }

    Tape record() && {
        Subformula root = read(Formula::root);
        if (call_.data[0] != nullptr) {
            FormulaWriter writer(call_, Assignment::assign);
            writer.copy(call_, Formula::target);
            add_formula(std::move(writer), 0, terms_of(root));
        }
        pull_back(root, {});
        return std::move(tape_);
    }

private:
    /// Temporaries lie as the largest operands do. Of two contiguous indices the longer one is the faster.
    void order_indices() {
        std::array<double, max_indices> largest{};
        Strides strides{};
        for (const Node& node : formula_.nodes) {
            const Strides own = strides_of(call_, node.kind == NodeKind::tensor ? node : Node{});
            for (const int index : Members{node.kind == NodeKind::tensor && !node.sparse ? node.free : 0}) {
                if (sizes_.volume(node.free) > largest[index]) {
                    largest[index] = sizes_.volume(node.free);
                    strides[index] = std::abs(own[index]);
                }
            }
        }
        for (int index = 0; index < formula_.summary.indices; ++index) {
            fastest_first_.push_back(index);
        }
        std::ranges::stable_sort(fastest_first_, {},
                                 [&](int index) { return std::pair(strides[index], -call_.extents[index]); });
    }

    Subformula read(int id) const {
        Subformula part{formula_.nodes[id], id, varying_[id]};
        for (const int child : formula_.children(id)) {
            part.varies = part.parts.emplace_back(read(child)).varies || part.varies;
        }
        const auto sparse = [](const Subformula& below) { return below.node.sparse; };
        if (part.node.kind == NodeKind::sum) {
            part.node.sparse = std::ranges::all_of(part.parts, sparse);
        } else if (part.node.kind == NodeKind::product) {
            part.node.sparse = std::ranges::any_of(part.parts, sparse);
            // The planner counts dense work, and one varying factor has nothing to share.
            if (!part.node.sparse && std::ranges::count(part.parts, true, &Subformula::varies) > 1) {
                split(part);
            }
        }
        return part;
    }

    /// Gives a product the tree of its best order.
    void split(Subformula& product) const {
        std::vector<Subformula> inputs;
        std::vector<Subformula> numbers;
        Network network = sizes_;
        network.kept = product.node.free;
        for (Subformula& factor : product.parts) {
            if (factor.node.free != 0) {
                network.operands[network.count++] = factor.node.free;
            }
            (factor.node.free != 0 ? inputs : numbers).push_back(std::move(factor));
        }
        const Order order = searched_order(network);
        for (const Pair& pair : std::span(order.pairs, order.count)) {
            Subformula joined{{.kind = NodeKind::product, .free = pair.result}};
            const IndexSet used = inputs[pair.left].node.free | inputs[pair.right].node.free;
            const double beside =
                std::max(sizes_.volume(pair.result), std::min(sizes_.volume(inputs[pair.left].node.free),
                                                              sizes_.volume(inputs[pair.right].node.free)));
            joined.node.summed = used & ~pair.result;
            product.node.summed &= ~joined.node.summed;
            for (const int side : {pair.left, pair.right}) {
                Subformula& input = inputs[side];
                joined.varies = joined.varies || input.varies;
                if (input.id < 0 && (!input.varies || is_better_fused(input, beside))) {
                    joined.node.summed |= input.node.summed;
                    std::ranges::move(input.parts, std::back_inserter(joined.parts));
                } else {
                    joined.parts.push_back(std::move(input));
                }
            }
            inputs.push_back(std::move(joined));
        }
        product.parts = std::move(numbers);
        if (order.count > 0) {
            product.node.summed |= inputs.back().node.summed;
            inputs = std::move(inputs.back().parts);
        }
        std::ranges::move(inputs, std::back_inserter(product.parts));
    }

    /// The kernels take three factors at once, and never store an intermediate that is larger than all around
    /// it.
    bool is_better_fused(const Subformula& pair, double beside) const {
        for (const Subformula& factor : pair.parts) {
            beside = std::max(beside, sizes_.volume(factor.node.free));
        }
        return pair.parts.size() == 2 && sizes_.volume(pair.node.free) > beside;
    }

    TapeFactor temporary(IndexSet indices) {
        constexpr double cache_line = 64;
        tape_.offsets.push_back(static_cast<Size>(std::min(tape_.bytes, max_bytes)));
        tape_.bytes += std::ceil(sizes_.volume(indices) * static_cast<double>(scalar_.bytes()) / cache_line) *
                       cache_line;
        return {.origin = temporaries_origin + static_cast<int>(tape_.offsets.size()) - 1,
                .indices = indices};
    }

    void write(FormulaWriter& writer, const TapeFactor& factor) const {
        const int divisor =
            factor.divides
                ? writer.open({.kind = NodeKind::divisor, .scalar = scalar_, .free = factor.indices})
                : -1;
        if (factor.divides) {
            writer.open_term({.free = factor.indices});
        }
        if (factor.node >= 0) {
            writer.copy(call_, factor.node);
        } else {
            Strides strides{};
            for (IndexSet faster = 0; const int index : fastest_first_) {
                strides[index] =
                    static_cast<Size>(std::min(sizes_.volume(faster & factor.indices), max_bytes));
                faster |= only(index);
            }
            const bool number = factor.origin == two_origin;
            const int operand = writer.add_leaf({.kind = number ? NodeKind::number : NodeKind::tensor,
                                                 .scalar = scalar_,
                                                 .free = factor.indices},
                                                nullptr, strides);
            writer.origins[operand] = factor.origin;
        }
        if (factor.divides) {
            writer.close(divisor);
        }
    }

    /// The writer has the target, which keeps these indices.
    void add_formula(FormulaWriter writer, IndexSet kept, const std::vector<TapeTerm>& terms) {
        writer.open({.kind = NodeKind::sum, .free = kept});
        for (const TapeTerm& term : terms) {
            const int product = writer.open({.kind = NodeKind::product,
                                             .negated = term.negated,
                                             .free = used_by(term) & kept,
                                             .summed = term.loops & ~kept});
            for (const TapeFactor& factor : term.factors) {
                write(writer, factor);
            }
            writer.close(product);
        }
        tape_.steps.push_back({std::move(writer)});
    }

    static IndexSet used_by(const TapeTerm& term) {
        IndexSet used = 0;
        for (const TapeFactor& factor : term.factors) {
            used |= factor.indices;
        }
        return used;
    }

    TapeFactor computed(IndexSet indices, const std::vector<TapeTerm>& terms) {
        const TapeFactor result = temporary(indices);
        FormulaWriter writer(call_, Assignment::assign);
        write(writer, result);
        add_formula(std::move(writer), indices, terms);
        return result;
    }

    TapeFactor applied(Subformula& function, bool slope) {
        const TapeFactor argument = stored(function.parts[0]);
        const TapeFactor result = temporary(argument.indices);
        const auto entries = static_cast<Size>(std::min(sizes_.volume(argument.indices), max_bytes));
        tape_.steps.push_back({{}, function.node.argument, slope, argument.origin, result.origin, entries});
        return result;
    }

    /// The terms of a sum, or the one of a product.
    std::vector<TapeTerm> terms_of(Subformula& part) {
        std::vector<TapeTerm> terms;
        for (Subformula& product :
             part.node.kind == NodeKind::sum ? std::span(part.parts) : std::span(&part, 1)) {
            terms.push_back(without(product, nullptr, {}));
        }
        return terms;
    }

    /// `outer` times a product that lacks one factor.
    TapeTerm without(Subformula& product, const Subformula* omitted, TapeTerm outer) {
        outer.loops |= product.node.summed;
        outer.negated = outer.negated != product.node.negated;
        for (Subformula& factor : product.parts) {
            outer = &factor == omitted ? outer : outer.times(factors_of(factor));
        }
        return outer;
    }

    /// A sum or a product as a dense temporary.
    TapeFactor stored(Subformula& part) {
        if (!part.value) {
            part.value = computed(part.node.free, terms_of(part));
        }
        return *part.value;
    }

    static TapeFactor dividing(TapeFactor factor) {
        factor.divides = true;
        return factor;
    }

    /// The factors whose product is the value of a part. What is sparse stays a formula.
    std::vector<TapeFactor> factors_of(Subformula& part) {
        const Node& node = part.node;
        if (node.is_leaf() || node.sparse) {
            return {{.node = part.id, .indices = node.free}};
        }
        if (node.kind == NodeKind::divisor) {
            return {dividing(factors_of(part.parts[0])[0])};
        }
        if (node.kind != NodeKind::function) {
            return {stored(part)};
        }
        if (slopes_[node.argument].form == Slope::Form::twice) {
            return {2, factors_of(part.parts[0])[0]};
        }
        part.value = part.value ? *part.value : applied(part, false);
        return {*part.value};
    }

    std::vector<TapeFactor> slope_of(Subformula& function) {
        switch (slopes_[function.node.argument].form) {
        case Slope::Form::twice:
            return {{}, factors_of(function.parts[0])[0]};
        case Slope::Form::reciprocal:
            return {dividing(stored(function.parts[0]))};
        case Slope::Form::function:
            return {applied(function, true)};
        default:
            fail("gradient needs the derivative of each function of an operand; write map(function, "
                 "derivative, x)");
        }
    }

    /// Without these, each entry of a view has an address of its own. A convolution's view has some.
    IndexSet repeating_indices(const Node& leaf) const {
        const Strides strides = strides_of(call_, leaf);
        std::vector<int> indices = fastest_first_;
        std::ranges::sort(indices, {}, [&](int index) {
            return std::pair(std::abs(strides[index]), -call_.extents[index]);
        });
        IndexSet repeating = 0;
        for (Size span = 0; const int index : indices) {
            if (contains(leaf.free, index) && call_.extents[index] > 1 && std::abs(strides[index]) <= span) {
                repeating |= only(index);
            } else {
                span += (call_.extents[index] - 1) * std::abs(strides[index]);
            }
        }
        return repeating;
    }

    /// `adjoint` is the derivative of the whole formula with respect to this part.
    void pull_back(Subformula& part, TapeTerm adjoint) {
        const Node& node = part.node;
        if (node.is_leaf()) {
            const IndexSet repeating = node.sparse ? 0 : repeating_indices(node);
            if (repeating != 0) {
                adjoint = {{computed(node.free, {adjoint})}};
            }
            FormulaWriter writer(call_, Assignment::add);
            writer.copy(call_, part.id);
            writer.origins[0] += gradients_origin;
            add_formula(std::move(writer), node.free, {adjoint});
            tape_.steps.back().in_turn = repeating;
            return;
        }
        const bool shared = std::ranges::count(part.parts, true, &Subformula::varies) > 1;
        const bool is_work = adjoint.factors.size() > 2 || (adjoint.loops & ~node.free) != 0 ||
                             std::ranges::count(adjoint.factors, IndexSet{0}, &TapeFactor::indices) + 1 <
                                 std::ssize(adjoint.factors);
        if (shared && is_work && !node.sparse) {
            adjoint.loops &= ~node.free;
            adjoint = {{computed(node.free & used_by(adjoint), {adjoint})}, node.free};
        }
        for (Subformula& below : part.parts) {
            if (!below.varies) {
                continue;
            }
            if (node.kind == NodeKind::product) {
                pull_back(below, without(part, &below, adjoint));
            } else if (node.kind == NodeKind::divisor) {
                adjoint.negated = !adjoint.negated;
                pull_back(below, adjoint.times(factors_of(part)).times(factors_of(part)));
            } else {
                pull_back(below, node.kind == NodeKind::sum ? adjoint : adjoint.times(slope_of(part)));
            }
        }
    }

    const Call& call_;
    const Formula& formula_;
    const Slope* slopes_;
    const NodeSet& varying_;
    ScalarKind scalar_{formula_.summary.precision};
    Network sizes_;
    std::vector<int> fastest_first_;
    Tape tape_;
};

} // namespace

Tape record_tape(const Call& call, const Slope* slopes, const NodeSet& varying) {
    return Recorder(call, slopes, varying).record();
}

} // namespace eintrain::detail
