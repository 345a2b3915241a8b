// Describes a run-time network as a formula, which then takes the way of every other one.
#include <eintrain/dsl/einsum.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace eintrain::detail {
namespace {

/// A network, described, checked and bound.
class BoundNetwork {
public:
    BoundNetwork(const LabelledNetwork& network, ScalarKind result) : letters_(network.letters) {
        const ScalarKind value = validate(network);
        add_operand(network.result, result, false);
        const int sum = draft_.open(NodeKind::sum, value);
        const int product = draft_.open(NodeKind::product, value);
        layouts_.resize(network.result.size());
        for (const Labelled& operand : network.operands) {
            add_operand(operand.labels, operand.tensor.scalar, true);
            data_.push_back(const_cast<void*>(operand.tensor.data));
            layouts_.insert(layouts_.end(), operand.tensor.layouts.begin(), operand.tensor.layouts.end());
        }
        draft_.close(product);
        draft_.close(sum);
        draft_.explicitly = ~IndexSet{0}; // "ab->a" sums b, as in numpy
        const Verdict verdict = check(draft_);
        if (verdict.mistake == Mistake::too_large) {
            fail("einsum: a network can have at most {} operands, {} labels and {} modes", max_operands,
                 max_indices, Draft::max_slots);
        } else if (verdict.mistake == Mistake::complex_into_real) {
            fail("einsum: an operand is complex, but the result's type is real");
        } else if (verdict.mistake != Mistake::none) {
            fail("einsum: label {} of the result is on no operand", draft_.names[verdict.index].text);
        }
        formula_ = draft_.view();
        bind_extents(call());
        lay_out_new_target(call());
    }

    Call call() { return {&formula_, draft_.names, data_.data(), layouts_.data(), extents_.data(), nullptr}; }
    void set_result(void* address) { data_[0] = address; }

private:
    ScalarKind validate(const LabelledNetwork& network) {
        if (network.operands.empty() || network.operands.size() > max_operands) {
            fail("einsum: a network has from 1 to {} operands, not {}", max_operands,
                 network.operands.size());
        }
        for (auto label = network.result.begin();
             label != network.result.end() && label - network.result.begin() <= max_indices; ++label) {
            if (std::find(network.result.begin(), label, *label) != label) {
                fail("einsum: label {} stands twice in the result", name_for(*label).text);
            }
        }
        ScalarKind value;
        for (const Labelled& operand : network.operands) {
            if (operand.labels.size() != operand.tensor.layouts.size()) {
                fail("einsum: operand {} has order {} but {} labels", &operand - network.operands.data() + 1,
                     operand.tensor.layouts.size(), operand.labels.size());
            }
            value = value | operand.tensor.scalar;
        }
        return value;
    }

    IndexName name_for(int label) {
        const bool letter = letters_ && label >= 0;
        texts_.push_back(letter ? std::string(1, static_cast<char>(label))
                                : (letters_ ? fmt::format("...{}", -label) : std::to_string(label)));
        return {static_cast<std::uint64_t>(label), texts_.back()};
    }

    void add_operand(const std::vector<int>& labels, ScalarKind scalar, bool sized) {
        const int node = draft_.open(NodeKind::tensor, scalar);
        for (auto label = labels.begin(); label != labels.end() && !draft_.too_large; ++label) {
            draft_.add_mode({}, sized);
            draft_.add_index(name_for(*label));
        }
        draft_.close(node);
    }

    bool letters_;
    Draft draft_;
    Formula formula_;
    std::deque<std::string> texts_;
    std::vector<void*> data_{nullptr};
    std::vector<Layout> layouts_;
    std::array<Size, max_indices> extents_{};
};

} // namespace

void contract(const LabelledNetwork& network, ScalarKind result,
              const std::function<void*(const std::vector<std::size_t>&)>& allocate) {
    BoundNetwork bound(network, result);
    std::vector<std::size_t> shape;
    for (const Layout& layout : std::span(bound.call().layouts, network.result.size())) {
        shape.push_back(static_cast<std::size_t>(layout.extent));
    }
    bound.set_result(allocate(shape));
    run(bound.call());
}

Explanation explain_network(const LabelledNetwork& network) {
    ScalarKind result;
    for (const Labelled& operand : network.operands) {
        result = result | operand.tensor.scalar;
    }
    return explain_call(BoundNetwork(network, result).call(), Route::kernels);
}

} // namespace eintrain::detail
