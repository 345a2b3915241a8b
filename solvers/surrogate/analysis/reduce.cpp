// Models of fewer inputs: a mode that is averaged or held is contracted with a vector.
#include <eintrain/solvers/surrogate/analysis/analysis.hpp>

#include <map>

namespace eintrain {
namespace {

using namespace indices;

/// `values` has the value of each input that is held. The others that are not kept are averaged.
Basis reduced(const Model& model, const Basis& basis, const std::vector<std::size_t>& kept,
              const std::map<std::size_t, double>& values) {
    Basis result;
    std::vector<Vector> vectors(basis.inputs.size());
    for (std::size_t mode = 0; mode < basis.inputs.size(); ++mode) {
        const std::size_t input = basis.inputs[mode];
        const Dictionary& dictionary = basis.dictionaries[mode];
        if (const auto place = std::ranges::find(kept, input); place != kept.end()) {
            result.inputs.push_back(place - kept.begin());
            result.dictionaries.push_back(dictionary);
            continue;
        }
        const Quadrature rule = values.contains(input)
                                    ? Quadrature{Vector({1}, values.at(input)), Vector({1}, 1.0)}
                                    : dictionary.quadrature(model.inputs[input].law);
        vectors[mode](e) = dictionary(rule.points)(e, n) * rule.weights(n);
    }
    for (const Cores& train : basis.trains) {
        std::vector<Tensor<double, 3>> cores;
        Vector start({1}, 1.0); // the modes before the first that is kept
        for (std::size_t mode = 0; Tensor<double, 3> & core : detail::dense_cores(train)) {
            const Vector& vector = vectors[mode++];
            if (vector.size() == 0) {
                cores.push_back(std::move(core));
            } else if (cores.empty()) {
                start(r) = start(l) * core(l, e, r) * vector(e);
            } else {
                cores.back()(l, f, r) = cores.back()(l, f, k) * core(k, e, r) * vector(e);
            }
        }
        if (cores.empty()) {
            cores.emplace_back(Tensor<double, 3>({1, 1, 1}, 1.0));
        }
        cores.front()(a, e, r) = Vector({1}, 1.0)(a) * start(l) * cores.front()(l, e, r);
        result.trains.emplace_back(std::move(cores));
    }
    if (result.inputs.empty()) {
        result.inputs = {0};
        result.dictionaries = {Dictionary::orthonormal(1, model.inputs[kept[0]].law)};
    }
    return result;
}

void check_input(const Model& model, std::size_t input, std::size_t times) {
    if (input >= model.inputs.size() || times > 1) {
        detail::fail("input {} is named twice, or is not among the model's {}, which count from 0", input,
                     model.inputs.size());
    }
}

Model reduced(const Model& model, const std::vector<std::size_t>& kept,
              const std::map<std::size_t, double>& values) {
    model.check();
    if (kept.empty()) {
        detail::fail("a model needs an input, and none would be left");
    }
    Model result{.outputs = model.outputs, .columns = model.columns};
    for (const std::size_t input : kept) {
        check_input(model, input, std::ranges::count(kept, input));
        result.inputs.push_back(model.inputs[input]);
    }
    std::ranges::transform(model.bases, std::back_inserter(result.bases),
                           [&](const Basis& basis) { return reduced(model, basis, kept, values); });
    for (Output& output : result.outputs) { // the errors were those of the whole function
        output.fit = {output.fit.method, output.fit.route, output.fit.stopped, output.fit.samples};
    }
    result.check();
    return result;
}

} // namespace

Model marginal(const Model& model, const std::vector<std::size_t>& kept) {
    return reduced(model, kept, {});
}

Model conditioned(const Model& model, const std::vector<Condition>& conditions) {
    std::map<std::size_t, double> values;
    for (const auto [input, value] : conditions) {
        check_input(model, input, 1 + values.count(input));
        if (!std::isfinite(value)) {
            detail::fail("input {} cannot be held at {}", input, value);
        }
        values[input] = value;
    }
    std::vector<std::size_t> kept;
    for (std::size_t input = 0; input < model.inputs.size(); ++input) {
        if (!values.contains(input)) {
            kept.push_back(input);
        }
    }
    return reduced(model, kept, values);
}

} // namespace eintrain
