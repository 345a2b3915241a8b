#include "commands.hpp"
#include "output.hpp"
#include "words.hpp"

#include <eintrain/solvers/surrogate/design/design.hpp>

namespace eintrain::cli {
namespace {

/// A model that has only inputs: `--inputs` of them, or one for each `--law NAME=LAW`.
Model space_of(const SampleCommand& command) {
    detail::check_input_count(command.inputs.value_or(0));
    Model space;
    if (!command.inputs) {
        for (const std::string& word : command.laws) {
            const std::size_t equals = word.rfind('=');
            space.inputs.push_back({word.substr(0, equals == std::string::npos ? 0 : equals),
                                    parse_law(word.substr(equals + 1)), space.inputs.size() + 1});
        }
        return space;
    }
    std::vector<std::size_t> all;
    for (std::size_t input = 0; input < *command.inputs; ++input) {
        space.inputs.push_back({"", Law::uniform(), input + 1});
        all.push_back(input);
    }
    const std::vector<std::optional<Law>> laws = parse_laws(command.laws, inputs_of(space), all);
    for (const std::size_t input : all) {
        space.inputs[input].law = laws[input].value_or(Law::uniform());
    }
    return space;
}

} // namespace

void SampleCommand::run() const {
    using namespace indices;
    if (model ? inputs || !laws.empty() : !degree || (!inputs && laws.empty())) {
        detail::fail("sample needs either a model, or --degree with --inputs or a --law for each input");
    }
    const Model source = model ? Model::load(*model) : space_of(*this);
    const Design design =
        degree ? optimal_design(source.laws(), *degree, draws) : optimal_design(source, draws);
    std::vector<std::string> names = inputs_of(source).names;
    Tensor<double, 2> rows({draws.count, names.size() + 1});
    rows(n, range(i, 0, names.size())) = design.points(n, i);
    rows(n, at(names.size())) = design.weights(n);
    std::string weight = "weight";
    while (std::ranges::count(names, weight) > 0) {
        weight.insert(0, "sample_");
    }
    names.push_back(weight);
    write_header(names);
    write_rows(rows);
}

} // namespace eintrain::cli
