#pragma once

#include <string_view>

namespace eintrain {

/// What can run a step.
enum class Kernel : unsigned char {
    static_nest,   ///< loops of constant length, ordered at compile time
    direct_nest,   ///< the whole formula in one nest, entry by entry
    loops,         ///< copies, elementwise products, plain sums, and small or thin products
    tiles,         ///< register tiles along a kept index
    fused_tiles,   ///< tiles that also sum against a third operand
    dots,          ///< register tiles along a summed index
    fused_dots,    ///< dots that form the product of two operands as they go
    gemm,          ///< BLAS, on the strides as they are
    syrk,          ///< BLAS, for a matrix times its own transpose
    pair_products, ///< the products of an operand's rows, for unordered pairs only
    unpack_pairs,  ///< spreads a result over unordered pairs to the full target
    function,      ///< an elementwise function
    convert,       ///< between float and double
    pieces,        ///< one dense plan for each stored piece of a sparse operand
    gather,        ///< a sparse operand's entries, one by one, against long dense rows
    points,        ///< the same against short or strided rows, or none
    custom         ///< a `CustomKernel`
};

/// The kernel's name, as plans print it.
std::string_view name(Kernel kernel);

} // namespace eintrain
