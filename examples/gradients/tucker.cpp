// The Tucker decomposition by ALS, with orthonormal factors. Each is the basis of its gradient of ⟨X, model⟩.
#include <eintrain/dsl.hpp>

#include <fmt/format.h>

using namespace eintrain;
using namespace eintrain::indices;

int main() {
    auto core = random_tensor({2, 3, 4}, 1);
    auto U = random_tensor({12, 2}, 2), V = random_tensor({13, 3}, 3), W = random_tensor({14, 4}, 4);
    const auto model = core(a, b, c) * U(i, a) * V(j, b) * W(k, c);
    Tensor<double, 3> X;
    X(i, j, k) = model;
    U = random_tensor({12, 2}, 5), V = random_tensor({13, 3}, 6), W = random_tensor({14, 4}, 7);
    for (int sweep = 0; sweep < 3; ++sweep) {
        for (auto* factor : {&U, &V, &W}) {
            *factor = qr(gradient(X(i, j, k) * model, *factor)(i, a), i | a).q;
            core = gradient(X(i, j, k) * model, core);
        }
    }
    const double error = norm(X(i, j, k) - model) / norm(X);
    fmt::print("Tucker: relative error {:.1e}\n", error);
    return error < 1e-10 ? 0 : 1;
}
