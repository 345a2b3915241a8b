// The algorithms of paper B give what dense linear algebra gives.
#include "reference.hpp"

namespace reference {
namespace {

double degree_of(const Dimensions& position) {
    return static_cast<double>(std::reduce(position.begin(), position.end()));
}

/// Theorem 3.2: each vector of a basis has one degree. On the left of the centre, a group that may grow
/// has `grow_to` vectors, or as many as Eq. 21 allows.
Basis graded_basis(const Unfolding& cut, std::size_t degree, std::size_t grow_to) {
    const Vector of_row = tabulate(cut.rows, degree_of);
    const Vector of_column = tabulate(cut.columns, degree_of);
    Basis basis;
    for (std::size_t group = 0; group <= degree; ++group) {
        Matrix pick({of_row.size(), static_cast<std::size_t>(std::ranges::count(of_row.values(), group))});
        for (std::size_t row = 0, place = 0; row < of_row.size(); ++row) {
            if (of_row[row] == static_cast<double>(group)) {
                pick[{row, place++}] = 1;
            }
        }
        const auto [vectors, values, rest] = svd(pick(i, a) * cut.matrix(i, j), a | j, {.spare = unlimited});
        const auto rank = std::ranges::count_if(values.values(), [](double value) { return value > 1e-13; });
        const auto ways = static_cast<std::size_t>(std::ranges::count(of_column.values(), degree - group));
        const std::size_t grown = cut.left ? std::min({grow_to, pick.extent(1), ways}) : 0;
        for (std::size_t place = 0; place < std::max(static_cast<std::size_t>(rank), grown); ++place) {
            basis.emplace_back()(i) = pick(i, a) * vectors(a, at(place));
        }
    }
    return basis;
}

/// Σ⁻² on a bond, with Σ floored, from the Gram matrix of the core's unfolding there.
Matrix inverse_squares(const Matrix& gram, double floor) {
    auto [squares, vectors] = eigh(gram(i, j), i | j);
    for (double& square : squares.values()) {
        square = 1 / std::max(square, floor * floor);
    }
    Matrix result;
    result(i, j) = vectors(i, k) * squares(k) * vectors(j, k);
    return result;
}

/// The matrix of ω² (‖Σ_left⁻¹ C‖² + ‖C Σ_right⁻¹‖²).
Matrix salsa_penalty(const Step& step, const Vector& tensor, double omega, double floor) {
    Tensor<double, 3> core(step.shape);
    flat(core)(s) = step.q(i, s) * tensor(i);
    Matrix left;
    Matrix right;
    left(l, a) = core(l, e, r) * core(a, e, r);
    right(r, a) = core(l, e, r) * core(l, e, a);
    left = inverse_squares(left, floor);
    right = inverse_squares(right, floor);
    Matrix penalty({core.size(), core.size()});
    const Dimensions shape(step.shape.begin(), step.shape.end());
    testing::for_each_position(shape, [&](std::size_t row, const Dimensions& x) {
        testing::for_each_position(shape, [&](std::size_t other, const Dimensions& y) {
            const double on_left = x[1] == y[1] && x[2] == y[2] ? left[{x[0], y[0]}] : 0;
            const double on_right = x[1] == y[1] && x[0] == y[0] ? right[{x[2], y[2]}] : 0;
            penalty[{row, other}] = omega * omega * (on_left + on_right);
        });
    });
    return penalty;
}

/// What is done to plain least squares.
struct Regularisation {
    std::size_t salsa_group = 0; ///< ρ for SALSA, and else 0
    double ridge = 0;
};

/// Algorithm 1.
struct Homogeneous {
    System system;
    Vector tensor;
    std::size_t degree;
    Regularisation with;
    double omega = 0.5;
    double floor = 0;

    Homogeneous(const Table& table, const BlockTrain& start, std::size_t degree, Regularisation with)
        : system(table, start.dimensions()), tensor(testing::plain_entries(start)), degree(degree),
          with(with) {
        update_parameters();
    }

    void update_parameters() {
        const double misfit = norm(system.design(n, i) * tensor(i) - system.values(n));
        const double residual = std::min(1.0, misfit / norm(system.values));
        omega = std::min(omega / 1.05, residual);
        floor = 0.1 * residual;
    }

    Vector solve(const Step& step, const Vector& old) const {
        const double size = norm(system.values);
        Matrix normal = salsa_penalty(step, old, with.salsa_group > 0 ? omega * size : 0, floor * size);
        normal(s, t) += step.design(n, s) * step.design(n, t);
        Vector in_set = step.diagonal(tabulate(system.dimensions, degree_of)); // I, Eq. 20
        for (std::size_t unknown = 0; unknown < in_set.size(); ++unknown) {
            in_set[unknown] = std::lround(in_set[unknown]) == static_cast<long>(degree) ? 1 : 0;
            normal[{unknown, unknown}] += with.ridge;
        }
        normal(s, t) = in_set(s) * normal(s, t) * in_set(t);
        Vector core = lstsq(normal(s, t), s | t, step.design(n, s) * system.values(n));
        core(s) = in_set(s) * core(s);
        return core;
    }

    Vector operator()() {
        tensor = sweep(
            system, tensor, [&](const Unfolding& cut) { return graded_basis(cut, degree, with.salsa_group); },
            [&](const Step& step, const Vector& old) { return solve(step, old); });
        update_parameters();
        return tensor;
    }
};

/// Algorithm 2. It gives the sum of the parts (Eq. 25).
auto alternation(const Table& table, const DirectSum& start, Regularisation with, std::size_t inner_sweeps) {
    std::vector<Homogeneous> parts;
    parts.reserve(start.parts.size());
    for (const BlockTrain& part : start.parts) {
        parts.emplace_back(table, part, parts.size(), with);
    }
    return [parts, inner_sweeps, values = parts[0].system.values]() mutable {
        Vector total(parts[0].tensor.shape());
        for (Homogeneous& part : parts) {
            part.system.values = values; // z, Eq. 29
            for (const Homogeneous& other : parts) {
                if (&other != &part) {
                    part.system.values(n) -= other.system.design(n, i) * other.tensor(i);
                }
            }
            for (std::size_t inner = 0; inner < inner_sweeps; ++inner) {
                part();
            }
            total(i) += part.tensor(i);
        }
        return total;
    };
}

/// SALSA's new directions come from slight noise.
double tolerance_of(paper::Variant variant) {
    return variant == paper::Variant::salsa ? 1e-8 : 1e-10;
}

Regularisation regularisation_of(paper::Variant variant) {
    return {.salsa_group = variant == paper::Variant::salsa ? 2U : 0U};
}

} // namespace

TEST_CASE("paper::als is dense least squares on each core in turn") {
    const Table table(4, 3, 80);
    const TensorTrain start = random_train(Dimensions(4, 3), {2, 3, 2}, 5);
    const System system(table, start.dimensions());
    const auto least_squares = [&](const Step& step, const Vector& /*old*/) { // §2.6
        return lstsq(step.design(n, s), n | s, system.values(n));
    };
    const auto basis = [](const Unfolding& cut) { return columns_of(range_of(cut.matrix)); };
    Vector tensor = testing::plain_entries(start);
    check_two_sweeps(
        [&](std::size_t sweeps) {
            return testing::plain_entries(
                paper::als(table.data(), {.start = start, .loop = {.sweeps = sweeps}}).train);
        },
        [&] { return tensor = sweep(system, tensor, basis, least_squares); });
}

TEST_CASE("paper::block_als and paper::block_augmented_als are Algorithm 1") {
    const auto variant = GENERATE(paper::Variant::plain_als, paper::Variant::salsa);
    const auto check = [&](const auto& method, const BlockTrain& start, std::size_t inputs,
                           std::size_t degree) {
        const Table table(inputs, degree + 1, 80);
        check_two_sweeps(
            [&](std::size_t sweeps) {
                const paper::BlockOptions options{
                    .max_group = 2, .variant = variant, .start = start, .loop = {.sweeps = sweeps}};
                return testing::plain_entries(method(table.data(), options).train);
            },
            Homogeneous(table, start, degree, regularisation_of(variant)), tolerance_of(variant));
    };
    SECTION("with a group that ρ keeps below Eq. 21") {
        check(paper::block_als, homogeneous_train({.order = 5, .degree = 3, .max_group = 2}), 5, 3);
    }
    SECTION("from groups of size 1, of which SALSA grows one to all that Eq. 21 allows") {
        check(paper::block_als, homogeneous_train({.order = 4, .degree = 2, .max_group = 1}), 4, 2);
    }
    SECTION("on the augmented space") {
        check(paper::block_augmented_als, augmented_train({.order = 4, .degree = 2, .max_group = 2}), 4, 2);
    }
}

TEST_CASE("paper::block_sum_als is Algorithm 2") {
    const Table table(4, 4, 80);
    const DirectSum start{direct_sum_trains({.order = 4, .degree = 3, .max_group = 2})};
    const std::size_t inner_sweeps = GENERATE(1, 2);
    const auto check = [&](paper::Variant variant, Regularisation with, const auto&... update) {
        paper::BlockSumOptions options{
            .max_group = 2, .variant = variant, .start = start, .inner_sweeps = inner_sweeps};
        check_two_sweeps(
            [&](std::size_t sweeps) {
                options.loop.sweeps = sweeps;
                return testing::plain_entries(
                    to_dense(paper::block_sum_als(table.data(), options, update...).train));
            },
            alternation(table, start, with, inner_sweeps), tolerance_of(variant));
    };
    SECTION("with its own updates") {
        const auto variant = GENERATE(paper::Variant::plain_als, paper::Variant::salsa);
        check(variant, regularisation_of(variant));
    }
    SECTION("with a user's update") {
        const auto ridge = [](const LocalRegression<BlockSparse::Core>& local) -> Vector {
            Matrix normal = local.gram();
            normal(s, s) += 0.1;
            return solve(normal(s, t), s | t, local.right_side()(s));
        };
        check(paper::Variant::plain_als, {.ridge = 0.1}, ridge);
    }
}

} // namespace reference
