// An operand with its subscripts: the leaf of an expression, and the target of an assignment.
#pragma once

#include <eintrain/dsl/assign.hpp>
#include <eintrain/dsl/error.hpp>
#include <eintrain/dsl/operators.hpp>

#include <boost/hana/at.hpp>

namespace eintrain::detail {

/// Throws unless `position` lies in a mode of that extent.
inline void check_position(std::size_t mode, Size position, Size extent) {
    if (position < 0 || position >= extent) {
        fail("at({}) is outside mode {}, which has extent {}", position, mode, extent);
    }
}

/// How many positions a range has. Throws unless they lie in a mode of that extent.
Size checked_length(std::size_t mode, Size begin, Size end, Size step, Size extent);

template <class T>
inline constexpr bool is_range = false;
template <class Tag>
inline constexpr bool is_range<Range<Tag>> = true;

template <class... Tags>
constexpr bool all_differ(TypeList<Tags...> /*tags*/) {
    const std::uint64_t ids[] = {0, name_of<Tags>.id...};
    bool differ = true;
    for (std::size_t k = 1; k < std::size(ids); ++k) {
        for (std::size_t before = 1; before < k; ++before) {
            differ = differ && ids[k] != ids[before];
        }
    }
    return differ;
}

template <class Held>
using ScalarOf = typename std::remove_cvref_t<Held>::value_type;

/// `Held` is a reference to a borrowed operand, or the operand itself. There is one subscript a mode.
template <class Held, class... Subscripts>
class Indexed : public NodeBase<Indexed<Held, Subscripts...>, kind_of<ScalarOf<Held>>,
                                std::min(std::remove_cvref_t<Held>::storage, Storage::points)> {
public:
    using Operand = std::remove_cvref_t<Held>;

    static constexpr bool writable =
        !std::is_const_v<std::remove_pointer_t<decltype(std::declval<const Held&>().data())>>;

    /// Only a whole tensor takes its shape from an assignment: no slice, and no diagonal.
    static constexpr bool resizable = Operand::resizable && (std::is_empty_v<Subscripts> && ...) &&
                                      all_differ((TypeList<>{} + ... + TagsOf<Subscripts>{}));

    Indexed(Held&& operand, Subscripts... subscripts) // NOLINT(*-rvalue-reference-param-not-moved)
        : operand_(std::forward<Held>(operand)), subscripts_(subscripts...) {}
    Indexed(const Indexed&) = default;
    Indexed(Indexed&&) noexcept = default;
    ~Indexed() = default;

    // These write the tensor's entries, even if both sides have one type.
    // NOLINTBEGIN(misc-unconventional-assign-operator, *-unhandled-self-assignment)
    void operator=(const Indexed& other) const { assign<Assignment::assign>(*this, other); }
    template <Term X>
    void operator=(const X& value) const {
        assign<Assignment::assign>(*this, node_of(value));
    }
    // NOLINTEND(misc-unconventional-assign-operator, *-unhandled-self-assignment)
    template <Term X>
    void operator+=(const X& value) const {
        assign<Assignment::add>(*this, node_of(value));
    }
    template <Term X>
    void operator-=(const X& value) const {
        assign<Assignment::subtract>(*this, node_of(value));
    }

    const Held& operand() const { return operand_; }

    static constexpr void describe(Draft& draft, [[maybe_unused]] bool resizing = false) {
        const int node = draft.open(NodeKind::tensor, Indexed::scalar);
        draft.nodes[node].sparse = Indexed::storage != Storage::dense;
        draft.summary.sparse_operands += int{draft.nodes[node].sparse};
        [[maybe_unused]] std::size_t mode = 0;
        (describe_mode<Subscripts>(draft, Operand::static_layout(mode++), resizing, TagsOf<Subscripts>{}),
         ...);
        draft.close(node);
    }

    [[gnu::always_inline]] void collect(auto& arguments) const {
        if constexpr (Operand::static_order == dynamic) {
            if (operand_.order() != sizeof...(Subscripts)) {
                fail("an operand of order {} has {} indices", operand_.order(), sizeof...(Subscripts));
            }
        }
        collect_modes(arguments, std::index_sequence_for<Subscripts...>{});
    }

    static auto parts() { return TagParts<decltype((TypeList<>{} + ... + TagsOf<Subscripts>{}))>{}; }

private:
    template <class X>
    static decltype(auto) node_of(const X& value) {
        if constexpr (Expression<X>) {
            return value;
        } else {
            return as_node(value);
        }
    }

    template <class Subscript, class... Tags>
    static constexpr void describe_mode(Draft& draft, Layout fixed, bool resizing,
                                        TypeList<Tags...> /*tags*/) {
        if constexpr (!std::is_same_v<Subscript, At>) {
            draft.add_mode(is_range<Subscript> ? Layout{} : fixed, !resizing || fixed.extent != dynamic);
            (draft.add_index(name_of<Tags>), ...);
        }
    }

    template <std::size_t... Modes>
    [[gnu::always_inline]] void collect_modes(auto& arguments,
                                              std::index_sequence<Modes...> /*modes*/) const {
        if constexpr (Indexed::storage == Storage::dense) {
            Size offset = 0;
            ((offset += collect_mode(arguments, slice_of(Modes, hana::at_c<Modes>(subscripts_)),
                                     operand_.stride(Modes))),
             ...);
            // An empty tensor may have no storage to point into.
            arguments.add_operand(offset == 0 || operand_.data() == nullptr ? operand_.data()
                                                                            : operand_.data() + offset);
        } else {
            SparseOperand sparse = operand_.as_operand();
            ((sparse.slices[Modes] = slice_of(Modes, hana::at_c<Modes>(subscripts_))), ...);
            const bool open =
                arguments.operand_count == 0 && sparse.pattern == nullptr; // a target without a shape
            (collect_mode(arguments, open ? Slice{0, 1, dynamic} : sparse.slices[Modes], 0), ...);
            arguments.add_sparse(sparse);
        }
    }

    /// Returns how far the slice moves the operand's first entry.
    [[gnu::always_inline]] static Size collect_mode(auto& arguments, Slice slice, Size stride) {
        if (slice.step != 0) {
            arguments.add_mode(slice.length, stride * slice.step);
        }
        return slice.begin * stride;
    }

    template <class Subscript>
    [[gnu::always_inline]] Slice slice_of(std::size_t mode, Subscript subscript) const {
        const auto extent = static_cast<Size>(operand_.extent(mode));
        if constexpr (std::is_same_v<Subscript, At>) {
            check_position(mode, subscript.position, extent);
            return {subscript.position, 0, 1};
        } else if constexpr (is_range<Subscript>) {
            const Size length = checked_length(mode, subscript.begin, subscript.end, subscript.step, extent);
            return {length > 0 ? subscript.begin : 0, length > 1 && subscript.step != 0 ? subscript.step : 1,
                    length};
        } else {
            return {0, 1, extent};
        }
    }

    Held operand_;
    hana::basic_tuple<Subscripts...> subscripts_;
};

} // namespace eintrain::detail
