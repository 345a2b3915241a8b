// The kernels of one instruction set. The build compiles this file once for each, under another name.
#include "dots.hpp"
#include "functions.hpp"
#include "gather.hpp"
#include "loops.hpp"
#include "pair_products.hpp"
#include "points.hpp"
#include "tiles.hpp"

namespace eintrain::detail {

namespace {

template <class T>
constexpr KernelSet<T> kernel_set{run_loops<T>,         run_loops<std::complex<T>>,
                                  run_tiles<T>,         run_dots<T>,
                                  run_pair_products<T>, run_gather<T>,
                                  run_points<T>,        run_function<T>};

} // namespace

const Kernels EINTRAIN_KERNELS{kernel_set<float>, kernel_set<double>, sizeof(Vector<double>),
                               dot_block_vectors * sizeof(Vector<double>), has_masks};

} // namespace eintrain::detail
