// The programs of recent calls, so that a loop plans once.
#pragma once

#include "../program.hpp"

namespace eintrain::detail {

/// The programs of one formula on one set of extents and strides. They differ in which operands share memory.
class Schedules {
public:
    Schedules() = default;
    explicit Schedules(const Call& call);

    bool fits(const Call& call) const;

    /// Shared, since a user's function may run other formulas while this one is running.
    const std::shared_ptr<const Program>& program_for(const Call& call);

private:
    /// A tensor, with the bytes that it reaches from its address.
    struct Span {
        int operand;
        Reach reach;
    };

    /// Whether the target overlaps an operand, and then for each operand the first one at its address.
    using Sharing = std::array<unsigned char, max_operands + 1>;

    struct Variant {
        Sharing sharing;
        std::shared_ptr<const Program> program;
    };

    std::uint64_t key_ = 0;
    std::vector<Layout> layouts_;
    std::vector<Span> spans_; ///< the target first
    std::vector<Variant> variants_;
};

/// This thread's schedules for the call's shapes. The next call may replace them.
Schedules& recent_schedules(const Call& call);

} // namespace eintrain::detail
