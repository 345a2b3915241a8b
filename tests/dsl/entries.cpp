// One entry at a time, random tensors, and tensors as text.
#include "../support.hpp"

#include <sstream>

using namespace eintrain;
using namespace eintrain::indices;
using namespace testing;

TEST_CASE("one entry is read and written, and a position outside is named") {
    Tensor<double, 2> matrix({2, 3});
    for (int row = 0; row < 2; ++row) {
        matrix[{row, 2}] = 5 + row;
    }
    CHECK(matrix.values()[2] == 5);
    CHECK(std::as_const(matrix)[std::array<std::size_t, 2>{1, 2}] == 6);
    const Strided<double, 1> backwards(matrix.data() + 5, {2}, {-3});
    backwards[1] += 2;
    CHECK(matrix[{0, 2}] == 7);
    FixedTensor<float, 1, 2> fixed;
    fixed[{0, 1}] = 3;
    CHECK(fixed.values()[1] == 3);
    CHECK_THROWS_WITH((matrix[{0, 3}]), says("mode 1, which has extent 3"));
    CHECK_THROWS_WITH(backwards[-1], says("-1"));
}

TEST_CASE("a random tensor is standard normal, and follows its seed") {
    const auto first = random_tensor({100, 200}, 1);
    CHECK(distance(first, random_tensor(first.shape(), 1)) == 0);
    CHECK(std::abs(double(first(i, j) * random_tensor({100, 200}, 2)(i, j))) < 0.03 * 20000);
    CHECK(std::abs(sum(i * j, pow(first(i, j), 4)) / 20000.0 - 3) < 0.3);
    CHECK(std::abs(norm(random_tensor<std::complex<float>>({5000}, 1)) - 100) < 3);
}

TEST_CASE("operands print with fmt and with <<") {
    const Tensor<double, 2> matrix = xt::xtensor<double, 2>{{1, 2.5}, {3, 4}};
    CHECK(fmt::format("{}", matrix) == "[[1, 2.5],\n [3, 4]]");
    CHECK(fmt::format("{:.2f}!", Strided<const double, 1>(matrix.data() + 3, {2}, {-2})) == "[4.00, 2.50]!");
    CHECK(fmt::format("{}", Tensor<std::complex<float>, 1>({1}, {0.1F, -2})) == "[(0.1, -2)]");
    CHECK(fmt::format("{}", Tensor<double, 1>({5000}, 1.0)) == "[1, 1, 1, ..., 1, 1, 1]");
    CHECK(fmt::format("{} {}", Tensor<double, 2>(), Tensor<double, 0>()) == "[] 0");
    std::ostringstream stream;
    stream << view(matrix.array()) << ' ' << CooTensor<double, 2>({9, 9}, {{{4, 7}, 0.5}});
    CHECK(stream.str() == "[[1, 2.5],\n [3, 4]] 9 × 9 {(4, 7): 0.5}");
}
