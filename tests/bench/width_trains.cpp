// Each operation of the formats, the solvers and the models, on inputs that the other benchmarks do not use.
#include "width.hpp"

#include <eintrain/solvers.hpp>

#include <filesystem>
#include <unistd.h>

using namespace eintrain;
using namespace eintrain::indices;
using bench::random_tensor;
using bench::Work;

namespace {

constexpr std::size_t dimension = 5;

std::vector<std::size_t> dimensions(std::size_t order) {
    return std::vector(order, dimension);
}

TensorTrain dense_train(std::size_t order) {
    return random_train(dimensions(order), full_ranks(dimensions(order), 7), order);
}

SparseTrain scattered_train(std::size_t order) {
    std::mt19937_64 engine(order);
    std::vector<Coefficient> entries(23, {std::vector<std::size_t>(order), 1});
    for (Coefficient& entry : entries) {
        for (int factor = 0; factor < 3; ++factor) {
            entry.position[engine() % order] = engine() % dimension;
        }
    }
    return sparse_train(entries, Weights::polynomial(dimensions(order), 1));
}

/// The size is the order.
void time_format(bench::Width& width, const std::string& format, const auto& make) {
    const auto time = [&](const char* name, const auto& call) {
        width.time(format + " " + name, 3, 13,
                   [&](std::size_t order) { return Work{[call, train = make(order)] { call(train); }}; });
    };
    time("move_centre", [](auto train) { train.move_centre(train.order() - 1); });
    time("norm of a sum", [](const auto& train) { norm(train + train); });
    time("inner", [](const auto& train) { inner(train, train); });
    time("hadamard", [](const auto& train) { hadamard(train, train); });
    time("entry", [](const auto& train) { entry(train, std::vector<std::size_t>(train.order())); });
    time("evaluate, 301 points", [](const auto& train) {
        evaluate(train, std::vector(train.order(), Dictionary::hermite(dimension)),
                 Tensor<double, 2>({301, train.order()}, 0.5));
    });
    using Format = typename decltype(make(1))::Format;
    if constexpr (Format::can_round) {
        time("round a sum", [](const auto& train) { round(train + train, {.tolerance = 1e-10}); });
    }
    if constexpr (Format::takes_any_basis) {
        time("tangent", [](const auto& train) { project_on_tangent(train, train); });
        time("operator", [](const auto& train) {
            degree_operator(BlockSparse::of_degree(train.dimensions(), dimension - 1)) * train;
        });
    }
}

void time_dictionaries(bench::Width& width) {
    for (const Dictionary& dictionary : {Dictionary::laguerre(9), Dictionary::fourier(9)}) {
        const std::string family(name(dictionary.family()));
        width.time(family + " values", 1, 3001, [&](std::size_t count) {
            return Work{[&, points = random_tensor(count)] { dictionary(points); },
                        {0, 80.0 * static_cast<double>(count)}};
        });
        width.time(family + " derivatives", 1, 3001, [&](std::size_t count) {
            return Work{[&, points = random_tensor(count)] { dictionary.derivatives(points); },
                        {0, 80.0 * static_cast<double>(count)}};
        });
    }
    width.time("sup_norm", 1, 7, [](std::size_t order) {
        return Work{[all = std::vector(order, Dictionary::chebyshev(9))] { Weights::sup_norm(all); }};
    });
    width.time("tt_svd", 1, 11, [](std::size_t size) {
        return Work{[tensor = FullTensor(random_tensor(7, 6, size, 5, 9).array())] {
            tt_svd(tensor, {.max_rank = 6});
        }};
    });
}

/// A damped oscillator's amplitude, in seven inputs.
Vector amplitudes(const Tensor<double, 2>& points) {
    Vector values;
    values(n) =
        exp(-0.3 * points(n, at(0))) * cos(points(n, at(1)) + 0.5 * points(n, at(2)) * points(n, at(3))) +
        0.1 * sum(i, points(n, i));
    return values;
}

/// The size is the number of samples. Each stage of a fit gets two sweeps, so that sizes can be compared.
void time_methods(bench::Width& width) {
    for (const Method method : {Method::als, Method::salsa, Method::block, Method::block_sum,
                                Method::block_augmented, Method::sals, Method::ssals}) {
        width.time(fmt::format("fit, {}", name(method)), 13, 701, [&](std::size_t count) {
            const auto points = random_tensor(count, 7);
            return Work{[=, values = amplitudes(points)] {
                fit(points, values, {.method = method, .degree = 3, .fit = {.stop = {.max_sweeps = 2}}});
            }};
        });
    }
    const auto chain = [](std::size_t order) {
        std::vector<LocalTerm> terms;
        Tensor<double, 2> local;
        local(i, j) = delta(i, j, dimension) + 0.05;
        for (std::size_t site = 0; site + 1 < order; ++site) {
            terms.push_back({1, {{site, local}, {site + 1, local}}});
        }
        return OperatorTrain(dimensions(order), terms);
    };
    const OperatorOptions options{.truncation = {.max_rank = 5}, .stop = {.max_sweeps = 2}};
    width.time("solve with an operator", 3, 7, [&](std::size_t order) {
        return Work{
            [=, map = chain(order), start = dense_train(order)] { solve(map, start, start, options); }};
    });
    width.time("lowest_eigenpairs", 3, 7, [&](std::size_t order) {
        return Work{[=, map = chain(order), start = dense_train(order)] {
            lowest_eigenpairs(map, start, 1, options);
        }};
    });
}

Model model_of(std::size_t order) {
    Basis basis{std::vector<std::size_t>(order),
                std::vector(order, Dictionary::legendre(dimension)),
                {dense_train(order).cores()}};
    std::iota(basis.inputs.begin(), basis.inputs.end(), 0);
    return {std::vector(order, Input{"", Law::uniform(), 1}), {basis}, {{"", 0, {1.0}}}, order + 1};
}

/// The size is the number of inputs.
void time_models(bench::Width& width) {
    const auto time = [&](const char* name, const auto& call) {
        width.time(name, 2, 11, [&](std::size_t order) {
            return Work{[call, model = model_of(order), points = random_tensor(1001, order)] {
                call(model, points);
            }};
        });
    };
    time("predict, 1,001 points", [](const Model& model, const auto& points) { model.predict(points); });
    time("predict, one point",
         [](const Model& model, const auto& points) { model(points.values().first(points.extent(1))); });
    time("gradients", [](const Model& model, const auto& points) { gradients(model, points); });
    time("moments", [](const Model& model, const auto&) { moments(model); });
    time("sobol_pairs, which are size²", [](const Model& model, const auto&) { sobol_pairs(model); });
    time("marginal", [](const Model& model, const auto&) { marginal(model, {1}); });
    time("quantile", [](const Model& model, const auto&) { Distribution(model, {5003}).quantile(0.9); });
    time("optimal_design", [](const Model& model, const auto&) { optimal_design(model, {101}); });
    time("save and load", [](const Model& model, const auto&) {
        const auto path = std::filesystem::temp_directory_path() / fmt::format("eintrain-{}.json", getpid());
        model.save(path);
        Model::load(path);
        std::filesystem::remove(path);
    });
}

} // namespace

int main(int count, char** arguments) {
    bench::Width width("Each operation on trains and models", count > 1 ? arguments[1] : "");
    time_format(width, "dense", dense_train);
    time_format(width, "block", [](std::size_t order) {
        return homogeneous_train({.order = order, .degree = dimension - 1, .max_group = 2});
    });
    time_format(width, "sparse", scattered_train);
    time_format(width, "ω", [](std::size_t order) {
        return with_weights<OmegaOrthogonal>(scattered_train(order),
                                             Weights::polynomial(dimensions(order), 1));
    });
    time_dictionaries(width);
    time_methods(width);
    time_models(width);
    width.print();
}
