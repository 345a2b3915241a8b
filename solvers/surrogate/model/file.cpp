// The model file. docs/model-file.md describes it.
#include <eintrain/solvers/surrogate/model/model.hpp>

#include <nlohmann/json.hpp>

#include <fstream>

namespace eintrain {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 2;
constexpr int max_nesting = 16;
constexpr std::size_t most_bytes = std::size_t{1} << 31U;
constexpr std::size_t max_bond = std::size_t{1} << 16U;

/// The enumerator of that name, among those up to `last`.
template <class Enum>
Enum named(const Json& text, Enum last) {
    for (int value = 0; value <= static_cast<int>(last); ++value) {
        if (text.get<std::string>() == name(static_cast<Enum>(value))) {
            return static_cast<Enum>(value);
        }
    }
    detail::fail("the name {} is unknown", text.dump());
}

Json optional_json(const std::optional<double>& value) {
    return value ? Json(*value) : Json();
}

std::optional<double> optional_number(const Json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

/// The library would turn −1 or 1e99 into a count without a word.
std::size_t count_in(const Json& value) {
    if (!value.is_number_unsigned()) {
        detail::fail("{:.40} stands where a count is needed", value.dump());
    }
    return value;
}

template <std::size_t N>
std::array<std::size_t, N> counts_in(const Json& list) {
    std::array<std::size_t, N> counts{};
    std::ranges::generate(counts,
                          [&, place = std::size_t{0}]() mutable { return count_in(list.at(place++)); });
    return counts;
}

Json law_json(const Law& law) {
    return {{"kind", name(law.kind())}, {"parameters", law.parameters()}};
}

Law read_law(const Json& law) {
    return Law::of(named(law.at("kind"), Law::Kind::log_normal),
                   law.at("parameters").get<std::vector<double>>());
}

template <class Core>
Json core_json(const Core& core) {
    Json json{{"shape", core.shape()}};
    if constexpr (Core::storage == Storage::blocks) {
        json["blocks"] = detail::blocks_of(core);
    }
    json["values"] = std::vector(core.values().begin(), core.values().end());
    return json;
}

template <class Core>
Core read_core(const Json& json) {
    const auto shape = counts_in<3>(json.at("shape"));
    const auto values = json.at("values").get<std::vector<double>>();
    std::vector<Block<3>> blocks{{{}, shape}};
    if constexpr (Core::storage == Storage::blocks) {
        blocks.clear();
        for (const Json& listed : json.at("blocks")) {
            const auto block = counts_in<6>(listed);
            blocks.push_back({{block[0], block[1], block[2]}, {block[3], block[4], block[5]}});
        }
    }
    // Checked before anything of that size is allocated.
    double entries = 0;
    for (const auto& [begin, extents] : blocks) {
        entries += static_cast<double>(extents[0]) * static_cast<double>(extents[1]) *
                   static_cast<double>(extents[2]);
    }
    if (entries != static_cast<double>(values.size()) || std::ranges::max(shape) > max_bond) {
        detail::fail("a core of shape {} has {} values", json.at("shape").dump(), values.size());
    }
    Core core;
    if constexpr (Core::storage == Storage::blocks) {
        core = Core(shape, blocks);
    } else {
        core = Core(shape);
    }
    std::ranges::copy(values, core.data());
    return core;
}

template <class Core>
Cores read_cores(const Json& list) {
    std::vector<Core> cores;
    std::ranges::transform(list, std::back_inserter(cores), read_core<Core>);
    return cores;
}

Json basis_json(const Basis& basis) {
    Json modes = Json::array();
    for (std::size_t mode = 0; mode < basis.inputs.size(); ++mode) {
        const Dictionary& dictionary = basis.dictionaries[mode];
        if (dictionary.family() == Dictionary::Family::custom) {
            detail::fail("a model with a custom dictionary cannot be saved");
        }
        const Recurrence& steps = dictionary.recurrence();
        modes.push_back({{"input", basis.inputs[mode]},
                         {"dictionary", name(dictionary.family())},
                         {"size", dictionary.size()},
                         {"law", law_json(dictionary.law())},
                         {"reach", dictionary.reach()}, // infinity is written as null
                         {"centre", dictionary.law().centre()},
                         {"width", dictionary.law().width()},
                         {"shift", steps.shift},
                         {"scale", steps.scale}});
    }
    Json trains = Json::array();
    for (const Cores& train : basis.trains) {
        Json& list = trains.emplace_back(Json::array());
        std::visit(
            [&](const auto& cores) {
                std::ranges::for_each(cores, [&](const auto& core) { list.push_back(core_json(core)); });
            },
            train);
    }
    return {{"modes", std::move(modes)}, {"trains", std::move(trains)}};
}

Basis read_basis(const Json& json) {
    Basis basis;
    for (const Json& mode : json.at("modes")) {
        basis.inputs.push_back(count_in(mode.at("input")));
        basis.dictionaries.push_back(
            Dictionary::of(named(mode.at("dictionary"), Dictionary::Family::fourier),
                           count_in(mode.at("size")), read_law(mode.at("law")))
                .held_beyond(
                    optional_number(mode.at("reach")).value_or(std::numeric_limits<double>::infinity())));
    }
    for (const Json& train : json.at("trains")) {
        basis.trains.push_back(train.at(0).contains("blocks") ? read_cores<BlockTensor<double, 3>>(train)
                                                              : read_cores<Tensor<double, 3>>(train));
    }
    return basis;
}

Json output_json(const Output& output) {
    const FitRecord& fit = output.fit;
    const auto& interval = fit.interval;
    return {{"name", output.name},
            {"basis", output.basis},
            {"coefficients", output.coefficients},
            {"method", fit.method},
            {"route", fit.route},
            {"stopped", fit.stopped},
            {"samples", fit.samples},
            {"estimated_error", optional_json(fit.estimated_error)},
            {"q2", optional_json(fit.q2)},
            {"interval",
             interval
                 ? Json{{"width", interval->width}, {"growth", interval->growth}, {"floor", interval->floor}}
                 : Json()},
            {"held_out", fit.held_out},
            {"history", fit.history}};
}

Output read_output(const Json& json) {
    const Json& interval = json.at("interval");
    return {json.at("name"),
            count_in(json.at("basis")),
            json.at("coefficients"),
            {json.at("method"), json.at("route"), json.at("stopped"), count_in(json.at("samples")),
             optional_number(json.at("estimated_error")), optional_number(json.at("q2")),
             interval.is_null()
                 ? std::nullopt
                 : std::optional(Interval{interval.at("width"), interval.at("growth"), interval.at("floor")}),
             json.at("held_out"), json.at("history")}};
}

/// In version 1, each output had its own modes, and was the sum of its own trains.
void migrate_from_version_1(Json& model) {
    Json bases = Json::array();
    for (Json& output : model.at("outputs")) {
        for (Json& mode : output.at("modes")) {
            mode["reach"] = nullptr;
        }
        output.update({{"basis", bases.size()},
                       {"coefficients", std::vector(output.at("trains").size(), 1.0)},
                       {"route", ""},
                       {"interval", nullptr},
                       {"held_out", Json::array()},
                       {"history", Json::array()}});
        bases.push_back(
            {{"modes", std::move(output.at("modes"))}, {"trains", std::move(output.at("trains"))}});
    }
    model["bases"] = std::move(bases);
}

Model read_model(std::istream& file) {
    Json json = Json::parse(file, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        if (depth > max_nesting) {
            detail::fail("it is nested deeper than {} levels", max_nesting);
        }
        return true;
    });
    if (!json.contains("format") || json.at("format") != "eintrain model") {
        detail::fail("it is not an eintrain model");
    }
    if (json.at("version") == 1) {
        migrate_from_version_1(json);
    } else if (json.at("version") != version) {
        detail::fail("it has version {}, and this eintrain reads versions up to {}",
                     json.at("version").dump(), version);
    }
    Model model{.columns = count_in(json.at("columns"))};
    for (const Json& input : json.at("inputs")) {
        model.inputs.push_back({input.at("name"), read_law(input.at("law")), count_in(input.at("column"))});
    }
    std::ranges::transform(json.at("bases"), std::back_inserter(model.bases), read_basis);
    std::ranges::transform(json.at("outputs"), std::back_inserter(model.outputs), read_output);
    model.check();
    return model;
}

} // namespace

void Model::save(const std::filesystem::path& path) const {
    check();
    Json json{{"format", "eintrain model"}, {"version", version}, {"columns", columns}};
    for (const Input& input : inputs) {
        json["inputs"].push_back(
            {{"name", input.name}, {"column", input.column}, {"law", law_json(input.law)}});
    }
    std::ranges::transform(bases, std::back_inserter(json["bases"]), basis_json);
    std::ranges::transform(outputs, std::back_inserter(json["outputs"]), output_json);
    try {
        detail::replace_file(path, json.dump() + "\n");
    } catch (const Json::exception& error) {
        detail::fail("cannot write {}: {}", path.string(), error.what());
    }
}

Model Model::load(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        detail::fail("cannot open {}: {}", path.string(), std::generic_category().message(errno));
    }
    if (std::error_code error; std::filesystem::is_regular_file(path, error) &&
                               std::filesystem::file_size(path, error) > most_bytes) {
        detail::fail("cannot read the model {}: it is past the limit of {} GiB", path.string(),
                     most_bytes >> 30U);
    }
    return load(file, path.string());
}

Model Model::load(std::istream& stream, std::string_view source) {
    try {
        return read_model(stream);
    } catch (const Json::parse_error& error) {
        detail::fail("cannot read the model {}: it is cut short, or not JSON, at byte {}", source,
                     error.byte);
    } catch (const Json::exception& error) {
        const std::string_view cause = error.what();
        detail::fail("cannot read the model {}: it is damaged ({})", source,
                     cause.substr(cause.find("] ") + 2));
    } catch (const std::exception& error) {
        detail::fail("cannot read the model {}: {}", source, error.what());
    }
}

} // namespace eintrain
