#include "output.hpp"
#include "roles.hpp"
#include "words.hpp"

#include <eintrain/dsl/settings.hpp>

#include <atomic>
#include <csignal>

namespace eintrain::cli {
namespace {

std::atomic<bool> interrupted{false};

Model fit_with_progress(const Points& points, const MatrixView& values, ModelOptions options) {
    // The first Ctrl-C keeps the best model so far, and the second ends the program.
    options.fit.stop.cancelled = [] { return interrupted.load(); };
    std::signal(SIGINT, [](int /*signal*/) {
        interrupted = true;
        std::signal(SIGINT, SIG_DFL);
    });
    ProgressLine line;
    options.fit.observer = [&line](const SweepDone& done) {
        line.show(fmt::format("step {}, error about {:.2g}; Ctrl-C keeps the best model so far", done.sweep,
                              done.score.merit()));
    };
    return fit(points, values, options);
}

void describe(const Model& model) {
    for (const detail::OutputGroup& group : detail::output_groups(model)) {
        const std::size_t count = group.end - group.first;
        std::optional<double> worst;
        for (const Output& output : std::span(model.outputs).subspan(group.first, count)) {
            worst = std::max(worst, output.fit.estimated_error);
        }
        const FitRecord& fit = model.outputs[group.first].fit;
        write_note(
            fmt::format("{}: by {} ({}); rows {}, parameters {}; {}",
                        count > 1 ? fmt::format("{} targets", count) : output_name(model, group.first),
                        fit.route.empty() ? fit.method : fit.route, fit.stopped, fit.samples,
                        model.bases[group.basis].parameters(),
                        worst ? fmt::format("estimated error {}{:.2g}", count > 1 ? "up to " : "", *worst)
                              : fmt::format("the error is unknown{}",
                                            fit.stopped == "cancelled" ? "" : ", with so few rows")));
    }
}

} // namespace

void FitCommand::run() const {
    set_threads(threads);
    if (!(options.fit.stop.seconds >= 0)) {
        detail::fail("--time-limit needs 0 or more seconds, not {}", options.fit.stop.seconds);
    }
    check_destination(model, table);
    const std::unique_ptr<Table> data = open_table(table);
    const Roles roles(*data, *this);
    detail::check_input_count(roles.inputs.size());
    const auto name_of = [&](std::size_t column) { return data->names.empty() ? "" : data->names[column]; };
    ModelOptions all = options;
    all.laws = parse_laws(laws, *data, roles.inputs);
    for (const std::size_t column : roles.inputs) {
        if (!name_of(column).empty()) {
            data->named(name_of(column)); // throws if predict could not tell it from another
        }
    }
    std::ranges::transform(roles.inputs, std::back_inserter(all.input_names), name_of);
    const std::optional<Model> earlier = start ? std::optional(Model::load(*start)) : std::nullopt;
    all.start = earlier ? &*earlier : nullptr;

    const Tensor<double, 2> numbers = data->read_all(roles.all());
    all.weights = weight ? column(numbers, numbers.extent(1) - 1) : VectorView();
    Model fitted =
        fit_with_progress(detail::column_range(numbers, 0, roles.inputs.size()),
                          detail::column_range(numbers, roles.inputs.size(), roles.targets.size()), all);

    fitted.columns = data->columns;
    for (std::size_t position = 0; position < roles.inputs.size(); ++position) {
        fitted.inputs[position].column = roles.inputs[position] + 1;
    }
    for (std::size_t position = 0; position < roles.targets.size(); ++position) {
        fitted.outputs[position].name = name_of(roles.targets[position]);
    }
    fitted.save(model);
    std::ranges::for_each(data->notes, write_note);
    describe(fitted);
}

} // namespace eintrain::cli
