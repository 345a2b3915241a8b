// An assignment that is planned once and run many times.
#pragma once

#include <eintrain/dsl/indexed.hpp>

#include <memory>

namespace eintrain {
namespace detail {

/// A schedule with its temporaries. It is made again only if the shapes of a call differ.
class Prepared {
public:
    Prepared();
    Prepared(Prepared&& other) noexcept;
    Prepared& operator=(Prepared&& other) noexcept;
    ~Prepared();

    void prepare(const Call& call);
    void run(const Call& call);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace detail

/// Holds an assignment, its schedule and its temporaries.
template <Expression Target, Expression X>
class Plan {
public:
    Plan(Target target, X expression) : target_(std::move(target)), expression_(std::move(expression)) {
        if constexpr (detail::accept<detail::Assignment::assign, Target, X>()) {
            Binding binding(target_, expression_);
            if (binding.route() == detail::Route::kernels) {
                prepared_.prepare(binding.call());
            }
        }
    }

    /// Assigns with the operands' present entries. After the first run it neither plans nor allocates,
    /// as long as their shapes stay.
    void run() {
        Binding(target_, expression_).run([this](const detail::Call& call) { prepared_.run(call); });
    }

private:
    using Binding = detail::Binding<detail::Assignment::assign, Target, X>;

    Target target_;
    X expression_;
    detail::Prepared prepared_;
};

/// Plans `target = expression`, to be run later.
template <Expression Target, Expression X>
Plan<Target, X> plan(Target target, X expression) {
    return {std::move(target), std::move(expression)};
}

} // namespace eintrain
