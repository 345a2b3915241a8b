#include "study.hpp"

#include <fmt/format.h>

#include <fstream>

using namespace eintrain;

namespace {

/// Every fit runs until it stops by itself. After one that took longer than this, its method gets no further
/// trial and no more samples.
constexpr double slow_seconds = 10;

struct Spread {
    double samples;
    double least;
    double median;
    double largest;
    bool slow;
};

using Curve = std::vector<Spread>;

struct Curves {
    Curve published;
    Curve tuned;
};

Spread measure(const Study& study, const Fitter& fitter, std::size_t size, const Effort& effort) {
    const auto& [points, values] = study.training.table;
    const std::size_t inputs = points.extent(1);
    std::vector<double> errors;
    bool slow = false;
    for (std::size_t trial = 0; trial < effort.trials && !slow && (trial + 1) * size <= values.size();
         ++trial) {
        const std::size_t first = trial * size;
        const VectorView weights = study.training.weights.size() > 0
                                       ? VectorView(study.training.weights.data() + first, {size})
                                       : VectorView();
        const Data data{MatrixView(points.data() + first * inputs, {size, inputs}),
                        VectorView(values.data() + first, {size}), study.dictionaries, weights};
        const Monitor clock({});
        errors.push_back(relative_error(fitter(data, study.test.points, trial), study.test.values));
        slow = clock.seconds() > slow_seconds;
    }
    std::ranges::sort(errors);
    return {static_cast<double>(size), errors.front(), errors[errors.size() / 2], errors.back(), slow};
}

/// Both axes are logarithmic. A line is the median, dashed as published, and a band the least and largest
/// tuned error.
std::string plot(const Study& study, const std::vector<Curves>& curves) {
    double low = 0;
    for (const Curves& both : curves) {
        std::ranges::for_each(both.tuned, [&](const Spread& spread) {
            low = std::min(low, std::floor(std::log10(std::max(spread.least, 1e-16))));
        });
    }
    const auto x = [](double samples) { return 60 + 130 * (std::log10(samples) - 1); };
    const auto y = [low](double error) {
        return 40 + 240 * (1 - std::clamp(std::log10(error), low, 1.0)) / (1 - low);
    };
    std::string svg = fmt::format("<svg xmlns='http://www.w3.org/2000/svg' width='640' height='330' "
                                  "font-family='sans-serif' font-size='12'>\n"
                                  "<rect width='100%' height='100%' fill='white'/><text x='60' y='22' "
                                  "font-size='14'>{}: relative error</text>\n"
                                  "<text x='255' y='320' text-anchor='middle'>samples</text>\n",
                                  study.title);
    for (const double samples : {1e1, 1e2, 1e3, 1e4}) {
        svg += fmt::format("<path d='M{0:.0f} 40V280' stroke='#ddd'/><text x='{0:.0f}' y='298' "
                           "text-anchor='middle'>{1:.0f}</text>\n",
                           x(samples), samples);
    }
    for (int power = 0; power >= low; power -= low < -8 ? 2 : 1) {
        svg += fmt::format("<path d='M60 {0:.0f}H450' stroke='#ddd'/><text x='54' y='{0:.0f}' dy='4' "
                           "text-anchor='end'>1e{1}</text>\n",
                           y(std::pow(10, power)), power);
    }
    constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc3311"};
    for (std::size_t method = 0; method < curves.size(); ++method) {
        std::string line;
        std::string band;
        std::string dashed;
        for (const Spread& spread : curves[method].published) {
            dashed += fmt::format("{:.0f},{:.0f} ", x(spread.samples), y(spread.median));
        }
        svg += fmt::format("<polyline points='{}' stroke='{}' stroke-dasharray='5 4' fill='none'/>", dashed,
                           colours.at(method));
        for (const Spread& spread : curves[method].tuned) {
            line += fmt::format("{:.0f},{:.0f} ", x(spread.samples), y(spread.median));
            band = fmt::format("{0:.0f},{1:.0f} {2}{0:.0f},{3:.0f} ", x(spread.samples), y(spread.least),
                               band, y(spread.largest));
        }
        svg += fmt::format("<polygon points='{1}' fill='{0}' opacity='.15'/><polyline points='{2}' "
                           "stroke='{0}' stroke-width='2' fill='none'/>"
                           "<text x='465' y='{3}' fill='{0}'>{4}</text>\n",
                           colours.at(method), band, line, 55 + 20 * method, study.methods[method].name);
    }
    return svg + "<text x='465' y='275' fill='#555'>dashed: as published</text></svg>\n";
}

} // namespace

void run_study(const Study& study, const Effort& effort, const std::filesystem::path& folder) {
    std::string table = fmt::format("\n### {}\n\n| Samples |", study.title);
    std::string rule = "\n|---|";
    for (const Contender& method : study.methods) {
        table += fmt::format(fmt::runtime(method.published ? " {0}, published | {0}, tuned |" : " {0} |"),
                             method.name);
        rule += method.published ? "---|---|" : "---|";
    }
    table += rule;
    std::vector<Curves> curves(study.methods.size());
    for (const std::size_t size : study.sizes) {
        if (size > study.training.table.values.size()) {
            break;
        }
        table += fmt::format("\n| {} |", size);
        const auto cell = [&](Curve& curve, const Fitter& method) {
            return !curve.empty() && curve.back().slow
                       ? " |"
                       : fmt::format(" {:.1e} |",
                                     curve.emplace_back(measure(study, method, size, effort)).median);
        };
        for (std::size_t place = 0; const Contender& method : study.methods) {
            if (method.published) {
                table += cell(curves[place].published, method.published);
            }
            table += cell(curves[place++].tuned, method.tuned);
        }
        fmt::print("{}", std::exchange(table, "")); // a row may take minutes
        std::fflush(stdout);
    }
    fmt::print("{}\n", table);
    std::fflush(stdout);
    if (!(std::ofstream(folder / (study.name + ".svg")) << plot(study, curves))) {
        throw std::runtime_error("cannot write a plot into " + folder.string());
    }
}
