// What users can assert of a formula. If this file compiles, its tests have passed.
#include <eintrain/dsl.hpp>

using namespace eintrain;
using namespace eintrain::indices;

namespace static_plans {

extern Tensor<double, 1> U;
extern const Tensor<double, 1> constant;
extern Tensor<double, 2> M;
extern Tensor<double, 3> core;
extern Tensor<std::complex<double>, 1> Z;
extern CooTensor<double, 2> S;
extern FixedTensor<double, 10, 6> A;
extern FixedTensor<double, 6, 10> B;
extern FixedTensor<double, 10> X;
extern xt::xarray<double> any;

#define EINTRAIN_MISTAKE(target, expression) mistake_in<decltype(target), decltype(expression)>
#define EINTRAIN_PLAN(target, ...) static_plan<decltype(target), __VA_ARGS__>

static_assert(well_formed<decltype(U(i)), decltype(M(i, j) * U(j))>);
static_assert(well_formed<double, decltype(S(i, i))> && well_formed<decltype(U(range(i, 0, 1))), int>);
static_assert(!well_formed<decltype(U(i)), decltype(M(i, k) * U(j))> && !well_formed<double, decltype(U(i))>);

static_assert(EINTRAIN_MISTAKE(U(i), M(i, 2)) == Mistake::bare_integer);
static_assert(EINTRAIN_MISTAKE(U(0), M(i, i)) == Mistake::bare_integer);
static_assert(EINTRAIN_MISTAKE(U(i), M(i, "j")) == Mistake::not_a_subscript);
static_assert(EINTRAIN_MISTAKE(U(i), view(any)(many(i))) == Mistake::open_multi_index);
static_assert(EINTRAIN_MISTAKE(U(i), 2 * exp(M(i)) + U(i)) == Mistake::wrong_index_count);
static_assert(EINTRAIN_MISTAKE(U(i), U(i) * M) == Mistake::missing_indices);
static_assert(EINTRAIN_MISTAKE(constant(i), U(i)) == Mistake::const_target);
static_assert(EINTRAIN_MISTAKE(U(i), M(i, j)) == Mistake::stray_index);
static_assert(EINTRAIN_MISTAKE(U(i), (M(i, j) + U(i)) * U(j)) == Mistake::ambiguous_scope);
static_assert(EINTRAIN_MISTAKE(M(i, j), U(i)) == Mistake::undetermined_extent);
static_assert(EINTRAIN_MISTAKE(U(i), A(i, j) * X(j)) == Mistake::unequal_extents);
static_assert(EINTRAIN_MISTAKE(U(i), Z(i)) == Mistake::complex_into_real);
static_assert(mistake_in<double, decltype(Z(i) * Z(i))> == Mistake::complex_into_real);

constexpr auto chain = EINTRAIN_PLAN(U(i), decltype(A(i, j) * B(j, k) * X(k)));
static_assert(chain.order == "A * (B * C)" && chain.flops == 240 &&
              chain.extents == std::array<std::size_t, 1>{10});
static_assert(chain.temporaries == 1 && chain.temporary_entries == 6);

// The order follows the stated extents.
using Chain = decltype(M(i, j) * M(j, k) * M(k, l));
template <std::size_t Rows, std::size_t Columns>
constexpr auto stated = EINTRAIN_PLAN(M(i, l), Chain, with_extent(i, Rows), with_extent(j, 50),
                                      with_extent(k, 50), with_extent(l, Columns));
static_assert(stated<2, 1000>.order == "(A * B) * C" && stated<1000, 2>.order == "A * (B * C)");
static_assert(stated<2, 1000>.flops == 2 * (2 * 50 * 50 + 2 * 50 * 1000) &&
              stated<2, 1000>.extents[1] == 1000);

constexpr auto design = EINTRAIN_PLAN(M(n, j* k), decltype(A(k, j) * U(n)), with_extent(n, 7));
static_assert(design.extents == std::array<std::size_t, 2>{7, 60} && design.flops == 420 &&
              design.temporaries == 0);

constexpr auto residual = static_plan<double, decltype(X(i) * exp(X(i) - A(i, j) * U(j)) / X(i))>;
static_assert(residual.order == "(A * f(B - C * D)) / E" && residual.extents.empty());
static_assert(static_plan<std::complex<double>, decltype(Z(i) * Z(i)), with_extent(i, 5)>.flops == 40);
static_assert(EINTRAIN_PLAN(U(i), decltype(-(X(i) - X(i)) * 3)).order == "-(A - B)");
static_assert(EINTRAIN_PLAN(U(i), decltype(X(i) / X(i))).order == "A / B");

} // namespace static_plans
