// The mistakes that the types of an assignment can show, and their messages.
#pragma once

#include <eintrain/dsl/index.hpp>

namespace eintrain {

/// Why an assignment does not compile; see `mistake_in`.
enum class Mistake : unsigned char {
    none,
    bare_integer,        ///< `A(i, 2)`
    not_a_subscript,     ///< something else between the brackets that is no index
    open_multi_index,    ///< nothing says how many indices a `many(i)` is
    wrong_index_count,   ///< more or fewer subscripts than the tensor has modes
    missing_indices,     ///< a tensor without its brackets
    no_strides,          ///< `view` of an xtensor expression, which `view` itself reports
    const_target,        ///< the target cannot be written
    too_large,           ///< more than 64 operands or indices
    stray_index,         ///< an index occurs once and is not kept
    ambiguous_scope,     ///< a term of a bracket lacks an index that is summed outside it
    undetermined_extent, ///< no operand gives an index its extent
    unequal_extents,     ///< static extents disagree
    complex_into_real    ///< a complex value for a real target
};

namespace detail {

/// Fails to compile. The compiler's note shows the index among the template arguments.
template <Mistake M, class TheIndex = void, class... Again>
constexpr bool reject(TypeList<TheIndex, Again...> /*index*/) {
    static_assert(M != Mistake::bare_integer,
                  "eintrain: a bare integer is not an index; write at(k) to fix a position");
    static_assert(M != Mistake::not_a_subscript,
                  "eintrain: a subscript must be an index, a product of indices, at(), range() or many()");
    static_assert(M != Mistake::open_multi_index,
                  "eintrain: the length of many(i) is open here; write many<N>(i)");
    static_assert(M != Mistake::wrong_index_count,
                  "eintrain: the number of indices differs from the tensor's order");
    static_assert(M != Mistake::missing_indices,
                  "eintrain: a tensor in a formula needs its indices: write A(i, j), "
                  "or eintrain::view(x)(i, j) for an xtensor");
    static_assert(M != Mistake::const_target, "eintrain: the target of an assignment is const");
    static_assert(M != Mistake::too_large, "eintrain: a formula can have at most 64 operands and 64 indices");
    static_assert(
        M != Mistake::stray_index,
        "eintrain: an index occurs once and is not kept; if that is no typo, write sum(index, ...)");
    static_assert(M != Mistake::ambiguous_scope,
                  "eintrain: an index that is summed outside a bracket is missing from one of the bracket's "
                  "terms; write sum(index, ...) to say where it is summed");
    static_assert(M != Mistake::undetermined_extent, "eintrain: nothing determines the extent of an index");
    static_assert(M != Mistake::unequal_extents, "eintrain: an index has unequal static extents");
    static_assert(
        M != Mistake::complex_into_real,
        "eintrain: a complex value cannot be assigned to a real target; take real(...) or abs(...)");
    return false;
}

} // namespace detail
} // namespace eintrain
