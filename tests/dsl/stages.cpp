// Each stage of the compiler, alone and at compile time. If this file compiles, its tests have passed.
#include <eintrain/dsl.hpp>

using namespace eintrain;
using namespace eintrain::indices;
using detail::Assignment;
using detail::NodeKind;
using detail::only;

namespace stages {

// Only their types are used, so they need no definitions.
extern Tensor<double, 1> U;
extern Tensor<double, 2> A;
extern Tensor<float, 2> single;
extern Tensor<std::complex<double>, 2> Z;
extern FixedTensor<double, 2, 8> F28;
extern FixedTensor<double, 8, 8> F88;
extern FixedTensor<double, 8, 2> F82;
extern FixedTensor<double, 99, 99> large;

#define DESCRIBED(target, expression)                                                                        \
    detail::Described<Assignment::assign, decltype(target), decltype(expression)>

// Capture: chains stay flat, lvalues are borrowed and rvalues owned.
using Leaf = decltype(U(i));
static_assert(std::is_same_v<decltype(U(i) * U(i) * U(i)), detail::Product<Leaf, Leaf, Leaf>>);
static_assert(std::is_same_v<decltype(U(i) + U(i) * U(i)), detail::Sum<Leaf, detail::Product<Leaf, Leaf>>>);
static_assert(std::is_same_v<Leaf, detail::Indexed<Tensor<double, 1>&, Index<tags::i>>>);
static_assert(std::is_same_v<decltype(std::move(U)(i)), detail::Indexed<Tensor<double, 1>, Index<tags::i>>>);

// Describe: indices are numbered as they appear, so that names do not count.
using Product = DESCRIBED(A(i, j), A(i, k) * A(k, j));
using Renamed = DESCRIBED(A(z, a), A(z, n) * A(n, a));
using Transposed = DESCRIBED(A(i, j), A(i, k) * A(j, k));
using Narrow = DESCRIBED(single(i, j), 2.0 * single(i, j));
constexpr detail::Formula product = Product::formula.view();
static_assert(product.summary.indices == 3 && product.summary.operands == 3);
static_assert(std::ranges::equal(product.slots, std::array{0, 1, 0, 2, 2, 1}));
static_assert(product.nodes[1].kind == NodeKind::sum && product.nodes[2].kind == NodeKind::product);
static_assert(Product::names[2].text == "k" && Renamed::names[2].text == "n");
static_assert(product.summary.fingerprint == Renamed::formula.summary.fingerprint);
static_assert(product.summary.fingerprint != Transposed::formula.summary.fingerprint);
static_assert(std::is_same_v<detail::Compiled<Product::formula, detail::TypeList<>>,
                             detail::Compiled<Renamed::formula, detail::TypeList<>>>);
static_assert(Narrow::formula.summary.precision == detail::Precision::single);

// Check: where each index is summed.
static_assert(product.kept() == (only(0) | only(1)) && product.nodes[2].summed == only(2));
using TwoTerms = DESCRIBED(U(i), A(i, j) * U(j) - A(j, i) * U(j));
static_assert(TwoTerms::formula.nodes[2].summed == only(1) && TwoTerms::formula.nodes[5].summed == only(2));
static_assert(!TwoTerms::formula.nodes[2].negated && TwoTerms::formula.nodes[5].negated);
using Bracket = DESCRIBED(U(i), U(i) * (A(i, j) * U(j) + 1));
static_assert(Bracket::formula.nodes[2].summed == 0 && Bracket::formula.nodes[5].summed == only(1));

// Check: the mistakes, and their nearest sound formulas.
template <class Description>
constexpr bool finds(Mistake mistake, std::string_view index = "") {
    const auto verdict = Description::checked.verdict;
    return verdict.mistake == mistake && (index.empty() || Description::names[verdict.index].text == index);
}
static_assert(finds<DESCRIBED(U(i), A(i, j))>(Mistake::stray_index, "j"));
static_assert(finds<DESCRIBED(U(i), A(i, j) + A(i, j))>(Mistake::stray_index, "j"));
static_assert(finds<DESCRIBED(U(i), sum(j, A(i, j)) * U(j))>(Mistake::stray_index, "j"));
static_assert(finds<DESCRIBED(U(i), sum(j, A(i, j)))>(Mistake::none));
static_assert(finds<DESCRIBED(U(i), (A(i, j) + U(i)) * U(j))>(Mistake::ambiguous_scope, "j"));
static_assert(finds<DESCRIBED(U(i), exp(A(i, j) + U(i)) * U(j))>(Mistake::ambiguous_scope, "j"));
static_assert(finds<DESCRIBED(U(i), (A(i, j) + 1) * U(j))>(Mistake::none));
static_assert(finds<DESCRIBED(U(i), sum(j, (A(i, j) + U(i)) * U(j)))>(Mistake::none));
static_assert(finds<DESCRIBED(A(i, j), U(i))>(Mistake::undetermined_extent, "j"));
static_assert(finds<DESCRIBED(A(i, j), U(i* j))>(Mistake::undetermined_extent));
static_assert(finds<DESCRIBED(F28(i, j), U(i))>(Mistake::none));
static_assert(finds<DESCRIBED(A(i, j), F28(i, k) * F28(k, j))>(Mistake::unequal_extents, "k"));
static_assert(finds<DESCRIBED(A(i, j), Z(i, j))>(Mistake::complex_into_real));
static_assert(finds<DESCRIBED(A(i, j), abs(Z(i, j)))>(Mistake::none));

/// A draft can be written without expression types: out(0) = A(0, 1).
constexpr detail::Verdict row_sums(bool explicitly) {
    detail::Draft draft;
    const auto add_tensor = [&draft](std::uint64_t order) {
        const int node = draft.open(NodeKind::tensor, detail::kind_of<double>);
        for (std::uint64_t id = 0; id < order; ++id) {
            draft.add_mode({}, true);
            draft.add_index({.id = id});
        }
        draft.close(node);
    };
    add_tensor(1);
    const int root = draft.open(NodeKind::sum, detail::kind_of<double>);
    const int term = draft.open(NodeKind::product, detail::kind_of<double>);
    add_tensor(2);
    draft.close(term);
    draft.close(root);
    draft.explicitly = explicitly ? only(1) : 0;
    return detail::check(draft);
}
static_assert(row_sums(true).mistake == Mistake::none);
static_assert(row_sums(false).mistake == Mistake::stray_index && row_sums(false).index == 1);

// Extents: the extent of i in U(i) = flat(i * j) * v(j), or -1 for a conflict.
using Folded = DESCRIBED(U(i), U(i* j) * U(j));
constexpr std::ptrdiff_t unknown_factor(std::ptrdiff_t whole, std::ptrdiff_t factor) {
    const detail::Layout layouts[] = {{99}, {whole}, {factor}};
    std::ptrdiff_t extents[2]{};
    return detail::find_extents(Folded::formula.view(), layouts, extents) < 0 ? extents[0] : -1;
}
static_assert(unknown_factor(12, 4) == 3 && unknown_factor(0, 4) == 0);
static_assert(unknown_factor(12, 5) == -1 && unknown_factor(12, 0) == -1);

// Order: chains of matrices, whose best costs are known.
constexpr detail::Network chain(std::initializer_list<std::ptrdiff_t> extents) {
    detail::Network network{.count = static_cast<int>(extents.size()) - 1};
    std::ranges::copy(extents, network.extents);
    for (int matrix = 0; matrix < network.count; ++matrix) {
        network.operands[matrix] = only(matrix) | only(matrix + 1);
    }
    network.kept = only(0) | only(network.count);
    return network;
}
static_assert(detail::best_order(chain({10, 100, 5, 50})).cost == 5000 + 2500);
static_assert(detail::best_order(chain({50, 5, 100, 10})).pairs[0].left == 1);
static_assert(detail::best_order(chain({30, 35, 15, 5, 10, 20, 25})).cost == 15125);
static_assert(detail::best_order(chain({9, 9, 9, 9, 9, 9, 9, 9, 1})).cost == 7 * 81);
static_assert(detail::best_order(chain({9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 1})).cost == 11 * 81);
static_assert(detail::greedy_order(chain({9, 9, 9, 1}), 0).cost == 2 * 81);
static_assert(detail::best_order(chain({3, 4})).count == 0);

// Schedule: a nest needs static extents beside one long index, and little enough work.
template <class Description>
constexpr bool has_nest = detail::Compiled<Description::formula, detail::TypeList<>>::Nests::exist;
static_assert(has_nest<DESCRIBED(F82(i, l), F88(i, j) * F88(j, k) * F82(k, l))>);
static_assert(has_nest<DESCRIBED(A(i, n), F88(i, j) * A(j, n))>);
static_assert(!has_nest<Product> && !has_nest<DESCRIBED(A(i, n), F88(i, i) * A(i, m) * A(m, n))>);
static_assert(!has_nest<DESCRIBED(large(i, j), large(i, k) * large(k, j))>);

} // namespace stages
