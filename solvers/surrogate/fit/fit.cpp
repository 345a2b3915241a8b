// Hands a table's outputs to a method, and completes their records.
#include "default_fit.hpp"
#include "named_method.hpp"

namespace eintrain {
namespace {

/// Calls `add(limits)` until the model has all outputs. Each call gets its share of the time that is left.
void add_in_turn(const Model& model, std::size_t outputs, std::size_t at_once, const FitOptions& whole,
                 const auto& add) {
    const Monitor clock(whole.stop);
    while (model.outputs.size() < outputs) {
        const std::size_t turns = (outputs - model.outputs.size()) / at_once;
        FitOptions limits = whole;
        limits.stop.seconds = clock.remaining_seconds() / static_cast<double>(turns);
        add(limits);
    }
}

/// What follows from an error that is relative to the values' norm.
void complete(FitRecord& record, const detail::CheckedTable::Sizes& sizes) {
    constexpr double normal_quantile = 1.645;
    if (!record.estimated_error) {
        return;
    }
    const double miss = *record.estimated_error * sizes.norm;
    if (sizes.spread > 0) {
        record.q2 = 1 - std::pow(miss / sizes.spread, 2);
    }
    if (!record.interval) {
        record.interval = {normal_quantile * miss};
    }
}

} // namespace

std::string_view name(Method method) {
    constexpr std::string_view names[] = {"auto",      "als",       "salsa", "block",
                                          "block-sum", "block-aug", "sals",  "ssals"};
    return names[static_cast<int>(method)];
}

Model fit(const Points& points, const MatrixView& values, const ModelOptions& options) {
    const detail::CheckedTable table(points, values, options);
    const std::size_t outputs = values.extent(1);
    Model model{.inputs = table.inputs, .columns = points.extent(1) + outputs};
    if (options.method == Method::automatic) {
        const automatic::StandardTable standard(table, options);
        const std::size_t at_once = outputs > automatic::thresholds.most_separate_outputs ? outputs : 1;
        add_in_turn(model, outputs, at_once, options.fit, [&](const FitOptions& limits) {
            automatic::add_outputs(model, standard, at_once, options, limits);
        });
    } else {
        const detail::NamedMethod method(table, options);
        add_in_turn(model, outputs, 1, options.fit,
                    [&](const FitOptions& limits) { method.add_output(model, limits); });
    }
    for (std::size_t output = 0; output < outputs; ++output) {
        FitRecord& record = model.outputs[output].fit;
        record.method = name(options.method);
        record.samples = table.rows.size();
        complete(record, table.sizes[output]);
    }
    return model;
}

Model fit(const Points& points, const VectorView& values, const ModelOptions& options) {
    return fit(points, MatrixView(values.data(), {values.extent(0), 1}, {values.stride(0), 1}), options);
}

} // namespace eintrain
