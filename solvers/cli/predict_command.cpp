#include "commands.hpp"
#include "table.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace eintrain::cli {
namespace {

/// By name if both sides have names. Otherwise the table has just the inputs, or the columns of the fit.
std::vector<std::size_t> input_columns(const Model& model, const Table& table) {
    const bool by_name = !table.names.empty() && std::ranges::none_of(model.inputs, [](const Input& input) {
        return input.name.empty();
    });
    std::vector<std::size_t> columns;
    for (const Input& input : model.inputs) {
        std::optional<std::size_t> column =
            table.columns() == model.inputs.size() ? columns.size() : input.column - 1;
        if (by_name) {
            column = table.named(input.name);
        } else if (table.columns() != model.inputs.size() &&
                   (table.columns() > model.columns || table.columns() < model.inputs.back().column ||
                    *column >= table.columns())) {
            detail::fail("{} has {} columns, but the model has {} inputs, from a table of {} columns",
                         table.source, table.columns(), model.inputs.size(), model.columns);
        }
        if (!column) {
            detail::fail("{} has no column \"{}\", which the model needs", table.source, input.name);
        }
        columns.push_back(*column);
    }
    return columns;
}

/// A name stays text: a spreadsheet would run one that starts like a formula.
std::string csv_field(std::string name) {
    if (name.find_first_of("=+-@\t\r") == 0) {
        name.insert(0, "'");
    }
    return name.find_first_of(",;\"\t\r\n") == std::string::npos
               ? name
               : '"' + boost::replace_all_copy(name, "\"", "\"\"") + '"';
}

} // namespace

void PredictCommand::run() const {
    const Model fitted = Model::load(model);
    const Table data = read_table(table);
    const Tensor<double, 2> points = data.take(input_columns(fitted, data));
    const Tensor<double, 2> values = fitted.predict(points);
    const std::size_t outputs = fitted.outputs.size();
    std::string text;
    for (std::size_t position = 0; position < outputs; ++position) {
        check_finite(column(values, position), "the prediction, far outside the model's range,");
        text += csv_field(output_name(fitted, position)) + (position + 1 < outputs ? "," : "\n");
    }
    for (std::size_t place = 0; place < values.size(); ++place) {
        fmt::format_to(std::back_inserter(text), "{}{}", values.data()[place],
                       (place + 1) % outputs == 0 ? '\n' : ',');
    }
    write_output(text);
    if (const std::size_t outside = fitted.extrapolated(points); outside > 0) {
        write_note(
            fmt::format("{} of {} rows lie outside the range of the model's laws, and were extrapolated",
                        outside, points.extent(0)));
    }
}

} // namespace eintrain::cli
