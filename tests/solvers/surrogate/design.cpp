// Optimal sampling: the weights must undo the density exactly, and few points must then be enough.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

/// How far the weighted Gram matrix of the products of two inputs' functions, of a total degree, is from 1.
double gram_error(const Design& design, const std::vector<Law>& laws, std::size_t degree) {
    const Tensor<double, 2> first =
        Dictionary::orthonormal(degree + 1, laws.front())(column(design.points, 0));
    const Tensor<double, 2> last =
        Dictionary::orthonormal(degree + 1, laws.back())(column(design.points, laws.size() - 1));
    Tensor<double, 2> terms({(degree + 1) * (degree + 2) / 2, design.weights.size()});
    for (std::size_t own = 0, row = 0; own <= degree; row += degree + 1 - own++) {
        terms(range(e, row, row + degree + 1 - own), n) =
            first(at(own), n) * last(range(e, 0, degree + 1 - own), n);
    }
    Tensor<double, 2> gram;
    gram(s, t) = terms(s, n) * design.weights(n) * terms(t, n) / static_cast<double>(design.weights.size());
    return norm(gram(s, t) - delta(s, t)) / std::sqrt(static_cast<double>(terms.extent(0)));
}

} // namespace

TEST_CASE("the design of a polynomial space") {
    for (const Law& law :
         {Law::normal(2, 3), Law::gamma(0.7, 2), Law::beta(0.5, 3), Law::log_uniform(1, 9)}) {
        CAPTURE(name(law.kind()));
        const std::vector laws{law, Law::uniform(), Law::log_normal()};
        const Design design = optimal_design(laws, 3, {4000, 1});
        CHECK(gram_error(design, laws, 3) < 0.08);
        CHECK(std::ranges::max(design.weights.values()) <= 20); // the dimension
    }
    const std::vector normals(2, Law::normal());
    const Design plain{draw(normals, {1500, 1}), Vector({1500}, 1.0)};
    CHECK(gram_error(optimal_design(normals, 6, {1500, 1}), normals, 6) <
          0.4 * gram_error(plain, normals, 6));
}

TEST_CASE("the design of a model") {
    const std::vector laws{Law::normal(), Law::uniform(), Law::normal(1, 2)};
    const TensorTrain train = random_train({4, 3, 4}, {2, 2}, 0);
    const std::vector dictionaries{Dictionary::hermite(4), Dictionary::monomial(3), Dictionary::monomial(4)};
    const Model model{{{"", laws[0]}, {"", laws[1]}, {"", laws[2]}},
                      {{{0, 1, 2}, dictionaries, {train.cores()}}},
                      {{"", 0, {1.0}}}};
    const Design design = optimal_design(model, {4000, 2});
    CHECK(std::abs(sum(n, design.weights(n)) / 4000 - 1) < 0.05);
    CHECK(std::ranges::max(design.weights.values()) <= 5);
    const Moments exact = moments(model)[0];
    const double squares = design.weights(n) * pow(model.predict(design.points)(n, at(0)), 2) / 4000.0;
    CHECK(std::abs(squares / (exact.variance + exact.mean * exact.mean) - 1) < 0.05);
    CHECK(norm(design.points(n, at(0))) > 1.3 * std::sqrt(4000.0)); // wider than the law
}
