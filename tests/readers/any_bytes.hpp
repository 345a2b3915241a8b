// Whatever bytes a reader is given, it returns or throws `eintrain::Error`, and what it returns can be used.
#pragma once

#include "../../cli/tables/table.hpp"

#include <eintrain/dsl.hpp>
#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

#include <numeric>
#include <sstream>

namespace testing {

inline std::unique_ptr<eintrain::cli::Table> table_of(const std::string& bytes) {
    return eintrain::cli::open_table(std::make_unique<std::istringstream>(bytes), "the table");
}

inline eintrain::Tensor<double, 2> numbers_of(eintrain::cli::Table& table) {
    std::vector<std::size_t> all(table.columns);
    std::iota(all.begin(), all.end(), 0);
    return table.read_all(all);
}

/// How many of the three readers took the bytes.
inline int read_as_anything(const std::string& bytes) {
    using namespace eintrain;
    const auto as_table = [&] {
        const auto table = table_of(bytes);
        table->preview(table->columns - 1);
        numbers_of(*table);
    };
    const auto as_model = [&] {
        std::istringstream stream(bytes);
        const Model model = Model::load(stream, "the model");
        model.predict(Tensor<double, 2>({2, model.inputs.size()}, 0.5));
        moments(model);
    };
    const auto as_subscripts = [&] {
        const Tensor<double, 2> matrix({2, 2}, 1.0);
        einsum(bytes, matrix, matrix);
    };
    int taken = 0;
    for (const std::function<void()>& reader :
         std::initializer_list<std::function<void()>>{as_table, as_model, as_subscripts}) {
        try {
            reader();
            ++taken;
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): a refusal is a right answer
        }
    }
    return taken;
}

} // namespace testing
