#include "../tables/table.hpp"
#include "commands.hpp"
#include "output.hpp"
#include "words.hpp"

#include <unistd.h>

namespace eintrain::cli {
namespace {

using namespace indices;

/// By name if both sides have names. Otherwise the table has just the inputs, or the columns of the fit.
std::vector<std::size_t> input_columns(const Model& model, const Header& table) {
    const bool by_name = !table.names.empty() && std::ranges::none_of(model.inputs, [](const Input& input) {
        return input.name.empty();
    });
    const bool just_inputs = table.columns == model.inputs.size();
    std::vector<std::size_t> columns;
    for (const Input& input : model.inputs) {
        std::optional<std::size_t> column = just_inputs ? columns.size() : input.column - 1;
        if (by_name) {
            column = table.named(input.name);
            column = column ? column : table.named("'" + input.name); // as `sample` guards it
        } else if (!just_inputs && (table.columns > model.columns || *column >= table.columns)) {
            detail::fail("{} has {} columns, but the model has {} inputs, from a table of {} columns",
                         table.source, table.columns, model.inputs.size(), model.columns);
        }
        if (!column) {
            detail::fail("{} has no column \"{}\", which the model needs", table.source, input.name);
        }
        columns.push_back(*column);
    }
    return columns;
}

/// For each output: its value, then the ends of its interval, then its derivatives.
std::vector<std::string> header_for(const Model& model, const PredictCommand& command) {
    std::vector<std::string> names;
    for (std::size_t output = 0; output < model.outputs.size(); ++output) {
        const std::string name = names.emplace_back(output_name(model, output));
        if (command.interval) {
            names.insert(names.end(), {name + "_lower", name + "_upper"});
        }
        for (std::size_t input = 0; input < model.inputs.size() && command.gradient; ++input) {
            names.push_back(fmt::format("d{}/d{}", name, input_name(model, input)));
        }
    }
    return names;
}

Tensor<double, 2> rows_for(const Model& model, const Points& points, const PredictCommand& command,
                           std::size_t columns) {
    const Tensor<double, 2> values = model.predict(points);
    const std::size_t each = columns / model.outputs.size();
    Tensor<double, 3> cells({values.extent(0), values.extent(1), each});
    cells(n, o, at(0)) = values(n, o);
    if (command.interval) {
        const Tensor<double, 2> widths = model.half_widths(points, values);
        cells(n, o, at(1)) = values(n, o) - widths(n, o);
        cells(n, o, at(2)) = values(n, o) + widths(n, o);
    }
    if (command.gradient) {
        cells(n, o, range(i, each - model.inputs.size(), each)) = gradients(model, points)(n, o, i);
    }
    return reshaped(std::move(cells), std::array{values.extent(0), columns});
}

} // namespace

void PredictCommand::run() const {
    const Model fitted = Model::load(model);
    const std::unique_ptr<Table> data = open_table(table);
    const std::vector<std::size_t> columns = input_columns(fitted, *data);
    const std::vector<std::string> header = header_for(fitted, *this);
    const std::size_t block = std::clamp<std::size_t>(400'000 / (header.size() + columns.size()), 16, 16384);
    std::size_t rows = 0;
    std::size_t outside = 0;
    {
        ProgressLine line;
        for (bool first = true;; first = false) {
            const Tensor<double, 2> points = data->read(columns, block);
            const Tensor<double, 2> cells = rows_for(fitted, points, *this, header.size());
            if (const auto bad =
                    std::ranges::find_if_not(cells.values(), [](double cell) { return std::isfinite(cell); });
                bad != cells.values().end()) {
                detail::fail("row {} is so far outside the model's laws that its prediction is not finite",
                             rows + (bad - cells.values().begin()) / header.size() + 1);
            }
            if (first) {
                write_header(header);
            }
            if (points.extent(0) == 0) {
                break;
            }
            write_rows(cells);
            rows += points.extent(0);
            outside += fitted.extrapolated(points);
            if (isatty(STDOUT_FILENO) == 0) {
                line.show(fmt::format("{} rows", rows));
            }
        }
    }
    std::ranges::for_each(data->notes, write_note);
    if (outside > 0) {
        write_note(fmt::format(
            "{} of {} rows lie outside the range of the model's laws, and were extrapolated", outside, rows));
    }
}

} // namespace eintrain::cli
