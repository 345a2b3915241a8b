// Tables of samples for the solvers' tests.
#pragma once

#include "../formats/support.hpp"

#include <eintrain/solvers.hpp>

namespace testing {

/// Uniform points with a function's values, and others to test on.
struct Problem {
    std::vector<eintrain::Dictionary> dictionaries;
    eintrain::Tensor<double, 2> points;
    eintrain::Vector values;
    eintrain::Tensor<double, 2> test_points;
    eintrain::Vector test_values;

    /// `truth` is a train, or a function of a pointer to the inputs.
    Problem(const auto& truth, std::size_t inputs, std::size_t size, std::size_t samples, std::uint64_t seed)
        : dictionaries(inputs, eintrain::Dictionary::legendre(size)) {
        std::mt19937_64 engine(seed + 1000);
        points = random_tensor(engine, samples, inputs);
        test_points = random_tensor(engine, 300, inputs);
        const auto values_at = [&](const eintrain::Tensor<double, 2>& where) {
            if constexpr (std::is_invocable_v<decltype(truth), const double*>) {
                eintrain::Vector found({where.extent(0)});
                for (std::size_t row = 0; row < found.size(); ++row) {
                    found.data()[row] = truth(where.data() + row * inputs);
                }
                return found;
            } else {
                return evaluate(truth, dictionaries, where);
            }
        };
        values = values_at(points);
        test_values = values_at(test_points);
    }

    eintrain::Data data() const { return {points, values, dictionaries}; }

    double error(const auto& fitted) const {
        if constexpr (requires { fitted.predict(test_points); }) {
            return eintrain::relative_error(eintrain::column(fitted.predict(test_points), 0), test_values);
        } else {
            return eintrain::relative_error(evaluate(fitted, dictionaries, test_points), test_values);
        }
    }
};

inline double smooth(const double* x) {
    return std::exp(0.5 * x[0] - 0.3 * x[1] * x[2]) + 0.2 * x[2];
}

inline constexpr std::array all_methods{eintrain::Method::automatic,
                                        eintrain::Method::als,
                                        eintrain::Method::salsa,
                                        eintrain::Method::block_sum,
                                        eintrain::Method::block_augmented,
                                        eintrain::Method::sals,
                                        eintrain::Method::ssals};

} // namespace testing
