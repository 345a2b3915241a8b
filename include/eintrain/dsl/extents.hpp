// Finds each index's extent. The check runs it on what types say, and binding on the real shapes.
#pragma once

#include <eintrain/dsl/formula.hpp>

namespace eintrain::detail {

/// Gives each index the extent of a mode where it stands alone. Returns a mode that disagrees, or -1.
[[gnu::always_inline]] constexpr int read_extents(const Formula& formula, const Layout* layouts,
                                                  Size* extents) {
    const int modes = static_cast<int>(formula.modes.size());
#pragma GCC unroll 16
    for (int mode = 0; mode < modes; ++mode) {
        const Mode& described = formula.modes[mode];
        if (described.sized && described.end_slot == described.first_slot + 1) {
            Size& extent = extents[formula.slots[described.first_slot]];
            if (extent == dynamic) {
                extent = layouts[mode].extent;
            } else if (extent != layouts[mode].extent && layouts[mode].extent != dynamic) {
                return mode;
            }
        }
    }
    return -1;
}

enum class Inference : unsigned char { nothing_new, found, conflict };

/// A product of indices determines one unknown factor. Beside an empty factor any extent fits, and with
/// `guess` it is taken as 0.
constexpr Inference infer_factor(const Formula& formula, const Mode& mode, Size total, Size* extents,
                                 bool guess) {
    Size known = 1;
    int unknowns = 0;
    int unknown = 0;
    for (int slot = mode.first_slot; slot < mode.end_slot; ++slot) {
        const int index = formula.slots[slot];
        if (extents[index] == dynamic) {
            ++unknowns;
            unknown = index;
        } else if (__builtin_mul_overflow(known, extents[index], &known)) {
            return Inference::conflict;
        }
    }
    if (unknowns != 1) {
        return unknowns == 0 && known != total ? Inference::conflict : Inference::nothing_new;
    }
    if (known == 0 ? total != 0 : total % known != 0) {
        return Inference::conflict;
    }
    if (known == 0 && !guess) {
        return Inference::nothing_new;
    }
    extents[unknown] = known == 0 ? 0 : total / known;
    return Inference::found;
}

/// A Kronecker delta passes an extent from one of its indices to the other.
constexpr Inference infer_equal(Size& first, Size& second) {
    if (first == second) {
        return Inference::nothing_new;
    }
    if (first != dynamic && second != dynamic) {
        return Inference::conflict;
    }
    first = second = first == dynamic ? second : first;
    return Inference::found;
}

/// Finds the extents that follow from the known ones. Returns a mode that disagrees, or -1.
constexpr int infer_extents(const Formula& formula, const Layout* layouts, Size* extents) {
    for (bool progress = true, guess = false; progress || !guess;) {
        guess = !progress;
        progress = false;
        for (const Node& node : formula.nodes) {
            for (int mode = node.first_mode; node.is_leaf() && mode < node.end_mode; ++mode) {
                const Mode& described = formula.modes[mode];
                const int slot = described.first_slot;
                Inference step = Inference::nothing_new;
                if (node.kind == NodeKind::delta && mode > node.first_mode) {
                    step = infer_equal(extents[formula.slots[slot - 1]], extents[formula.slots[slot]]);
                } else if (described.sized && described.end_slot != slot + 1 &&
                           layouts[mode].extent != dynamic) {
                    step =
                        infer_factor(formula, described, layouts[mode].extent, extents, guess && !progress);
                }
                if (step == Inference::conflict) {
                    return mode;
                }
                progress = progress || step == Inference::found;
            }
        }
    }
    return -1;
}

/// Whether `infer_extents` has anything to find or to check.
constexpr bool needs_inference(const Formula& formula) {
    bool needed = false;
    for (const Mode& mode : formula.modes) {
        needed = needed || (mode.sized && mode.end_slot != mode.first_slot + 1);
    }
    for (const Node& node : formula.nodes) {
        needed = needed || node.kind == NodeKind::delta;
    }
    return needed;
}

/// The layouts as far as the types fix them.
constexpr void fixed_layouts(const Formula& formula, Layout* layouts) {
    for (const Mode& mode : formula.modes) {
        *layouts++ = mode.fixed;
    }
}

/// Fills `extents`, with `dynamic` where nothing determines one. Returns a mode that disagrees, or -1.
constexpr int find_extents(const Formula& formula, const Layout* layouts, Size* extents) {
    for (int index = 0; index < formula.summary.indices; ++index) {
        extents[index] = dynamic;
    }
    const int conflict = read_extents(formula, layouts, extents);
    return conflict >= 0 ? conflict : infer_extents(formula, layouts, extents);
}

/// How far an operand's address moves when `index` grows by one.
[[gnu::always_inline]] constexpr Size stride_along(const Formula& formula, const Node& operand, int index,
                                                   const Layout* layouts, const Size* extents) {
    Size total = 0;
#pragma GCC unroll 16
    for (int mode = operand.first_mode; mode < operand.end_mode; ++mode) {
        Size stride = layouts[mode].stride;
#pragma GCC unroll 4
        for (int slot = formula.modes[mode].end_slot - 1; slot >= formula.modes[mode].first_slot; --slot) {
            total += formula.slots[slot] == index ? stride : 0;
            stride *= slot > formula.modes[mode].first_slot ? extents[formula.slots[slot]] : 1;
        }
    }
    return total;
}

} // namespace eintrain::detail
