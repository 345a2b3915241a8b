#include <eintrain/dsl/random.hpp>

#include <random>

namespace eintrain::detail {

template <class Real>
void fill_normal(std::span<Real> entries, std::uint64_t seed) {
    std::mt19937_64 engine(seed);
    std::normal_distribution<double> normal;
    std::ranges::generate(entries, [&] { return static_cast<Real>(normal(engine)); });
}

template void fill_normal(std::span<float>, std::uint64_t);
template void fill_normal(std::span<double>, std::uint64_t);

} // namespace eintrain::detail
