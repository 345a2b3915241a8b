// The problem of fitting a train to samples (paper B §2.6).
#pragma once

#include <eintrain/solvers/sweep/problems/local_regression.hpp>
#include <eintrain/solvers/sweep/problems/samples.hpp>
#include <eintrain/solvers/sweep/stopping.hpp>

namespace eintrain {

/// It keeps one stack for each bond: the product of the cores on its canonical side, at each sample.
class Regression {
public:
    /// The samples after the first `training` ones are held out, and only scored.
    explicit Regression(Samples samples, std::size_t training = unlimited);

    /// All the samples, and how many of the first ones are trained on.
    const Samples& samples() const& { return samples_; }
    Samples samples() const&& { return samples_; }
    std::size_t training() const { return training_; }

    /// Other values at the same points. The stacks stay.
    void set_values(Vector values) { samples_ = samples_.with_values(std::move(values)); }

    /// Updates the stack ahead of a site whose core has become canonical.
    template <class F>
    void refresh(const Train<F>& train, std::size_t site, Direction direction) {
        const bool right = direction == Direction::right;
        extend_stack(stacks_.at(right ? site + 1 : site), stacks_.at(right ? site : site + 1),
                     samples_.features(site), train.core(site), direction);
    }

    /// The problem of a window, on the training samples.
    template <class F>
    LocalRegression<typename F::Unknowns> local(const Train<F>& train, Window window) const {
        return {{window, train.contents(window)}, window_samples(window).slice(0, training_)};
    }

    /// The train's value at each sample, held-out ones too.
    template <class F>
    Vector predictions(const Train<F>& train) const {
        const Window centre{train.centre().value()};
        const LocalRegression<typename F::Unknowns> all({centre, train.contents(centre)},
                                                        window_samples(centre));
        return all.apply(all.start());
    }

    /// The loss on the training and on the held-out samples.
    template <class F>
    Score score(const Train<F>& train, const Loss& loss = relative_error) const {
        return score(predictions(train), loss);
    }

    /// The same for these predictions.
    Score score(const Vector& predictions, const Loss& loss = relative_error) const;

    /// Throws unless the train fits the samples.
    void check(const std::vector<std::size_t>& dimensions) const;

private:
    WindowSamples window_samples(Window window) const;

    Samples samples_;
    std::size_t training_;
    std::vector<Tensor<double, 2>> stacks_;
};

} // namespace eintrain
