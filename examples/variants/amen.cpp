// A gauge of your own: residual enrichment, as in AMEn (Dolgov and Savostyanov, 2014).
#include <eintrain/solvers.hpp>

#include <fmt/ranges.h>

using namespace eintrain;
using namespace eintrain::indices;

/// Truncates, and widens the bond ahead by the leading directions of the residual on two sites.
struct Enrich {
    std::size_t extra = 2;

    void operator()(TensorTrain& train, Window window, const Tensor<double, 3>& tensor,
                    const LinearSystem& problem) const {
        train.set_centre(tensor);
        const Direction direction = window.direction;
        const auto pair = problem.local(train, pair_ahead(train, direction));
        Vector rest;
        rest(s) = pair.right_side()(s) - pair.apply(pair.start())(s);
        const Tensor<double, 1> ones({train.dimension(pair.window().first)}, 1.0);
        const auto residual = pair.tensor(rest)(l, e * f, r) * ones(e);
        const Truncation few{.max_rank = extra};
        const auto missing = direction == Direction::right ? svd(residual, (l * e) | (f * r), few)
                                                           : svd(residual, (r * f) | (e * l), few);

        const auto [basis, values, carry] =
            svd(facing(tensor, direction)(l, e, r), (l * e) | r, {.tolerance = 1e-12});
        const auto old = facing(train.core(train.next_site(direction)), direction);
        const std::size_t wider = values.size() + missing.values.size();
        Tensor<double, 3> here({basis.extent(0), basis.extent(1), wider});
        Tensor<double, 3> next({wider, old.extent(1), old.extent(2)});
        here(l, e, range(k, 0, values.size())) = basis(l, e, k);
        here(l, e, range(k, values.size(), wider)) = missing.left(l, e, k);
        next(range(k, 0, values.size()), e, r) = values(k) * carry(k, l) * old(l, e, r);
        train.advance(direction, here, next);
    }
};

int main() {
    const std::vector<std::size_t> dimensions(8, 8);
    Tensor<double, 2> second_difference({8, 8});
    second_difference(i, i) = 2;
    second_difference(range(i, 0, 7), range(i, 1, 8)) = -1;
    second_difference(range(i, 1, 8), range(i, 0, 7)) = -1;
    std::vector<LocalTerm> terms;
    for (std::size_t site = 0; site < dimensions.size(); ++site) {
        terms.push_back({1, {{site, second_difference}}});
    }
    const OperatorTrain laplacian(dimensions, terms);
    const TensorTrain load = laplacian * random_train(dimensions, full_ranks(dimensions, 4), 1);

    const auto result =
        run(Sweep(constant_train(dimensions, 1), LinearSystem(laplacian, load), SolveLinear{}, Enrich{}),
            {.target = 1e-11});
    fmt::print("from rank 1 to ranks {}: residual {:.1e}\n", result.train.ranks(), result.score.loss);
    return result.score.loss < 1e-10 ? 0 : 1;
}
