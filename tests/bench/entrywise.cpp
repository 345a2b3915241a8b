// Elementwise functions, and products at coordinates. notation_peers.py times numpy and scipy on them.
#include "harness.hpp"

using namespace eintrain;
using namespace eintrain::indices;

namespace {

template <class T>
void time_functions(const char* kind) {
    Tensor<T, 1> X, Y, out;
    X(i) = 1.505 + 1.495 * bench::random_tensor(100000)(i);
    Y(i) = 1.505 + 1.495 * bench::random_tensor(100000)(i);
    const auto time = [&](const char* name, const auto& formula) {
        fmt::print("function {} {} {:.3g} 0\n", name, kind,
                   bench::seconds([&] { out(i) = formula, bench::touch(out.data()); }));
    };
    time("exp", exp(X(i)));
    time("log", log(X(i)));
    time("sqrt", sqrt(X(i)));
    time("sin", sin(X(i)));
    time("cos", cos(X(i)));
    time("tan", tan(X(i)));
    time("tanh", tanh(X(i)));
    time("power:3", pow(X(i), 3));
    time("power:1.7", pow(X(i), 1.7));
    time("wave", exp(-X(i) * X(i)) * sin(3 * Y(i)) + sqrt(X(i)));
    time("softplus", log(1 + exp(X(i) - Y(i))));
    time("gate", tanh(X(i)) * Y(i) / (1 + exp(-Y(i))));
}

CooTensor<double, 2> random_points(std::size_t side, std::size_t in_row) {
    static std::mt19937_64 engine(1);
    std::vector<Entry<double, 2>> entries(side * in_row);
    for (std::size_t k = 0; k < entries.size(); ++k) {
        entries[k] = {{k % side, engine() % side}, std::uniform_real_distribution<double>()(engine)};
    }
    return CooTensor<double, 2>({side, side}, entries);
}

} // namespace

int main() {
    bench::Report report("Functions, and products at coordinates");
    time_functions<double>("float64");
    time_functions<float>("float32");
    for (const std::size_t in_row : {3, 10}) {
        double before = 0;
        for (const std::size_t side : {1000, 10000, 100000}) {
            const auto A = random_points(side, in_row), B = random_points(side, in_row);
            CooTensor<double, 2> C;
            const double time = bench::seconds([&] { C(i, k) = A(i, j) * B(j, k); }, 2);
            fmt::print("coordinates {} {} {:.3g} {:.1f}\n", side, in_row, time,
                       before > 0 ? report.add("time at 10× the rows", time / before) : 0);
            before = time;
        }
    }
    report.print();
}
