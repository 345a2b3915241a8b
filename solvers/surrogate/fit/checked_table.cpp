#include "checked_table.hpp"

#include <eintrain/dsl/functions.hpp>

namespace eintrain::detail {
namespace {

using namespace indices;

void check_options(const Points& points, const MatrixView& values, const ModelOptions& options) {
    const auto [rows, inputs] = points.shape();
    if (rows == 0 || inputs == 0 || values.extent(0) != rows || values.extent(1) == 0) {
        fail("a fit needs a point, an input and values for each point; it got {} × {} points and {} "
             "× {} values",
             rows, inputs, values.extent(0), values.extent(1));
    }
    check_input_count(inputs);
    for (const std::size_t count : {options.laws.size(), options.input_names.size()}) {
        if (count != 0 && count != inputs) {
            fail("there are {} inputs, but {} laws and {} names", inputs, options.laws.size(),
                 options.input_names.size());
        }
    }
    if (options.weights.extent(0) != 0) {
        check_weights(options.weights, rows);
    }
    for (std::size_t output = 0; output < values.extent(1); ++output) {
        check_finite(column(values, output),
                     values.extent(1) == 1 ? "the value" : fmt::format("value {}", output + 1));
    }
    if (options.method == Method::sals && options.rank) {
        fail("the method sals takes no rank, since its ranks follow the support; use ssals");
    }
    if (options.as_published ? options.method == Method::automatic : options.sweeps.has_value()) {
        fail("{}", options.as_published ? "only a named method has a published form; name one"
                                        : "a number of sweeps is for the methods as published");
    }
    check_rank(options.rank.value_or(1), "the rank");
    if (options.degree.value_or(0) >= Dictionary::max_size) {
        fail("the degree must be below {}, not {}", Dictionary::max_size, *options.degree);
    }
}

void check_start(const Model& start, const CheckedTable& table) {
    start.check();
    if (!std::ranges::equal(start.inputs, table.inputs,
                            [](const Input& old, const Input& now) {
                                return old.name.empty() || now.name.empty() || old.name == now.name;
                            }) ||
        start.outputs.size() != table.values.extent(1)) {
        fail("the model to go on from must have the same inputs in the same order, and as many "
             "outputs; it has {} and {}",
             start.inputs.size(), start.outputs.size());
    }
    if (table.rows.size() < start.outputs[0].fit.samples) {
        fail("the model to go on from had {} rows, and now there are {}; give its rows too",
             start.outputs[0].fit.samples, table.rows.size());
    }
}

/// Log-uniform if the values say so, and else uniform.
Law likeliest_law(const VectorView& values, const std::vector<std::size_t>& rows, double low, double high) {
    if (low <= 0 || high < 4 * low) {
        return Law::uniform(low, high);
    }
    double gain = 0; // in log-likelihood
    for (const std::size_t row : rows) {
        gain += std::log((high - low) / (values[row] * (std::log(high) - std::log(low))));
    }
    return gain > 3 + 0.02 * static_cast<double>(rows.size()) ? Law::log_uniform(low, high)
                                                              : Law::uniform(low, high);
}

/// An input's law, and whether its values differ at all, on the rows that count.
std::pair<Input, bool> describe_input(const CheckedTable& table, std::size_t position,
                                      const ModelOptions& options) {
    const std::string name = options.input_names.empty() ? "" : options.input_names[position];
    const std::string label =
        name.empty() ? fmt::format("input {}", position + 1) : fmt::format("input \"{}\"", name);
    const VectorView values = column(table.points, position);
    check_finite(values, label);
    const auto ends = std::ranges::minmax(table.rows, {}, [&](std::size_t row) { return values[row]; });
    const double low = values[ends.min];
    const double high = values[ends.max];
    const auto covers = [&](const Law& own) { return own.contains(low) && own.contains(high); };

    std::optional<Law> law = options.laws.empty() ? std::nullopt : options.laws[position];
    if (law && !covers(*law)) {
        const std::size_t first = std::ranges::min(
            table.rows, {}, [&](std::size_t row) { return law->contains(values[row]) ? unlimited : row; });
        fail("{} is {} in row {}, outside its law's range from {} to {}", label, values[first], first + 1,
             law->low(), law->high());
    }
    if (const Model* start = options.start;
        !law && start != nullptr && position < start->inputs.size() && covers(start->inputs[position].law)) {
        law = start->inputs[position].law;
    }
    if (!law) {
        const double margin = low < high ? 0 : 4e-16 * std::abs(low) + 1e-300; // a constant keeps its value
        law = options.method == Method::automatic && low < high && !options.dictionary
                  ? likeliest_law(values, table.rows, low, high)
                  : Law::uniform(low - margin, high + margin);
    }
    return {{name, *law, position + 1}, low < high};
}

std::vector<CheckedTable::Sizes> sizes_of(const MatrixView& values, const VectorView& given_weights) {
    Vector weights({values.extent(0)}, 1.0);
    if (given_weights.extent(0) > 0) {
        weights(n) = given_weights(n) / norm(given_weights(n));
    }
    weights(n) = weights(n) / double(sum(n, weights(n)));
    std::vector<CheckedTable::Sizes> sizes;
    for (std::size_t output = 0; output < values.extent(1); ++output) {
        const VectorView own = column(values, output);
        const double mean = weights(n) * own(n);
        const double spread = norm(n, sqrt(weights(n)) * (own(n) - mean));
        sizes.push_back({weighted_length(own, weights), spread > 1e-14 * std::abs(mean) ? spread : 0});
    }
    return sizes;
}

} // namespace

void check_input_count(std::size_t inputs) {
    constexpr std::size_t most_inputs = 2000;
    if (inputs > most_inputs) {
        fail("there are {} inputs, and the limit is {}", inputs, most_inputs);
    }
}

CheckedTable::CheckedTable(const Points& points, const MatrixView& values, const ModelOptions& options)
    : points(points), values(values) {
    check_options(points, values, options);
    rows = rows_to_use(points, options.weights,
                       options.method == Method::automatic ? std::optional(options.fit.seed) : std::nullopt);
    if (rows.empty()) {
        fail("there is no sample with a weight above 0");
    }
    for (std::size_t position = 0; position < points.extent(1); ++position) {
        const auto [input, varies] = describe_input(*this, position, options);
        inputs.push_back(input);
        if (varies) {
            varying.push_back(position);
        }
        if (varies && options.dictionary) {
            Dictionary::of(*options.dictionary, 1, input.law); // throws now, and not after the fit
        }
    }
    if (options.start != nullptr) {
        check_start(*options.start, *this);
    }
    sizes = sizes_of(values, options.weights);
}

} // namespace eintrain::detail
