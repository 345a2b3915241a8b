#include "multiply.hpp"

#include "../rewrite/writer.hpp"
#include "../spelling.hpp"
#include "rows.hpp"

#include <fmt/format.h>

namespace eintrain::detail {
namespace {

/// `out += number * factors…` as a dense formula, to be run on one region after another.
class DenseFormula {
public:
    /// The last operand is the result.
    DenseFormula(const SparseContext& context, std::span<const Pieces* const> operands, double scale,
                 Assignment assignment)
        : operands_(operands), names_(context.call.names), full_(scale), single_(static_cast<float>(scale)),
          writer_(context.call, assignment) {
        const auto add = [this](const Pieces& pieces) {
            writer_.add_leaf(
                {.scalar = pieces.scalar, .conjugated = pieces.conjugated, .free = pieces.indices}, nullptr);
        };
        const Pieces& out = *operands.back();
        IndexSet used = 0;
        for (const Pieces* operand : operands) {
            used |= operand->indices;
        }
        add(out);
        writer_.open_term({.free = out.indices, .summed = used & ~out.indices});
        for (const Pieces* factor : operands.first(operands.size() - 1)) {
            add(*factor);
        }
        const bool full = context.call.formula->summary.precision == Precision::full;
        writer_.add_leaf({.kind = NodeKind::number}, full ? static_cast<void*>(&full_) : &single_);
    }

    void run_on(const Region& region, std::span<const std::size_t> chosen) {
        auto layout = writer_.layouts.begin();
        for (std::size_t argument = 0; argument < operands_.size(); ++argument) {
            const std::size_t k = (argument == 0 ? operands_.size() : argument) - 1;
            const Pieces& pieces = *operands_[k];
            writer_.data[argument] =
                pieces.data + pieces.offset_in(chosen[k], region) * pieces.scalar.bytes();
            for (const int index : Members{pieces.indices}) {
                writer_.extents[index] = region[index].extent;
                *layout++ = {region[index].extent, pieces.side(chosen[k], index).stride};
            }
        }
        run(writer_.call(names_, nullptr));
    }

private:
    std::span<const Pieces* const> operands_;
    const IndexName* names_;
    double full_;
    float single_;
    FormulaWriter writer_;
};

bool is_double(ScalarKind scalar) {
    return scalar.precision == Precision::full && !scalar.complex;
}

double& entry_at(const Pieces& pieces, std::size_t piece, const Region& region) {
    return reinterpret_cast<double*>(pieces.data)[pieces.offset_in(piece, region)];
}

/// A region this small costs less than the look-up of its plan.
constexpr double max_inline_volume = 24;

/// Adds the product over a small region, on doubles, entry by entry.
void multiply_inline(std::span<const Pieces* const> operands, std::span<const std::size_t> chosen,
                     Region& region, IndexSet open, double scale) {
    while (open != 0 && region[first_of(open)].extent == 1) {
        open &= open - 1;
    }
    if (open == 0) {
        for (std::size_t k = 0; k + 1 < operands.size(); ++k) {
            scale *= entry_at(*operands[k], chosen[k], region);
        }
        entry_at(*operands.back(), chosen.back(), region) += scale;
        return;
    }
    Side& side = region[first_of(open)];
    const Side whole = side;
    for (; side.begin < whole.end(); ++side.begin) {
        multiply_inline(operands, chosen, region, open & (open - 1), scale);
    }
    side = whole;
}

std::string pieces_text(const Call& call, const Pieces& pieces) {
    std::string indices;
    for (const int index : Members{pieces.indices}) {
        indices += (indices.empty() ? "" : ",") + index_text(call, index);
    }
    return fmt::format("{}({})", pieces.dense ? "dense" : fmt::format("{} pieces", pieces.count()), indices);
}

} // namespace

bool SparseContext::report(Kernel kernel, const Pieces& out, const PieceProduct& product,
                           double points) const {
    if (explanation == nullptr) {
        return false;
    }
    std::string right;
    for (const Pieces& factor : product.factors) {
        right += (right.empty() ? "" : " * ") + pieces_text(call, factor);
    }
    explanation->steps.push_back(
        {kernel, fmt::format("{} += {}", pieces_text(call, out), right), 2 * points, 0});
    explanation->flops += 2 * points;
    explanation->temporary_bytes += out.storage ? out.storage->size() : 0;
    return true;
}

void set_zero(const SparseContext& context, const Pieces& out) {
    if (context.explanation == nullptr) {
        const std::array operands{&out};
        DenseFormula formula(context, operands, 0, Assignment::assign);
        for_each_meeting(operands, context.call.extents,
                         [&](const Region& region, auto chosen) { formula.run_on(region, chosen); });
    }
}

std::optional<Pieces> sum_at_points(const SparseContext& context, std::span<const PieceProduct> terms,
                                    IndexSet indices, ScalarKind scalar) {
    const auto is_at_points = [indices](const PieceProduct& term) {
        IndexSet fixed = 0;
        IndexSet all = indices;
        bool doubles = true;
        for (const Pieces& factor : term.factors) {
            fixed |= factor.only_points() ? factor.indices : 0;
            all |= factor.indices;
            doubles = doubles && is_double(factor.scalar);
        }
        return doubles && fixed == all;
    };
    if (!is_double(scalar) || indices == 0 || !std::ranges::all_of(terms, is_at_points)) {
        return std::nullopt;
    }
    std::vector<Size> positions;
    std::vector<double> values;
    for (const PieceProduct& term : terms) {
        const std::vector<const Pieces*> operands = term.operands();
        for_each_meeting(operands, context.call.extents,
                         [&](const Region& region, std::span<const std::size_t> chosen) {
                             double value = term.scale;
                             for (std::size_t k = 0; k < operands.size(); ++k) {
                                 value *= entry_at(*operands[k], chosen[k], region);
                             }
                             values.push_back(value);
                             for (const int index : Members{indices}) {
                                 positions.push_back(region[index].begin);
                             }
                         });
    }
    std::vector<Size> distinct;
    const std::vector<std::size_t> places = distinct_rows<Size>(positions, std::popcount(indices), distinct);
    std::vector<Side> sides(distinct.size());
    std::ranges::transform(distinct, sides.begin(), [](Size position) { return Side{position}; });
    Pieces sums = zeros_in(indices, std::move(sides), distinct.size() / std::popcount(indices), scalar);
    for (std::size_t k = 0; k < values.size(); ++k) {
        reinterpret_cast<double*>(sums.data)[places[k]] += values[k];
    }
    return sums;
}

void multiply(const SparseContext& context, const Pieces& out, const PieceProduct& product, bool accumulate) {
    if (multiply_by_gather(context, out, product, accumulate)) {
        return;
    }
    std::vector<const Pieces*> operands = product.operands();
    const bool once = std::ranges::all_of(operands, &Pieces::dense);
    operands.push_back(&out);
    IndexSet all = 0;
    bool doubles = true;
    for (const Pieces* operand : operands) {
        all |= operand->indices;
        doubles = doubles && is_double(operand->scalar);
    }
    // With dense factors, each piece of the result has one meeting, which can overwrite it.
    bool assigns = !accumulate && once;
    for (const int index : Members{all}) {
        assigns = assigns && context.call.extents[index] > 0;
    }
    if (!accumulate && !assigns) {
        set_zero(context, out);
    }
    DenseFormula formula(context, operands, product.scale, assigns ? Assignment::assign : Assignment::add);
    double points = 0;
    for_each_meeting(
        operands, context.call.extents, [&](const Region& region, std::span<const std::size_t> chosen) {
            const double volume = volume_of(region, all);
            points += volume;
            if (context.explanation != nullptr) {
                return;
            }
            // The walk restores what the inline loops change.
            doubles && !assigns && volume <= max_inline_volume
                ? multiply_inline(operands, chosen, const_cast<Region&>(region), all, product.scale)
                : formula.run_on(region, chosen);
        });
    context.report(Kernel::pieces, out, product, points);
}

} // namespace eintrain::detail
