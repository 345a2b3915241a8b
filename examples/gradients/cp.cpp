// The CP decomposition by ALS. The gradient of ⟨X, model⟩ is the right-hand side of each step.
#include <eintrain/dsl.hpp>

#include <fmt/format.h>

using namespace eintrain;
using namespace eintrain::indices;

int main() {
    Tensor<double, 3> X;
    X(i, j, k) =
        random_tensor({12, 3}, 1)(i, r) * random_tensor({13, 3}, 2)(j, r) * random_tensor({14, 3}, 3)(k, r);
    auto U = random_tensor({12, 3}, 4), V = random_tensor({13, 3}, 5), W = random_tensor({14, 3}, 6);
    const auto model = sum(r, U(i, r) * V(j, r) * W(k, r));
    const auto update = [&](auto& factor, const auto& second, const auto& third) {
        const auto gram = second(j, r) * second(j, s) * third(k, r) * third(k, s);
        factor(i, s) = solve(gram, r | s, gradient(X(i, j, k) * model, factor)(i, r))(s, i);
    };
    for (int sweep = 0; sweep < 100; ++sweep) {
        update(U, V, W);
        update(V, W, U);
        update(W, U, V);
    }
    const double error = norm(X(i, j, k) - model) / norm(X);
    fmt::print("CP: relative error {:.1e}\n", error);
    return error < 1e-10 ? 0 : 1;
}
