// Makes tables of samples for the examples.
#pragma once

#include <eintrain/dsl.hpp>

#include <random>

struct Table {
    eintrain::Tensor<double, 2> points;
    eintrain::Tensor<double, 1> values;
};

/// `function` takes a span of the inputs, which are drawn from `law`.
template <class Law = std::uniform_real_distribution<double>>
Table sample(const auto& function, std::size_t count, std::size_t inputs, std::uint64_t seed,
             Law law = Law(-1, 1)) {
    std::mt19937_64 engine(seed);
    Table table{eintrain::Tensor<double, 2>({count, inputs}), eintrain::Tensor<double, 1>({count})};
    std::ranges::generate(table.points.values(), [&] { return law(engine); });
    for (std::size_t row = 0; row < count; ++row) {
        table.values.data()[row] =
            function(std::span<const double>(table.points.data() + row * inputs, inputs));
    }
    return table;
}
