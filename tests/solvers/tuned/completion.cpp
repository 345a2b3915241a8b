// Completion from known entries.
#include "../support.hpp"

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

namespace {

struct KnownEntries {
    Tensor<double, 2> positions;
    Vector values;

    KnownEntries(const TensorTrain& tensor, std::size_t count)
        : positions({count, tensor.order()}), values({count}) {
        std::mt19937_64 engine(count);
        for (std::size_t row = 0; row < count; ++row) {
            Dimensions position = tensor.dimensions();
            for (std::size_t mode = 0; mode < position.size(); ++mode) {
                position[mode] = engine() % position[mode];
                positions[{row, mode}] = static_cast<double>(position[mode]);
            }
            values[row] = entry(tensor, position);
        }
    }
};

} // namespace

TEST_CASE("the methods complete a random tensor of rank 3 from 2% of its entries", "[long]") {
    const Dimensions dimensions(8, 5);
    const TensorTrain truth = random_train(dimensions, full_ranks(dimensions, 3), 1);
    const KnownEntries known(truth, 7800);
    const Completion completion(dimensions, known.positions, known.values);
    const auto error = [&](const auto& result) {
        return norm(completion.tensor(result.train) - truth) / norm(truth);
    };
    CHECK(error(als(completion.data())) < 1e-12);
    CHECK(error(salsa(completion.data())) < 1e-10);
    CHECK(error(two_site_als(completion.data())) < 1e-10);
    CHECK(error(ssals(completion.data())) < 1e-3);
}

TEST_CASE("the methods for polynomials complete a tensor that is one in its positions") {
    FullTensor full_tensor = FullTensor::from_shape({3, 3, 3, 3, 3});
    for_each_position(Dimensions(5, 3), [&](std::size_t flat, const Dimensions& at) {
        full_tensor.data()[flat] = static_cast<double>(1 + at[0] * at[1] + 2 * at[4]);
    });
    const TensorTrain truth = tt_svd(full_tensor, {.tolerance = 1e-14});
    const KnownEntries known(truth, 90);
    const Completion completion(truth.dimensions(), known.positions, known.values);
    CHECK(norm(completion.tensor(sals(completion.data()).train) - truth) < 1e-8);
    CHECK(norm(completion.tensor(block_sum_als(completion.data()).train) - truth) < 1e-6);
    CHECK(norm(completion.tensor(without_shadow(paper::block_augmented_als(completion.data()).train)) -
               truth) < 1e-8);
    CHECK_THROWS_WITH(Completion({3, 3, 3, 3, 2}, known.positions, known.values),
                      says("no position of mode 4"));
}

TEST_CASE("ranks adapt on a dictionary of indicators, which has no constant") {
    const Dimensions dimensions(5, 4);
    const TensorTrain ones(std::vector(5, Tensor<double, 3>({1, 4, 1}, 1.0)));
    const TensorTrain truth = ones + 20.0 * random_train(dimensions, {1, 1, 1, 1}, 2);
    const KnownEntries known(truth, 900);
    const auto indicators = Dictionary::custom(4, [](double x, std::span<double> values) {
        std::ranges::fill(values, 0.0);
        values[static_cast<std::size_t>(x)] = 1;
    });
    const Data data{known.positions, known.values, std::vector(5, indicators)};
    CHECK(norm(salsa(data).train - truth) < 1e-7);
    CHECK(norm(two_site_als(data).train - truth) < 1e-6 * norm(truth));
}

TEST_CASE("a spectral start points towards the tensor, and there is none off a grid") {
    const Dimensions dimensions(6, 4);
    const TensorTrain truth = random_train(dimensions, full_ranks(dimensions, 2), 3);
    const KnownEntries known(truth, 800);
    const Completion completion(dimensions, known.positions, known.values);
    const TensorTrain start = completion.tensor(spectral_start(Samples(completion.data()), 2).value());
    CHECK(inner(start, truth) > 0.6 * norm(start) * norm(truth));
    CHECK(!spectral_start(Samples(testing::Problem(smooth, 3, 4, 800, 0).data()), 2));
}

TEST_CASE("on a grid of fewer levels than functions, the fit is still smooth between them") {
    const KnownEntries grid(constant_train(Dimensions(5, 3), 1), 900);
    testing::Problem table([](const double* x) { return std::reduce(x, x + 5); }, 5, 5, 1, 0);
    table.points(n, i) = grid.positions(n, i) - 1;
    table.values(n) = sum(i, table.points(n, i));
    CHECK(!spectral_start(Samples(table.data()), 2));
    CHECK(table.error(als(table.data(), {.rank = 2}).train) < 0.3);
}
