// A gauge puts a window's new tensor into the train, and moves the centre one site on.
#pragma once

#include <eintrain/dsl/functions.hpp>
#include <eintrain/formats/weighted.hpp>
#include <eintrain/solvers/sweep/schedules.hpp>

#include <random>

namespace eintrain {

/// A tensor in the storage of a format's cores.
template <class F, class X>
typename F::Core as_core(X tensor) {
    using namespace indices;
    if constexpr (std::is_same_v<X, typename F::Core>) {
        return tensor;
    } else {
        typename F::Core core;
        core(l, e, r) = tensor(l, e, r);
        return core;
    }
}

/// The format's own decomposition: QR, block QR, sparse QC or ω-orthogonal QC. For one site.
struct Canonical {
    template <class F>
    void operator()(Train<F>& train, Window window, typename F::Unknowns tensor,
                    const auto& /*problem*/) const {
        if (window.count != 1) {
            detail::fail(
                "the gauge Canonical cannot split two sites; use Truncate with the schedule TwoSite");
        }
        train.set_centre(as_core<F>(std::move(tensor)));
        if (train.order() > 1) {
            train.advance(window.direction);
        }
    }
};

/// A truncated SVD, of one site or of two.
struct Truncate {
    Truncation truncation;

    template <class F>
        requires F::can_round
    void operator()(Train<F>& train, Window window, typename F::Unknowns tensor,
                    const auto& /*problem*/) const {
        using namespace indices;
        if (window.count == 1) {
            train.set_centre(as_core<F>(std::move(tensor)));
            return train.order() > 1 ? train.advance(window.direction, truncation) : void();
        }
        // The ones tell the two sites' modes apart.
        const Tensor<double, 1> ones({train.dimension(window.first)}, 1.0);
        const auto pair = tensor(l, e * f, r) * ones(e);
        const auto [basis, values, rest] = window.direction == Direction::right
                                               ? svd(pair, (l * e) | (f * r), truncation)
                                               : svd(pair, (r * f) | (e * l), truncation);
        typename F::Core next;
        next(k, f, r) = values(k) * rest(k, f, r);
        train.advance(window.direction, as_core<F>(basis), next);
    }
};

/// Rank adaptation for one-site updates (SALSA, and paper W §5.2). Each bond keeps `spare` singular values
/// beyond those that the tolerance needs, and so grows when one of them becomes needed. Noise below the
/// tolerance supplies new directions.
struct Adapt {
    struct Defaults : ExactTruncation {
        static constexpr double tolerance = 1e-2;
        static constexpr std::size_t spare = 2;
    };
    TruncationWith<Defaults> truncation;
    std::mt19937_64 engine{0}; // NOLINT(cert-msc*): fits are reproducible
    double noise_share = 1e-3; ///< of the tolerance

    template <class F>
        requires F::can_round
    void operator()(Train<F>& train, Window window, typename F::Unknowns tensor, const auto& problem) {
        using namespace indices;
        train.set_centre(as_core<F>(std::move(tensor)));
        if (train.order() == 1) {
            return;
        }
        const Window pair = pair_ahead(train, window.direction);
        auto merged = train.contents(pair);
        auto noise = merged;
        std::ranges::generate(noise.values(),
                              [this] { return std::uniform_real_distribution(-1.0, 1.0)(engine); });
        if constexpr (std::derived_from<F, WeightedFormat>) {
            // Directions of small weight are the ones that a sparse update can afford.
            const Tensor<double, 3> beta = local_weights(train, pair);
            noise(l, e, r) = noise(l, e, r) * pow(std::ranges::min(beta.values()) / beta(l, e, r), 6);
        }
        const double size = norm(merged) > 0 ? noise_share * truncation.tolerance * norm(merged) : 1e-150;
        flat(merged)(s) += size / norm(noise) * flat(noise)(s);
        Truncate{truncation}(train, pair, std::move(merged), problem);
    }
};

} // namespace eintrain
