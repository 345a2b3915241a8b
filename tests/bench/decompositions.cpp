// CP-ALS and HOOI in the notation. notation_peers.py times tensorly on them.
#include "harness.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using Matrix = Tensor<double, 2>;

namespace {

/// Factors are (rank, position). The product of the tensor with one factor serves the steps of both others.
void cp_als(const Tensor<double, 3>& X, int rank, int sweeps) {
    std::array<Matrix, 3> factors;
    std::array<Matrix, 3> grams;
    for (std::size_t mode = 0; mode < 3; ++mode) {
        factors[mode] = bench::random_tensor(rank, X.extent(mode));
        grams[mode](r, s) = factors[mode](r, i) * factors[mode](s, i);
    }
    Tensor<double, 3> partial; // (rank, the lower of the other two modes, the higher)
    for (std::size_t step = 0, spent = 0; step < 3 * static_cast<std::size_t>(sweeps); ++step) {
        const std::size_t mode = step % 3;
        if (step % 2 == 0) {
            spent = (mode + 2) % 3;
            const Matrix& factor = factors[spent];
            spent == 0 ? partial(r, j, k) = factor(r, i) * X(i, j, k)
                       : (spent == 1 ? partial(r, i, k) = factor(r, j) * X(i, j, k)
                                     : partial(r, i, j) = factor(r, k) * X(i, j, k));
        }
        const std::size_t other = 3 - mode - spent;
        Matrix gram, sides;
        gram(r, s) = grams[other](r, s) * grams[spent](r, s);
        mode < other ? sides(r, i) = partial(r, i, j) * factors[other](r, j)
                     : sides(r, j) = partial(r, i, j) * factors[other](r, i);
        factors[mode](r, i) = Cholesky(std::move(gram)).inverse()(r, s) * sides(s, i);
        grams[mode](r, s) = factors[mode](r, i) * factors[mode](s, i);
    }
    bench::touch(factors.data());
}

void hooi(const Tensor<double, 3>& X, int rank, int sweeps) {
    Matrix U = bench::random_tensor(X.extent(0), rank), V = bench::random_tensor(X.extent(1), rank),
           W = bench::random_tensor(X.extent(2), rank);
    const Truncation leading{.max_rank = static_cast<std::size_t>(rank)};
    Tensor<double, 3> partial;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        partial(i, j, c) = X(i, j, k) * W(k, c);
        U = leading_basis(partial(i, j, c) * V(j, b), i | (b * c), leading);
        V = leading_basis(partial(i, j, c) * U(i, a), j | (a * c), leading);
        W = leading_basis(X(i, j, k) * U(i, a) * V(j, b), k | (a * b), leading);
    }
    bench::touch(W.data());
}

} // namespace

int main() {
    const bench::Report report("Decompositions");
    const auto X = bench::random_tensor(100, 100, 100);
    for (const int rank : {10, 50}) {
        fmt::print("decomposition cp 100,{},50 {:.3g} 0\n", rank,
                   bench::seconds([&] { cp_als(X, rank, 50); }, 0.5));
        fmt::print("decomposition hooi 100,{},20 {:.3g} 0\n", rank,
                   bench::seconds([&] { hooi(X, rank, 20); }, 0.5));
    }
}
