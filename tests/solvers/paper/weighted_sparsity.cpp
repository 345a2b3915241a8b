// The algorithms of paper W give what dense linear algebra gives.
#include "reference.hpp"

namespace reference {
namespace {

/// Products of these weights differ, so that Lemma 5.3 has one solution up to signs.
Weights unequal_weights(const Dimensions& dimensions, double power) {
    return Weights(dimensions, [&](std::size_t mode, std::size_t position) {
        return std::pow(1.0 + static_cast<double>(position),
                        power * std::sqrt(1.0 + static_cast<double>(mode)));
    });
}

/// ω² on the modes from `first` on.
Vector squared_weights(const Weights& omega, std::size_t first, const Dimensions& dimensions) {
    return tabulate(dimensions, [&](const Dimensions& position) {
        double product = 1;
        for (std::size_t mode = 0; mode < position.size(); ++mode) {
            product *= omega[first + mode][position[mode]];
        }
        return product * product;
    });
}

/// Definition 4.6: a unit vector for each row that is not zero.
Basis selection_basis(const Unfolding& cut) {
    Basis basis;
    for (std::size_t row = 0; row < cut.matrix.extent(0); ++row) {
        if (norm(cut.matrix(at(row), j)) > 0) {
            basis.emplace_back(Vector({cut.matrix.extent(0)}))[row] = 1;
        }
    }
    return basis;
}

/// Lemma 5.3: the range, turned so that Qᵀ diag(ω²) Q is diagonal.
Basis omega_basis(const Unfolding& cut, const Weights& omega) {
    const Matrix range = range_of(cut.matrix);
    const Vector squares = squared_weights(omega, cut.first, cut.rows);
    Matrix turned;
    turned(i, k) = range(i, a) * eigh(range(i, a) * squares(i) * range(i, b), a | b).vectors(a, k);
    return columns_of(turned);
}

/// Minimises ½ Σ used · (values − design x)² + λ Σ β |x| by coordinate descent (Eq. 4.7).
Vector descend(const Matrix& design, const Vector& values, const Vector& used, const Vector& beta,
               double lambda) {
    Matrix gram;
    Vector slopes;
    gram(s, t) = design(n, s) * used(n) * design(n, t);
    slopes(s) = design(n, s) * used(n) * values(n);
    Vector x(beta.shape());
    for (double moved = 1; moved > 1e-14;) {
        moved = 0;
        for (std::size_t unknown = 0, count = x.size(); unknown < count; ++unknown) {
            const double* row = gram.data() + unknown * count;
            const double pull = slopes[unknown] + row[unknown] * x[unknown];
            const double next =
                std::copysign(std::max(std::abs(pull) - lambda * beta[unknown], 0.0), pull) / row[unknown];
            const double change = next - std::exchange(x[unknown], next);
            for (std::size_t other = 0; change != 0 && other < count; ++other) {
                slopes.data()[other] -= change * row[other];
            }
            moved = std::max(moved, std::abs(change));
        }
    }
    return x;
}

constexpr LassoOptions short_path{.steps = 8, .least_ratio = 1e-3};

/// Line 6: the λ on `short_path` with the least error over ten folds, which are runs of rows.
Vector cross_validated(const Matrix& design, const Vector& values, const Vector& beta) {
    Vector slopes;
    slopes(s) = design(n, s) * values(n);
    slopes(s) = abs(slopes(s)) / beta(s);
    std::vector<std::pair<double, double>> path; // error and λ
    for (std::size_t place = 0; place < short_path.steps; ++place) {
        const double lambda = std::ranges::max(slopes.values()) *
                              std::pow(short_path.least_ratio, static_cast<double>(place) /
                                                                   static_cast<double>(short_path.steps - 1));
        double error = 0;
        for (std::size_t fold = 0; fold < 10; ++fold) {
            const auto held_out = range(n, fold * values.size() / 10, (fold + 1) * values.size() / 10);
            Vector used(values.shape(), 1.0);
            used(held_out) = 0;
            const Vector x = descend(design, values, used, beta, 0.9 * lambda);
            error += std::pow(norm(design(held_out, s) * x(s) - values(held_out)), 2);
        }
        path.emplace_back(error, lambda);
    }
    return descend(design, values, Vector(values.shape(), 1.0), beta, std::ranges::min(path).second);
}

/// Checks a method against Algorithm 2 with this decomposition and this LASSO.
template <class Options>
void check_algorithm_2(const auto& method, const Table& table, Options options, const auto& basis,
                       const auto& solve_lasso) {
    const System system(table, options.start->dimensions());
    const Vector squares = squared_weights(options.start->format().omega, 0, system.dimensions);
    const auto update = [&](const Step& step, const Vector& /*old*/) {
        Vector beta; // line 5
        beta(s) = sqrt(step.diagonal(squares)(s));
        return solve_lasso(step.design, system.values, beta);
    };
    Vector tensor = testing::plain_entries(*options.start);
    check_two_sweeps(
        [&](std::size_t sweeps) {
            options.loop = {.sweeps = sweeps, .validation = 0};
            return testing::plain_entries(method(table.data(), options).train);
        },
        [&] { return tensor = sweep(system, tensor, basis, update); });
}

} // namespace

TEST_CASE("paper::sals is Algorithm 2, with λ by cross-validation") {
    const Dimensions dimensions(4, 3);
    const SparseTrain start = sparse_train({{{0, 0, 0, 0}, 1}, {{1, 0, 2, 1}, -1}, {{2, 1, 0, 0}, 0.5}},
                                           unequal_weights(dimensions, 0.5));
    check_algorithm_2(paper::sals, Table(4, 3, 80), paper::SalsOptions{.lasso = short_path, .start = start},
                      selection_basis, cross_validated);
}

TEST_CASE("paper::ssals is Algorithm 2 with the ω-orthogonal decomposition") {
    const Table table(4, 3, 80);
    const Weights omega = unequal_weights(Dimensions(4, 3), 0.5);
    // Along a random train, cross-validation would choose 0.
    const TensorTrain rough = paper::als(table.data(), {.loop = {.sweeps = 1}}).train;
    const auto start = with_weights<OmegaOrthogonal>(rough, omega);
    check_algorithm_2(
        paper::ssals, table, paper::SsalsOptions{.lasso = short_path, .spare = 0, .start = start},
        [&](const Unfolding& cut) { return omega_basis(cut, omega); }, cross_validated);
}

TEST_CASE("paper::sals on a window of over 512 unknowns is the LASSO on its whole design") {
    // The first window has 12 × 96 unknowns.
    const Dimensions dimensions(3, 12);
    std::vector<Coefficient> terms;
    for (std::size_t term = 0; term < 96; ++term) {
        terms.push_back({{0, term % 12, term / 12}, 1});
    }
    const SparseTrain start = sparse_train(terms, unequal_weights(dimensions, 0.05));
    LassoOptions options{.steps = 8, .least_ratio = 0.02};
    options.lambda = GENERATE(std::optional<double>(), std::optional(0.005));
    check_algorithm_2(paper::sals, Table(3, 12, 60), paper::SalsOptions{.lasso = options, .start = start},
                      selection_basis, [&](const Matrix& design, const Vector& values, const Vector& beta) {
                          return lasso(design, values, beta, options).coefficients;
                      });
}

} // namespace reference
