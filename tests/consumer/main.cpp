#include <eintrain/solvers.hpp>

int main() {
    using namespace eintrain::indices;
    const eintrain::Tensor<double, 2> points = eintrain::draw({3, eintrain::Law::uniform()}, {.count = 50});
    eintrain::Vector values;
    values(n) = points(n, i) * points(n, i);
    const eintrain::Model model = eintrain::fit(points, values);
    const bool exact = std::abs(model(std::array{0.5, 0.25, -0.5}) - 0.5625) < 1e-12;
#ifdef __AVX2__
    return exact && eintrain::instruction_set() != eintrain::InstructionSet::baseline ? 0 : 1;
#else
    return exact ? 0 : 1;
#endif
}
