// Checks a table, finds the laws of its inputs, and hands it to a method.
#include "../automatic/automatic.hpp"
#include "../methods/stages.hpp"
#include "named_method.hpp"

namespace eintrain {
namespace {

using namespace indices;

void check_options(const Points& points, const MatrixView& values, const ModelOptions& options) {

    const auto [rows, inputs] = points.shape();
    if (rows == 0 || inputs == 0 || values.extent(0) != rows || values.extent(1) == 0) {
        detail::fail("a fit needs a point, an input and values for each point; it got {} × {} points and {} "
                     "× {} values",
                     rows, inputs, values.extent(0), values.extent(1));
    }
    detail::check_input_count(inputs);
    for (const std::size_t count : {options.laws.size(), options.input_names.size()}) {
        if (count != 0 && count != inputs) {
            detail::fail("there are {} inputs, but {} laws and {} names", inputs, options.laws.size(),
                         options.input_names.size());
        }
    }
    if (options.weights.extent(0) != 0) {
        detail::check_weights(options.weights, rows);
    }
    for (std::size_t output = 0; output < values.extent(1); ++output) {
        check_finite(column(values, output),
                     values.extent(1) == 1 ? "the value" : fmt::format("value {}", output + 1));
    }
    if (options.method == Method::sals && options.rank) {
        detail::fail("the method sals takes no rank, since its ranks follow the support; use ssals");
    }
    detail::check_rank(options.rank.value_or(1), "the rank");
    if (options.degree.value_or(0) >= Dictionary::max_size) {
        detail::fail("the degree must be below {}, not {}", Dictionary::max_size, *options.degree);
    }
}

void check_start(const Model& start, const Model& model, std::size_t outputs, std::size_t samples) {
    start.check();
    if (!std::ranges::equal(start.inputs, model.inputs,
                            [](const Input& old, const Input& now) {
                                return old.name.empty() || now.name.empty() || old.name == now.name;
                            }) ||
        start.outputs.size() != outputs) {
        detail::fail("the model to go on from must have the same inputs in the same order, and as many "
                     "outputs; it has {} and {}",
                     start.inputs.size(), start.outputs.size());
    }
    if (samples < start.outputs[0].fit.samples) {
        detail::fail("the model to go on from had {} rows, and now there are {}; give its rows too",
                     start.outputs[0].fit.samples, samples);
    }
}

/// An input's law, and whether its values differ at all, on the rows that count.
std::pair<Input, bool> describe_input(const Points& points, const std::vector<std::size_t>& rows,
                                      std::size_t position, const ModelOptions& options) {
    const std::string name = options.input_names.empty() ? "" : options.input_names[position];
    const std::string label =
        name.empty() ? fmt::format("input {}", position + 1) : fmt::format("input \"{}\"", name);
    std::optional<Law> law = options.laws.empty() ? std::nullopt : options.laws[position];
    const VectorView values = column(points, position);
    check_finite(values, label);
    const auto outside = [&](const Law& own) {
        return std::ranges::find_if(rows, [&](std::size_t row) {
            return values[row] < own.low() || values[row] > own.high() ||
                   (own.logarithmic() && values[row] == 0);
        });
    };
    if (const auto row = law ? outside(*law) : rows.end(); row != rows.end()) {
        detail::fail("{} is {} in row {}, outside its law's range from {} to {}", label, values[*row],
                     *row + 1, law->low(), law->high());
    }
    if (const Model* start = options.start; !law && start != nullptr && position < start->inputs.size() &&
                                            outside(start->inputs[position].law) == rows.end()) {
        law = start->inputs[position].law;
    }
    const auto [lowest, highest] =
        std::ranges::minmax(rows, {}, [&](std::size_t row) { return values[row]; });
    const double low = values[lowest];
    const double high = values[highest];
    if (!law) {
        const double margin = low < high ? 0 : 4e-16 * std::abs(low) + 1e-300; // a constant keeps its value
        law = options.method == Method::automatic && low < high && !options.dictionary
                  ? automatic::likeliest_law(values, rows, low, high)
                  : Law::uniform(low - margin, high + margin);
    }
    return {{name, *law, position + 1}, low < high};
}

/// What follows from an error that is relative to the values' norm.
void complete(FitRecord& record, const VectorView& values, const VectorView& given_weights) {
    Vector weights(values.shape(), 1.0);
    if (given_weights.extent(0) > 0) {
        weights(n) = given_weights(n) / norm(given_weights(n));
    }
    weights(n) = weights(n) / double(sum(n, weights(n)));
    const double miss = record.estimated_error.value_or(0) * norm(n, sqrt(weights(n)) * values(n));
    const double mean = weights(n) * values(n);
    const double spread = norm(n, sqrt(weights(n)) * (values(n) - mean));
    if (record.estimated_error && spread > 1e-14 * std::abs(mean)) {
        record.q2 = 1 - std::pow(miss / spread, 2);
    }
    if (record.estimated_error && !record.interval) {
        constexpr double normal_quantile = 1.645;
        record.interval = {normal_quantile * miss};
    }
}

} // namespace

void detail::check_input_count(std::size_t inputs) {
    constexpr std::size_t most_inputs = 2000;
    if (inputs > most_inputs) {
        fail("there are {} inputs, and the limit is {}", inputs, most_inputs);
    }
}

std::string_view name(Method method) {
    constexpr std::string_view names[] = {"auto",      "als",       "salsa", "block",
                                          "block-sum", "block-aug", "sals",  "ssals"};
    return names[static_cast<int>(method)];
}

Model fit(const Points& points, const MatrixView& values, const ModelOptions& options) {
    check_options(points, values, options);
    const std::vector<std::size_t> rows = detail::rows_to_use(points, options.weights, std::nullopt);
    if (rows.empty()) {
        detail::fail("there is no sample with a weight above 0");
    }
    Model model{.columns = points.extent(1) + values.extent(1)};
    std::vector<std::size_t> varying;
    for (std::size_t position = 0; position < points.extent(1); ++position) {
        const auto [input, varies] = describe_input(points, rows, position, options);
        model.inputs.push_back(input);
        if (varies) {
            varying.push_back(position);
        }
        if (varies && options.dictionary) {
            Dictionary::of(*options.dictionary, 1, input.law); // throws now, and not after the fit
        }
    }
    if (options.start != nullptr) {
        check_start(*options.start, model, values.extent(1), rows.size());
    }
    const FitRecord blank{.method = std::string(name(options.method)), .samples = rows.size()};
    if (options.method == Method::automatic) {
        automatic::fit_outputs(model, automatic::Prepared(points, model.inputs, varying, options), values,
                               blank, options);
    } else {
        detail::fit_by_named_method(model, points, varying, values, blank, options);
    }
    for (std::size_t output = 0; output < values.extent(1); ++output) {
        complete(model.outputs[output].fit, column(values, output), options.weights);
    }
    return model;
}

Model fit(const Points& points, const VectorView& values, const ModelOptions& options) {
    return fit(points, MatrixView(values.data(), {values.extent(0), 1}, {values.stride(0), 1}), options);
}

} // namespace eintrain
