// A program that turns on xtensor's vectors, which the library is built without.
#define XTENSOR_USE_XSIMD
#include "support.hpp"

#include <eintrain/solvers.hpp>

using namespace eintrain;

TEST_CASE("xtensor's own arithmetic works on the library's tensors") {
    std::vector<Tensor<double, 2>> drawn; // at addresses of every alignment
    for (std::size_t count = 50; count < 66; ++count) {
        Tensor<double, 2>& points = drawn.emplace_back(draw({3, Law::uniform()}, {.count = count}));
        const double first = points[{0, 0}];
        const xt::xtensor<double, 2> doubled = points.array() + points.array();
        points = doubled;
        CHECK(points[{0, 0}] == 2 * first);
    }
    static_assert(std::is_same_v<FullTensor::storage_type, Tensor<double, 2>::Array::storage_type>);
    static_assert(std::is_same_v<FullTensor::storage_type::allocator_type, std::allocator<double>>);
}
