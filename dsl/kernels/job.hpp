// What a kernel is told. It accumulates into one strided box, and neither allocates, checks nor plans.
#pragma once

#include <eintrain/dsl/elementary.hpp>

#include <complex>
#include <cstddef>

namespace eintrain::detail {

/// A loop, with the strides of the result and of the three inputs along it.
struct Axis {
    Size extent = 1;
    Size out = 0;
    Size a = 0;
    Size b = 0;
    Size y = 0;
};

/// Loops that together count one side of a matrix, the fastest first.
struct Axes {
    const Axis* axes = nullptr;
    int count = 0;
};

/// `out = alpha * …` or `out += alpha * …`, at each position of `batch`:
///
///     loops   sum over inner of a * b; all kept axes are in `batch`
///     tiles   out(rows, columns) = sum of y(outer, columns) a(rows, outer, inner) b(inner, columns)
///     dots    out(outer, rows, columns) = sum of y(outer, inner) a(rows, inner) b(columns, inner)
///
/// `y` may be null. `dots` takes one inner axis. Only `loops` and BLAS take complex entries.
template <class T>
struct Job {
    T* out;
    const T* a;
    const T* b;
    const T* y;
    decltype(std::real(T{})) alpha;
    bool accumulate;
    Axes batch;
    Axes rows;
    Axes columns;
    Axes inner;
    Axes outer;
    void* scratch; ///< `scratch_bytes`, aligned to a cache line
    bool conjugates_a = false;
    bool conjugates_b = false;
    bool lower_only = false; ///< lets `dots` leave out entries whose column is past their row
};

inline constexpr Size scratch_bytes = Size{4} << 20U;

/// The longest `outer` side that `tiles` takes.
inline constexpr Size max_outer = 128;

/// The shortest row that `loops` takes in vectors of so many lanes.
constexpr Size shortest_row(Size lanes, bool has_masks) {
    return has_masks ? 2 : (lanes + 1) / 2;
}

/// A row of a tensor, and where its list begins on the next level. A last link ends the list before it.
struct GatherLink {
    Size offset;
    Size first;
};

/// out(row, n) = alpha * sum over the row's groups of y(group, n) * sum over the group's entries of
/// values[entry.first] * x(entry, n), for n from `begin` to `end`. Without y, a row has at most one group.
template <class T>
struct GatherJob {
    T* out;
    const T* x;
    const T* y;
    const T* values;
    T alpha;
    bool accumulate;
    const GatherLink* rows;
    Size row_count;
    const GatherLink* groups;
    const GatherLink* entries;
    Size begin;
    Size end;
    Size lines; ///< how many rows x and y have
};

inline constexpr int max_point_factors = 3;
inline constexpr std::size_t max_point_order = 12;

/// For each point and each lane, the first tensor gains alpha times the product of the others.
template <class T>
struct PointJob {
    struct Tensor {
        T* data;
        Size by_point; ///< the strides along the list of points, the lanes, and each mode of a point's
                       ///< position
        Size by_lane;
        Size by_mode[max_point_order];
    };

    const std::size_t* positions; ///< `order` numbers a point
    Size count;
    Size order;
    Size lanes;
    int factors;
    T alpha;
    Tensor tensors[max_point_factors + 1];
};

template <class T>
struct KernelSet {
    void (*loops)(const Job<T>&);
    void (*complex_loops)(const Job<std::complex<T>>&);
    void (*tiles)(const Job<T>&);
    void (*dots)(const Job<T>&);
    void (*pair_products)(const Job<T>&);
    void (*gather)(const GatherJob<T>&);
    void (*points)(const PointJob<T>&);
    void (*function)(Elementary, const T* in, T* out, Size count);
};

/// The kernels of one instruction set.
struct Kernels {
    KernelSet<float> single;
    KernelSet<double> full;
    Size vector_bytes;
    Size dot_block_bytes; ///< of each line; a multiple of six vectors
    bool has_masks;       ///< whether `loops` takes a row of any length in vectors
};

extern const Kernels baseline_kernels;
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;

/// Those of the instruction set in use.
const Kernels& kernels();

} // namespace eintrain::detail
