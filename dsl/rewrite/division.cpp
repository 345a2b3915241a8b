// x / z becomes (x · r) · s, where s is a power of two near 1 / √|z| and r is 1 / (z s). Neither can
// overflow, and x · r lies between x and the quotient. The brackets keep the planner from multiplying r by s.
#include "rewrites.hpp"
#include "writer.hpp"

#include <algorithm>
#include <cmath>

namespace eintrain::detail {
namespace {

template <class T, bool PowerOfTwo>
void half_reciprocals(const void* /*object*/, const void* in, void* out, Size count) {
    for (Size k = 0; k < count; ++k) {
        const T divisor = static_cast<const T*>(in)[k];
        const auto size = std::max(std::abs(std::real(divisor)), std::abs(std::imag(divisor)));
        const auto power =
            std::ldexp(RealOf<T>{1}, size > 0 && std::isfinite(size) ? -std::ilogb(size) / 2 : 0);
        static_cast<T*>(out)[k] = PowerOfTwo ? T{power} : T{1} / (divisor * power);
    }
}

class DivisionRewriter {
public:
    explicit DivisionRewriter(const Call& call)
        : call_(call), formula_(*call.formula), writer_(call, formula_.summary.assignment) {
        write(Formula::target);
        write(Formula::root);
    }

    void run() { detail::run(writer_.call(call_.names, functions_.data())); }

private:
    int open_function(Node node, BoundFunction function) {
        node.kind = NodeKind::function;
        node.argument = static_cast<int>(functions_.size());
        functions_.push_back(function);
        return writer_.open(node);
    }

    void write(int id) {
        const Node& node = formula_.nodes[id];
        if (node.is_leaf()) {
            return writer_.copy(call_, id);
        }
        const int written = node.kind == NodeKind::function
                                ? open_function(node, call_.functions[node.argument])
                                : writer_.open(node);
        for (const int child : formula_.children(id)) {
            node.kind == NodeKind::sum ? write_product(child) : write(child);
        }
        writer_.close(written);
    }

    void write_product(int id) {
        Node product = formula_.nodes[id];
        std::vector<int> divisors;
        IndexSet kept = product.free;
        for (const int child : formula_.children(id)) {
            if (formula_.nodes[child].kind == NodeKind::divisor) {
                divisors.push_back(child);
                kept |= formula_.nodes[child].free;
            }
        }
        const IndexSet summed_first = product.summed & ~kept;
        product.summed &= divisors.empty() ? ~IndexSet{0} : kept;
        const int outer = writer_.open(product);
        std::vector<int> brackets(2 * divisors.size());
        for (int& bracket : brackets) {
            bracket =
                writer_.open_term({.free = kept, .summed = &bracket == &brackets.back() ? summed_first : 0});
        }
        for (const int child : formula_.children(id)) {
            if (formula_.nodes[child].kind != NodeKind::divisor) {
                write(child);
            }
        }
        for (std::size_t k = 0; k < brackets.size(); ++k) {
            writer_.close(brackets[brackets.size() - 1 - k]);
            const Node& divisor = formula_.nodes[divisors[k / 2]];
            with_type({formula_.summary.precision, divisor.scalar.complex}, [&]<class T>(T /*kind*/) {
                const int half = open_function(
                    divisor, {nullptr, k % 2 == 0 ? half_reciprocals<T, false> : half_reciprocals<T, true>});
                write(divisors[k / 2] + 1);
                writer_.close(half);
            });
        }
        writer_.close(outer);
    }

    const Call& call_;
    const Formula& formula_;
    FormulaWriter writer_;
    std::vector<BoundFunction> functions_;
};

} // namespace

void run_dividing_last(const Call& call) {
    DivisionRewriter(call).run();
}

} // namespace eintrain::detail
