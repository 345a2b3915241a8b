// Chooses laws and dictionaries for a table, and calls a named method on each of its outputs.
#include <eintrain/dsl/functions.hpp>
#include <eintrain/solvers/fit.hpp>

#include <cmath>

namespace eintrain {
namespace {

using namespace indices;

template <class F>
Cores cores_of(const Train<F>& train) {
    if constexpr (F::Core::storage != Storage::points) {
        return train.cores();
    } else {
        std::vector<BlockTensor<double, 3>> cores(train.order());
        for (std::size_t site = 0; site < train.order(); ++site) {
            cores[site](l, e, r) = train.core(site)(l, e, r);
        }
        return cores;
    }
}

/// A method's result, in the terms of a model.
template <class Fitted>
void record(Output& output, const Result<Fitted>& result, std::vector<Cores> trains) {
    if (result.reason == StopReason::diverged) {
        detail::fail("the fit diverged; check the laws and the degree");
    }
    output.trains = std::move(trains);
    output.stopped = name(result.reason);
    output.estimated_error = result.score.validation;
}

template <class F>
void record(Output& output, const Result<Train<F>>& result) {
    record(output, result, {cores_of(result.train)});
}

void run_method(Output& output, const Data& data, const ModelOptions& options) {
    const FitOptions& fit = options.fit;
    const std::size_t fixed = options.rank.value_or(3);
    const std::size_t largest = options.rank.value_or(AdaptiveOptions<TensorTrain>{}.max_rank);
    switch (options.method) {
    case Method::als:
        return record(output, als(data, {.rank = fixed, .fit = fit}));
    case Method::salsa:
        return record(output, salsa(data, {.max_rank = largest, .fit = fit}));
    case Method::block:
        return record(output, block_als(data, {.max_group = fixed, .fit = fit}));
    case Method::block_augmented: {
        const auto result = block_augmented_als(data, {.max_group = fixed, .fit = fit});
        return record(output, result, {detail::cores_without_shadow(result.train)});
    }
    case Method::block_sum: {
        const auto result = block_sum_als(data, {.max_group = fixed, .fit = fit});
        std::vector<Cores> trains;
        std::ranges::transform(result.train.parts, std::back_inserter(trains), cores_of<BlockSparse>);
        return record(output, result, std::move(trains));
    }
    case Method::sals:
        return record(output, sals(data, {.fit = fit}));
    case Method::ssals:
        return record(output, ssals(data, {.max_rank = largest, .fit = fit}));
    }
}

void check_options(const Points& points, const MatrixView& values, const ModelOptions& options) {
    const auto [rows, inputs] = points.shape();
    if (rows == 0 || inputs == 0 || values.extent(0) != rows || values.extent(1) == 0) {
        detail::fail("a fit needs a point, an input and values for each point; it got {} × {} points and {} "
                     "× {} values",
                     rows, inputs, values.extent(0), values.extent(1));
    }
    for (const std::size_t count : {options.laws.size(), options.input_names.size()}) {
        if (count != 0 && count != inputs) {
            detail::fail("there are {} inputs, but {} laws and {} names", inputs, options.laws.size(),
                         options.input_names.size());
        }
    }
    if (options.weights.extent(0) != 0 && options.weights.extent(0) != rows) {
        detail::fail("there are {} points but {} weights", rows, options.weights.extent(0));
    }
    if (options.method == Method::sals && options.rank) {
        detail::fail("the method sals takes no rank, since its ranks follow the support; use ssals");
    }
    if (options.degree.value_or(0) >= Dictionary::max_size) {
        detail::fail("the degree must be below {}, not {}", Dictionary::max_size, *options.degree);
    }
}

/// An input's law, and whether its values differ at all. Rows of weight 0 do not count.
std::pair<Input, bool> describe_input(const Points& points, std::size_t position,
                                      const ModelOptions& options) {
    const std::string name = options.input_names.empty() ? "" : options.input_names[position];
    const std::string label =
        name.empty() ? fmt::format("input {}", position + 1) : fmt::format("input \"{}\"", name);
    const std::optional<Law> given = options.laws.empty() ? std::nullopt : options.laws[position];
    const VectorView values = column(points, position);
    check_finite(values, label);
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t row = 0; row < values.extent(0); ++row) {
        if (options.weights.extent(0) > 0 && options.weights[row] == 0) {
            continue;
        }
        if (given && (values[row] < given->low() || values[row] > given->high())) {
            detail::fail("{} is {} in row {}, outside its law's range from {} to {}", label, values[row],
                         row + 1, given->low(), given->high());
        }
        low = std::min(low, values[row]);
        high = std::max(high, values[row]);
    }
    if (low > high) {
        detail::fail("there is no sample with a weight above 0");
    }
    const double margin = low < high ? 0 : std::max(std::abs(low), 1.0);
    return {{name, given.value_or(Law::uniform(low - margin, high + margin)), position + 1}, low < high};
}

/// 1 − squared error / variance, from an error that is relative to the values' norm.
std::optional<double> explained_share(const Data& data, std::optional<double> error) {
    Vector weights(data.values.shape(), 1.0);
    if (data.weights.extent(0) > 0) {
        weights(n) = data.weights(n) / norm(data.weights(n));
    }
    const double mean = weights(n) * data.values(n) / sum(n, weights(n));
    const double size = norm(n, sqrt(weights(n)) * data.values(n));
    const double spread = norm(n, sqrt(weights(n)) * (data.values(n) - mean));
    return error && spread > 1e-14 * size ? std::optional(1 - std::pow(*error * size / spread, 2))
                                          : std::nullopt;
}

} // namespace

std::string_view name(Method method) {
    constexpr std::string_view names[] = {"als", "salsa", "block", "block-sum", "block-aug", "sals", "ssals"};
    return names[static_cast<int>(method)];
}

Model fit(const Points& points, const MatrixView& values, const ModelOptions& options) {
    check_options(points, values, options);
    const Monitor clock(options.fit.stop);
    const bool sparse = options.method == Method::sals || options.method == Method::ssals;
    const std::size_t size = options.degree.value_or(sparse ? 19 : 4) + 1;
    Model model{.columns = points.extent(1) + values.extent(1)};
    Output blank{.method = std::string(name(options.method)), .samples = points.extent(0)};
    for (std::size_t row = 0; row < options.weights.extent(0); ++row) {
        blank.samples -= options.weights[row] == 0 ? 1 : 0;
    }
    for (std::size_t position = 0; position < points.extent(1); ++position) {
        const auto [input, varies] = describe_input(points, position, options);
        model.inputs.push_back(input);
        if (varies) {
            blank.inputs.push_back(position);
            blank.dictionaries.push_back(options.dictionary
                                             ? Dictionary::of(*options.dictionary, size, input.law)
                                             : Dictionary::orthonormal(size, input.law));
        }
    }
    ModelOptions used = options;
    if (blank.inputs.empty()) { // one point, so the model is a constant
        blank.inputs = {0};
        blank.dictionaries = {Dictionary::orthonormal(1, model.inputs[0].law)};
        used.method = Method::als;
    }
    Tensor<double, 2> active({blank.inputs.size(), points.extent(0)});
    for (std::size_t mode = 0; mode < blank.inputs.size(); ++mode) {
        active(at(mode), n) = points(n, at(blank.inputs[mode]));
    }
    for (std::size_t position = 0; position < values.extent(1); ++position) {
        const Data data{transposed(active), column(values, position), blank.dictionaries, options.weights};
        used.fit.stop.seconds = std::max(0.0, options.fit.stop.seconds - clock.seconds()) /
                                static_cast<double>(values.extent(1) - position);
        Output& output = model.outputs.emplace_back(blank);
        run_method(output, data, used);
        output.q2 = explained_share(data, output.estimated_error);
    }
    return model;
}

Model fit(const Points& points, const VectorView& values, const ModelOptions& options) {
    return fit(points, MatrixView(values.data(), {values.extent(0), 1}, {values.stride(0), 1}), options);
}

} // namespace eintrain
