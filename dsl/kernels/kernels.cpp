// The kernels of one instruction set. The build compiles this file once for each, under another name.
#include "dots.hpp"
#include "loops.hpp"
#include "pair_products.hpp"
#include "tiles.hpp"

namespace eintrain::detail {

const Kernels EINTRAIN_KERNELS{
    {run_loops<float>, run_tiles<float>, run_dots<float>, run_pair_products<float>},
    {run_loops<double>, run_tiles<double>, run_dots<double>, run_pair_products<double>},
    lanes<double>* Size{sizeof(double)}};

} // namespace eintrain::detail
