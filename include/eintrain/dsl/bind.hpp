// Stage 6, bind: the addresses, extents and strides of one call.
#pragma once

#include <eintrain/dsl/extents.hpp>

#include <array>
#include <cstdint>
#include <memory>

namespace eintrain {
class Pattern;
} // namespace eintrain

namespace eintrain::detail {

/// The positions of a mode that a subscript names. Step 0 fixes the mode.
struct Slice {
    Size begin;
    Size step;
    Size length;
};

inline constexpr std::size_t max_sparse_order = 12;

/// What `Call::data` points to for a sparse operand.
struct SparseOperand {
    const std::shared_ptr<const Pattern>* pattern; ///< null if it has no shape yet
    const void* values;
    Storage storage;
    const void* tensor;
    void (*replace)(const void* tensor, const std::shared_ptr<const Pattern>& pattern, const void* values);
    Slice slices[max_sparse_order];
    bool projects = false; ///< as a target, it drops what lies outside its pattern

    SparseOperand projected() const {
        SparseOperand other = *this;
        other.storage = Storage::blocks;
        other.projects = true;
        return other;
    }
};

/// An elementwise function, as the compiled half sees it: a loop over contiguous entries.
struct BoundFunction {
    const void* object;
    void (*apply)(const void* object, const void* in, void* out, Size count);
};

/// A formula with its operands. Nothing in it is typed, so all formulas share the code behind it.
struct Call {
    const Formula* formula;
    const IndexName* names;
    void* const* data; ///< by operand
    Layout* layouts;   ///< by mode
    Size* extents;     ///< by index
    const BoundFunction* functions;
};

/// What an expression's leaves hand over, in the order in which they were described.
template <Precision P, std::size_t Operands, std::size_t Modes, std::size_t Functions, std::size_t Indices,
          std::size_t Sparse>
struct Arguments { // NOLINT(*-member-init): filled by `collect`; zeroing would cost small calls their speed
    static constexpr Precision precision = P;

    void* data[Operands];
    RealType<P> numbers[Operands][2];
    union { // spares the default initialisers
        Layout layouts[Modes + 1];
    };
    BoundFunction functions[Functions + 1];
    std::array<SparseOperand, Sparse> sparse;
    Size extents[Indices + 1];
    int operand_count = 0;
    int mode_count = 0;
    int function_count = 0;
    int sparse_count = 0;

    Arguments() {} // NOLINT(*-member-init, *-use-equals-default)

    void add_operand(const void* address) { data[operand_count++] = const_cast<void*>(address); }
    void add_sparse(const SparseOperand& operand) { add_operand(&(sparse[sparse_count++] = operand)); }
    void add_mode(Size extent, Size stride) { layouts[mode_count++] = {extent, stride}; }
    void add_function(BoundFunction function) { functions[function_count++] = function; }
    void add_number(std::complex<double> value) {
        numbers[operand_count][0] = static_cast<RealType<P>>(value.real());
        numbers[operand_count][1] = static_cast<RealType<P>>(value.imag());
        add_operand(numbers[operand_count]);
    }
};

/// Fills `call.extents`, or throws an error that names the index, the operands and both extents.
void bind_extents(const Call& call);

/// The bytes that an operand reaches, from the lowest to one past the highest.
struct Reach {
    std::intptr_t begin;
    std::intptr_t end;

    /// One entry.
    [[gnu::always_inline]] static Reach at(const void* entry, ScalarKind scalar) {
        const auto start = reinterpret_cast<std::intptr_t>(entry);
        return {start, start + scalar.bytes()};
    }
    [[gnu::always_inline]] void extend(Size bytes) {
        begin += bytes < 0 ? bytes : 0;
        end += bytes < 0 ? 0 : bytes;
    }
    bool operator==(const Reach&) const = default;
    bool meets(Reach other) const { return begin < other.end && other.begin < end; }
};

[[gnu::always_inline]] inline Reach reach_of(const Node& operand, const void* data, const Layout* layouts) {
    Reach reach = Reach::at(data, operand.scalar);
#pragma GCC unroll 8
    for (int mode = operand.first_mode; mode < operand.end_mode; ++mode) {
        reach.extend((layouts[mode].extent - 1) * layouts[mode].stride * operand.scalar.bytes());
    }
    return reach;
}

/// Whether an operand may share an entry with the target.
bool overlaps_target(const Call& call);

/// Whether each operand that overlaps the target reads just the entry that is being written.
bool overlaps_only_in_place(const Call& call);

/// Lays out a new row-major target, after checking the plan and the target against the memory limit.
void lay_out_new_target(const Call& call);

/// Schedules the call, unless a recent one had the same shapes, and runs it.
void run(const Call& call);

} // namespace eintrain::detail
