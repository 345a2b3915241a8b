// Formulas with all their gradients, against the formula alone. notation_peers.py times PyTorch on them.
#include "harness.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using bench::random_tensor;

int main() {
    bench::Report report("Gradients");
    for (const auto& sizes : {std::array{100, 6, 3}, {1000, 11, 8}, {20000, 8, 5}, {5000, 40, 20}}) {
        const auto [samples, size, rank] = sizes;
        const auto compare = [&](const char* name, const auto& loss, const auto&... variables) {
            double value = 0;
            const double alone = bench::seconds([&] { value = loss, bench::touch(&value); });
            const double all = bench::seconds(
                [&] { value = std::get<0>(value_and_gradient(loss, variables...)), bench::touch(&value); });
            fmt::print("gradient {} {} {:.3g} {:.2f}\n", name, fmt::join(sizes, ","), all,
                       report.add("value and gradients, over the value's time", all / alone));
        };
        const auto Y = random_tensor(samples), V = random_tensor(rank), X = random_tensor(size * rank);
        const auto L = random_tensor(rank, samples), P = random_tensor(size, samples),
                   R = random_tensor(rank, samples);
        const auto core = [&](int left, int right) { return random_tensor(left, sizes[1], right); };
        const std::array C{core(1, rank), core(rank, rank), core(rank, rank), core(rank, rank),
                           core(rank, 1)};
        compare("core", sum(n, pow(Y(n) - L(l, n) * P(e, n) * C[1](l, e, r) * R(r, n), 2)), L, P, C[1], R);
        compare("train",
                sum(n, pow(Y(n) - C[0](at(0), e, a) * P(e, n) * C[1](a, f, b) * P(f, n) * C[2](b, g, c) *
                                      P(g, n) * C[3](c, h, d) * P(h, n) * C[4](d, i, at(0)) * P(i, n),
                           2)),
                C[0], C[1], C[2], C[3], C[4]);
        const auto T = random_tensor(size, size, size);
        const std::array F{random_tensor(size, rank), random_tensor(size, rank), random_tensor(size, rank)};
        compare("cp", sum(i * j * k, pow(T(i, j, k) - F[0](i, r) * F[1](j, r) * F[2](k, r), 2)), F[0], F[1],
                F[2]);
        const auto W = random_tensor(rank, size), A = random_tensor(size * rank, size * rank);
        compare("logistic", sum(n, log(1 + exp(-Y(n) * V(r) * tanh(W(r, e) * P(e, n))))), W, V);
        compare("quotient", X(i) * A(i, j) * X(j) / (X(k) * X(k)), A, X);
    }
    report.print();
}
