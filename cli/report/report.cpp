// One page on a model, with no script and nothing to fetch.
#include "../commands/commands.hpp"
#include "../commands/output.hpp"
#include "../commands/words.hpp"
#include "chart.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace eintrain::cli {
namespace {

constexpr std::size_t most_outputs = 16;
constexpr std::size_t most_effects = 9;

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5b6676; --grid: #dfe3e9; --first: #1f6fc4; --second: #a9c9ec; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #a2adbc; --grid: #39414d; --first: #6db1f7; --second: #35597f; } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 1180px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid var(--grid); margin-top: 2em; }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 1em 2em; }
figure { margin: 0; } figcaption, dt, th, .note { color: var(--soft); font-weight: normal; }
dl { display: flex; flex-wrap: wrap; gap: .5em 2.5em; } dd { margin: 0; font-size: 1.2em; }
table { border-collapse: collapse; width: 100%; } th, td { text-align: left; padding: .15em 1em .15em 0; }
td.bar { width: 40%; } td.bar div { height: 12px; background: var(--second); } td.bar div div { background: var(--first); }
svg text { font-size: 12px; fill: var(--soft); } svg path { stroke: var(--grid); } svg rect { fill: var(--first); }
svg circle { fill: var(--first); opacity: .6; } polyline { fill: none; stroke-width: 2; }
polyline.first { stroke: var(--first); } polyline.guide { stroke: var(--soft); stroke-width: 1; stroke-dasharray: 4 3; }
)";

std::string figure(std::string_view caption, const Chart& chart) {
    return fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n", caption, chart.svg());
}

std::string summary(const Basis& basis, const FitRecord& fit, const Moments& moments) {
    const auto number = [](const std::optional<double>& value, int digits) {
        return value ? fmt::format("{:.{}g}", *value, digits) : "unknown";
    };
    const std::pair<std::string_view, std::string> items[] = {
        {"Estimated error", number(fit.estimated_error, 2)},
        {"Q²", number(fit.q2, 5)},
        {"Mean", number(moments.mean, 6)},
        {"Standard deviation", number(moments.deviation, 6)},
        {"Rows", std::to_string(fit.samples)},
        {"Parameters", std::to_string(basis.parameters())},
        {"Fitted by", fit.route.empty() ? fit.method : fit.route},
        {"Ended", fit.stopped}};
    std::string text = "<dl>";
    for (const auto& [term, value] : items) {
        text += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", term, escaped(value));
    }
    return text + "</dl>\n";
}

std::string fit_plots(const Basis& basis, const FitRecord& fit) {
    std::string text;
    if (!fit.held_out.empty()) {
        const Axis values = axis_for("", fit.held_out, 0);
        const Axis predictions = axis_for("", fit.held_out, 1);
        const double low = std::min(values.low, predictions.low);
        const double high = std::max(values.high, predictions.high);
        Chart chart({"held-out value", low, high}, {"prediction", low, high});
        chart.line({{low, low}, {high, high}}, "guide");
        chart.dots(fit.held_out);
        text += figure("Held-out against predicted values", chart);
    }
    std::vector<Point> steps;
    std::ranges::transform(fit.history, std::back_inserter(steps), [&](double error) {
        return Point{static_cast<double>(steps.size() + 1), std::max(error, 1e-16)};
    });
    if (!steps.empty()) {
        Chart chart({"step", 0, steps.back()[0], false, true}, axis_for("relative error", steps, 1, true));
        steps.size() > 1 ? chart.line(steps) : chart.dots(steps);
        text += figure("Convergence, by the fit's own measure", chart);
    }
    std::vector<Point> ranks;
    std::ranges::transform(basis.ranks(), std::back_inserter(ranks), [&](std::size_t rank) {
        return Point{static_cast<double>(ranks.size() + 1), static_cast<double>(rank)};
    });
    if (!ranks.empty()) {
        Chart chart({"bond", 0.5, ranks.back()[0] + 0.5, false, true},
                    {"rank", 0, axis_for("", ranks, 1).high, false, true});
        chart.bars(ranks);
        text += figure("Ranks", chart);
    }
    return "<div class=\"plots\">" + text + "</div>\n";
}

std::string sobol_table(const Model& model, const Moments& moments, const std::vector<std::size_t>& ranking) {
    std::string text = "<h3>Sobol indices</h3><table><tr><th>Input<th>Law<th>First order<th>Total<th>Dark: "
                       "first order; light: interactions\n";
    for (const std::size_t input : ranking) {
        const double first = moments.sobol_first[input];
        const double total = moments.sobol_total[input];
        const Law& law = model.inputs[input].law;
        text += fmt::format(
            R"(<tr><td>{}<td>{} {:.4g}<td>{:.4f}<td>{:.4f}<td class="bar"><div style="width:{:.1f}%"><div style="width:{:.1f}%"></div></div>)"
            "\n",
            escaped(input_name(model, input)), name(law.kind()), fmt::join(law.parameters(), ", "), first,
            total, 100 * total, total > 0 ? 100 * first / total : 0);
    }
    return text + "</table>\n";
}

/// The output's mean at each value of one input, all on the same scale.
std::string main_effects(const Model& model, std::span<const std::size_t> inputs) {
    constexpr std::size_t count = 81;
    std::vector<std::vector<Point>> curves;
    std::vector<Point> all;
    for (const std::size_t input : inputs) {
        const Law& law = model.inputs[input].law;
        const Quadrature bulk = law.standard().quadrature(4);
        const double first = law.bounded() ? -1 : bulk.points.values().front();
        const double last = law.bounded() ? 1 : bulk.points.values().back();
        const Model effect = marginal(model, {input});
        std::ranges::generate(curves.emplace_back(count), [&, step = 0.0]() mutable {
            const double x = law.from_standard(std::lerp(first, last, step++ / (count - 1)));
            return all.emplace_back(Point{x, effect(std::array{x})});
        });
    }
    std::string text =
        R"(<h3>Main effects</h3><p class="note">The mean over all other inputs.</p><div class="plots">)";
    for (std::size_t place = 0; place < inputs.size(); ++place) {
        Chart chart(axis_for(input_name(model, inputs[place]), curves[place], 0,
                             model.inputs[inputs[place]].law.logarithmic()),
                    axis_for(model.outputs[0].name, all, 1));
        chart.line(curves[place]);
        text += figure("", chart);
    }
    return text + "</div>\n";
}

} // namespace

void ReportCommand::run() const {
    check_destination(page, model);
    const Model fitted = Model::load(model);
    const std::vector<Moments> all = moments(fitted);
    const std::string title = escaped(std::filesystem::path(model).filename().string());
    std::string text = fmt::format("<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta "
                                   "name=\"viewport\" content=\"width=device-width\">"
                                   "<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n",
                                   title, style);
    if (all.size() > most_outputs) {
        text += fmt::format("<p class=\"note\">The first {} of {} outputs.</p>\n", most_outputs, all.size());
    }
    for (std::size_t position = 0; position < std::min(all.size(), most_outputs); ++position) {
        Output output = fitted.outputs[position];
        output.name = output_name(fitted, position);
        const Basis& basis = fitted.bases[std::exchange(output.basis, 0)];
        const Moments& own = all[position];
        text += fmt::format("<h2>{}</h2>\n", escaped(output.name)) + summary(basis, output.fit, own) +
                fit_plots(basis, output.fit);
        if (own.sobol_total.empty()) {
            text += "<p>The model is constant, so it has no Sobol indices.</p>\n";
            continue;
        }
        std::vector<std::size_t> ranking(fitted.inputs.size());
        std::iota(ranking.begin(), ranking.end(), 0);
        std::ranges::stable_sort(ranking, std::greater{},
                                 [&](std::size_t input) { return own.sobol_total[input]; });
        const auto active = static_cast<std::size_t>(
            std::ranges::count_if(own.sobol_total, [](double total) { return total > 0; }));
        text += sobol_table(fitted, own, ranking) +
                main_effects({fitted.inputs, {basis}, {output}},
                             std::span(ranking).first(std::min(active, most_effects)));
    }
    detail::replace_file(page, text + "</html>\n");
}

} // namespace eintrain::cli
