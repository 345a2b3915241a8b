// The model file. docs/model-file.md describes it.
#include <eintrain/solvers/model.hpp>

#include <nlohmann/json.hpp>

#include <cstdio>
#include <fstream>
#include <unistd.h>

namespace eintrain {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 1;
constexpr int max_nesting = 16;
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

Json law_json(const Law& law) {
    return {{"kind", name(law.kind())}, {"parameters", law.parameters()}};
}

Law read_law(const Json& law) {
    return Law::of(named(law.at("kind"), Law::Kind::gamma), law.at("parameters").get<std::vector<double>>());
}

template <class Core>
Json core_json(const Core& core) {
    Json json{{"shape", core.shape()}};
    if constexpr (Core::storage == Storage::blocks) {
        const Pattern& pattern = core.pattern();
        Json& blocks = json["blocks"] = Json::array();
        for (std::size_t k = 0; k < pattern.pieces(); ++k) {
            blocks.push_back({pattern.begin(k, 0), pattern.begin(k, 1), pattern.begin(k, 2),
                              pattern.extent(k, 0), pattern.extent(k, 1), pattern.extent(k, 2)});
        }
    }
    json["values"] = std::vector(core.values().begin(), core.values().end());
    return json;
}

template <class Core>
Core read_core(const Json& json) {
    const auto shape = json.at("shape").get<std::array<std::size_t, 3>>();
    const auto values = json.at("values").get<std::vector<double>>();
    std::vector<Block<3>> blocks{{{}, shape}};
    if constexpr (Core::storage == Storage::blocks) {
        blocks.clear();
        for (const auto& block : json.at("blocks").get<std::vector<std::array<std::size_t, 6>>>()) {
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

Json output_json(const Output& output) {
    Json modes = Json::array();
    for (std::size_t mode = 0; mode < output.inputs.size(); ++mode) {
        const Dictionary& dictionary = output.dictionaries[mode];
        if (dictionary.family() == Dictionary::Family::custom) {
            detail::fail("a model with a custom dictionary cannot be saved");
        }
        modes.push_back({{"input", output.inputs[mode]},
                         {"dictionary", name(dictionary.family())},
                         {"size", dictionary.size()},
                         {"law", law_json(dictionary.law())}});
    }
    Json trains = Json::array();
    for (const Cores& train : output.trains) {
        Json& list = trains.emplace_back(Json::array());
        std::visit(
            [&](const auto& cores) {
                std::ranges::for_each(cores, [&](const auto& core) { list.push_back(core_json(core)); });
            },
            train);
    }
    return {{"name", output.name},
            {"method", output.method},
            {"stopped", output.stopped},
            {"samples", output.samples},
            {"estimated_error", optional_json(output.estimated_error)},
            {"q2", optional_json(output.q2)},
            {"modes", std::move(modes)},
            {"trains", std::move(trains)}};
}

Output read_output(const Json& json) {
    Output output{.name = json.at("name"),
                  .method = json.at("method"),
                  .stopped = json.at("stopped"),
                  .samples = json.at("samples"),
                  .estimated_error = optional_number(json.at("estimated_error")),
                  .q2 = optional_number(json.at("q2"))};
    for (const Json& mode : json.at("modes")) {
        output.inputs.push_back(mode.at("input"));
        output.dictionaries.push_back(
            Dictionary::of(named(mode.at("dictionary"), Dictionary::Family::fourier), mode.at("size"),
                           read_law(mode.at("law"))));
    }
    for (const Json& train : json.at("trains")) {
        output.trains.push_back(train.at(0).contains("blocks") ? read_cores<BlockTensor<double, 3>>(train)
                                                               : read_cores<Tensor<double, 3>>(train));
    }
    return output;
}

Model read_model(std::istream& file) {
    const Json json = Json::parse(file, [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        if (depth > max_nesting) {
            detail::fail("it is nested deeper than {} levels", max_nesting);
        }
        return true;
    });
    if (!json.contains("format") || json.at("format") != "eintrain model") {
        detail::fail("it is not an eintrain model");
    }
    if (json.at("version") != version) {
        detail::fail("it has version {}, and this eintrain reads version {}", json.at("version").dump(),
                     version);
    }
    Model model{.columns = json.at("columns")};
    for (const Json& input : json.at("inputs")) {
        model.inputs.push_back({input.at("name"), read_law(input.at("law")), input.at("column")});
    }
    std::ranges::transform(json.at("outputs"), std::back_inserter(model.outputs), read_output);
    model.check();
    return model;
}

/// Writes beside the file, and renames. A link is followed, and a device or pipe is written to directly.
void replace_file(const std::filesystem::path& path, const std::string& text) {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    const bool direct = fs::exists(old) && !fs::is_regular_file(old);
    const fs::path target = fs::is_regular_file(old) ? fs::canonical(path, error) : path;
    const fs::path draft = direct ? target : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
    std::FILE* file = std::fopen(draft.c_str(), "wb");
    if (file != nullptr && fs::is_regular_file(old)) {
        fs::permissions(draft, old.permissions(), error);
    }
    bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                   std::fflush(file) == 0 && (direct || fsync(fileno(file)) == 0);
    written = file != nullptr && std::fclose(file) == 0 && written;
    if (!written || (!direct && std::rename(draft.c_str(), target.c_str()) != 0)) {
        const std::string cause = std::generic_category().message(errno);
        if (!direct) {
            fs::remove(draft, error);
        }
        detail::fail("cannot write {}: {}", path.string(), cause);
    }
}

} // namespace

void Model::save(const std::filesystem::path& path) const {
    check();
    Json json{{"format", "eintrain model"}, {"version", version}, {"columns", columns}};
    for (const Input& input : inputs) {
        json["inputs"].push_back(
            {{"name", input.name}, {"column", input.column}, {"law", law_json(input.law)}});
    }
    std::ranges::transform(outputs, std::back_inserter(json["outputs"]), output_json);
    try {
        replace_file(path, json.dump() + "\n");
    } catch (const Json::exception& error) {
        detail::fail("cannot write {}: {}", path.string(), error.what());
    }
}

Model Model::load(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        detail::fail("cannot open {}: {}", path.string(), std::generic_category().message(errno));
    }
    try {
        return read_model(file);
    } catch (const Json::parse_error& error) {
        detail::fail("cannot read the model {}: it is cut short, or not JSON, at byte {}", path.string(),
                     error.byte);
    } catch (const std::exception& error) {
        detail::fail("cannot read the model {}: {}", path.string(), error.what());
    }
}

} // namespace eintrain
