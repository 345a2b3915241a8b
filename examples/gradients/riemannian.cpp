// Riemannian conjugate gradients on the trains of fixed ranks, after Steinlechner, "Riemannian optimization
// for high-dimensional tensor completion" (2016).
#include "../sampling.hpp"

#include <eintrain/solvers.hpp>

#include <fmt/format.h>

using namespace eintrain;
using namespace eintrain::indices;

int main() {
    const Table table = sample([](auto at) { return 2 + at[0] * at[1] + at[2] + at[3] * at[3]; }, 400, 4, 1);
    const std::vector dictionaries(4, Dictionary::legendre(3));
    const Features features = Samples({table.points, table.values, dictionaries}).features();
    TensorTrain train = random_train({3, 3, 3, 3}, {2, 2, 2}, 1), direction = 0.0 * train;
    Vector fitted = evaluate(train, dictionaries, table.points);
    const auto loss = sum(n, pow(fitted(n) - table.values(n), 2));
    for (double before = 1, steps = 0; steps < 500 && loss > 1e-20; ++steps) {
        const Vector slopes = gradient(loss, fitted);
        const TensorTrain steepest = project_on_tangent(train, features, slopes);
        const double squares = inner(steepest, steepest);
        direction =
            project_on_tangent(train, squares / std::exchange(before, squares) * direction - steepest);
        const Vector change = evaluate(direction, dictionaries, table.points);
        train = retract(train, double(-slopes(n) * change(n) / (2 * change(m) * change(m))) * direction);
        fitted = evaluate(train, dictionaries, table.points);
    }
    fmt::print("Riemannian conjugate gradients: squared error {:.1e}\n", double(loss));
    return loss < 1e-16 ? 0 : 1;
}
