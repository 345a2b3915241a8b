// A model as one C function: tables, and a loop that reads them.
#include "commands.hpp"
#include "output.hpp"
#include "words.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace eintrain::cli {
namespace {

// The logarithm and the waves are series, so that the function needs no library at all.
constexpr std::string_view loop = R"(    const double *entry = entries;
    const int *block = blocks;
    double values[TRAINS], left[WIDEST], right[WIDEST], phi[WIDEST];
    int train, site = 0, k, l, e, r;
    for (train = 0; train < TRAINS; ++train) {
        left[0] = 1;
        for (; site < train_ends[train]; ++site) {
            const struct mode *mode = &modes[sites[3 * site]];
            const double *shift = steps + mode->first_step, *scale = shift + mode->size;
            double t = x[mode->input];
            if (mode->logarithmic && t > 0 && t < 1e308) {
                double halvings = 0, square, series = 0;
                for (; t > 1.5; t /= 2) halvings += 1;
                for (; t < 0.75; t *= 2) halvings -= 1;
                t = (t - 1) / (t + 1);
                for (square = t * t, k = 25; k > 0; k -= 2) series = series * square + 1.0 / k;
                t = 2 * t * series + halvings * 0.6931471805599453;
            } else if (mode->logarithmic && t <= 0) {
                t = -1e300;
            }
            t = (t - mode->centre) / mode->width;
            if (mode->reach > 0) t = t > mode->reach ? mode->reach : t < -mode->reach ? -mode->reach : t;
            phi[0] = 1;
            if (mode->kind == 2) { /* waves */
                double cosine = 1, sine = 1, c = 1.4142135623730951, s = 0;
                t = 3.141592653589793 * (t - 2 * (t * t < 1e18 ? (double)(long)(t / 2 + (t < 0 ? -0.5 : 0.5)) : t / 2));
                for (k = 30; k > 0; k -= 2) {
                    cosine = 1 - cosine * t * t / (k * (k - 1));
                    sine = 1 - sine * t * t / (k * (k + 1));
                }
                for (e = 1; e < mode->size; ++e) {
                    const double turned = c * cosine - s * sine * t;
                    if (e % 2 == 1) s = s * cosine + c * sine * t, c = turned;
                    phi[e] = e % 2 == 1 ? c : s;
                }
            } else { /* monomials, or orthonormal polynomials */
                for (e = 1; e < mode->size; ++e)
                    phi[e] = ((t - shift[e - 1]) * phi[e - 1] - (e > 1 && mode->kind ? scale[e - 1] * phi[e - 2] : 0)) / scale[e];
            }
            for (r = 0; r < sites[3 * site + 1]; ++r) right[r] = 0;
            for (k = 0; k < sites[3 * site + 2]; ++k, block += 6)
                for (l = block[0]; l < block[0] + block[3]; ++l)
                    for (e = block[1]; e < block[1] + block[4]; ++e)
                        for (r = block[2]; r < block[2] + block[5]; ++r) right[r] += left[l] * phi[e] * *entry++;
            for (r = 0; r < sites[3 * site + 1]; ++r) left[r] = right[r];
        }
        values[train] = left[0];
    }
    for (entry = coefficients, k = 0; k < OUTPUTS; ++k)
        for (y[k] = 0, train = outputs[2 * k]; train < outputs[2 * k + 1]; ++train) y[k] += *entry++ * values[train];
)";

/// A name as a JSON string that can neither end a comment nor start one.
std::string in_comment(const std::string& name) {
    std::string text = nlohmann::json(name).dump();
    boost::replace_all(text, "/", "\\/");
    return boost::replace_all_copy(text, "/*", "/\\u002a");
}

template <class T>
std::string array_of(std::string_view name, const std::vector<T>& numbers) {
    constexpr std::size_t on_a_line = std::is_same_v<T, double> ? 4 : 18;
    std::string text =
        fmt::format("    static const {} {}[] = {{\n", std::is_same_v<T, double> ? "double" : "int", name);
    for (std::size_t first = 0; first < numbers.size(); first += on_a_line) {
        const auto line = std::span(numbers).subspan(first, std::min(on_a_line, numbers.size() - first));
        text += std::is_same_v<T, double>
                    ? fmt::format("        {:.17e},\n",
                                  fmt::join(std::vector<double>(line.begin(), line.end()), ", "))
                    : fmt::format("        {},\n", fmt::join(line, ", "));
    }
    return text + "        0};\n";
}

struct Tables {
    std::string modes;
    std::size_t mode_count = 0;
    std::size_t widest = 1;
    std::vector<double> steps, entries;
    std::vector<std::size_t> sites, blocks, train_ends;

    void add(const Basis& basis) {
        for (const Cores& train : basis.trains) {
            std::visit(
                [&](const auto& cores) {
                    std::ranges::for_each(
                        cores, [&, mode = mode_count](const auto& core) mutable { add(core, mode++); });
                },
                train);
            train_ends.push_back(sites.size() / 3);
        }
        for (std::size_t mode = 0; mode < basis.inputs.size(); ++mode, ++mode_count) {
            const Dictionary& own = basis.dictionaries[mode];
            const int kind = own.family() == Dictionary::Family::fourier
                                 ? 2
                                 : int{own.family() != Dictionary::Family::monomial};
            modes += fmt::format("        {{{}, {}, {}, {:d}, {}, {:.17e}, {:.17e}, {:.17e}}},\n",
                                 basis.inputs[mode], own.size(), kind, own.law().logarithmic(), steps.size(),
                                 own.law().centre(), own.law().width(),
                                 std::isfinite(own.reach()) ? own.reach() : 0);
            std::ranges::copy(own.recurrence().shift, std::back_inserter(steps));
            std::ranges::copy(own.recurrence().scale, std::back_inserter(steps));
        }
    }

    template <class Core>
    void add(const Core& core, std::size_t mode) {
        const std::vector<std::array<std::size_t, 6>> own = detail::blocks_of(core);
        std::ranges::for_each(
            own, [this](const auto& block) { blocks.insert(blocks.end(), block.begin(), block.end()); });
        sites.insert(sites.end(), {mode, core.extent(2), own.size()});
        std::ranges::copy(core.values(), std::back_inserter(entries));
        widest = std::max({widest, core.extent(1), core.extent(2)});
    }
};

} // namespace

void ExportCommand::run() const {
    constexpr std::string_view reserved =
        " auto break case char const continue default do double else enum extern float for goto if inline "
        "int long main register restrict return short signed sizeof static struct switch typedef union "
        "unsigned void volatile while ";
    if (function.empty() || reserved.find(' ' + function + ' ') != std::string_view::npos ||
        std::isdigit(static_cast<unsigned char>(function[0])) != 0 ||
        !boost::all(function, boost::is_alnum() || boost::is_any_of("_"))) {
        detail::fail("--name \"{}\" is not a name in C", function);
    }
    const Model fitted = Model::load(model);
    Tables tables;
    std::vector<std::size_t> first_trains;
    for (const Basis& basis : fitted.bases) {
        first_trains.push_back(tables.train_ends.size());
        tables.add(basis);
    }
    const bool single = fitted.outputs.size() == 1;
    std::string text = "/* A tensor-train model, written by eintrain. It needs no header and no library.\n";
    for (std::size_t input = 0; input < fitted.inputs.size(); ++input) {
        text += fmt::format(" * x[{}]: {}, {}\n", input, in_comment(input_name(fitted, input)),
                            law_text(fitted.inputs[input].law));
    }
    std::vector<std::size_t> outputs;
    std::vector<double> coefficients;
    for (const Output& output : fitted.outputs) {
        const std::size_t place = outputs.size() / 2;
        text += fmt::format(" * {}: {}\n", single ? "result" : fmt::format("y[{}]", place),
                            in_comment(output_name(fitted, place)));
        outputs.insert(outputs.end(),
                       {first_trains[output.basis], first_trains[output.basis] + output.coefficients.size()});
        std::ranges::copy(output.coefficients, std::back_inserter(coefficients));
    }
    text += single ? fmt::format(" */\ndouble {}(const double *x) {{\n    double y[1];\n", function)
                   : fmt::format(" */\nvoid {}(const double *x, double *y) {{\n", function);
    text += fmt::format("    enum {{ TRAINS = {}, OUTPUTS = {}, WIDEST = {} }};\n", tables.train_ends.size(),
                        fitted.outputs.size(), tables.widest + 1);
    text += "    static const struct mode { int input, size, kind, logarithmic, first_step; double centre, "
            "width, reach; } modes[] = {\n" +
            tables.modes + "    };\n";
    text += "    /* A site is its mode, its right rank and its count of blocks. A block is three begins and "
            "three extents. */\n";
    text += array_of("sites", tables.sites) + array_of("blocks", tables.blocks) +
            array_of("train_ends", tables.train_ends) + array_of("outputs", outputs) +
            array_of("steps", tables.steps) + array_of("entries", tables.entries) +
            array_of("coefficients", coefficients);
    text += std::string(loop) + (single ? "    return y[0];\n}\n" : "}\n");
    if (!file) {
        return write_output(text);
    }
    check_destination(*file, model);
    detail::replace_file(*file, text);
}

} // namespace eintrain::cli
