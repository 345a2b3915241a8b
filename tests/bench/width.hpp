// Times an operation on a tiny, a usual and a ten times larger input, beside the machine's limit.
#pragma once

#include "blas.hpp"

#include <cstring>

namespace bench {

/// What an operation cannot do without: double-precision flops, and bytes read and written.
struct Need {
    double flops = 0;
    double bytes = 0;
};

/// An operation on one input.
struct Work {
    std::function<void()> run;
    Need need;
};

class Width {
public:
    /// Only operations whose names contain `filter` are timed.
    Width(std::string_view title, std::string_view filter) : report_(title), filter_(filter) {
        fmt::print("{:36} {:>9} {:>9} {:>9} {:>6} {:>9} {:>9}\n", "µs", "tiny", "usual", "10×", "growth",
                   "of limit", "2 threads");
    }

    /// `prepare(size)` gives the work for an input of that size.
    void time(const std::string& name, std::size_t tiny, std::size_t usual,
              const std::function<Work(std::size_t)>& prepare) {
        if (name.find(filter_) == std::string::npos) {
            return;
        }
        const double least = seconds(prepare(tiny).run, 0.005);
        const double middle = seconds(prepare(usual).run);
        const Work large = prepare(10 * usual);
        const double most = seconds(large.run);
        eintrain::set_threads(2);
        const double shared = seconds(large.run);
        eintrain::set_threads(1);
        const double limit = std::max(large.need.flops / peak_, copy_seconds(large.need.bytes));
        fmt::print("{:36} {:9.2f} {:9.1f} {:9.0f} {:6.1f} {:>9} {:9.2f}\n", name, 1e6 * least, 1e6 * middle,
                   1e6 * most, report_.add("growth at 10× the input", most / middle),
                   limit > 0 ? fmt::format("{:.0f}%", 100 * report_.add("share of the limit", limit / most))
                             : "",
                   most / shared);
        std::fflush(stdout);
    }

    void print() const { report_.print(); }

private:
    static double copy_seconds(double bytes) {
        const std::vector<char> from(static_cast<std::size_t>(bytes / 2), 1);
        std::vector<char> to(from.size());
        return from.empty() ? 0 : seconds([&] {
            std::memcpy(to.data(), from.data(), from.size());
            touch(to.data());
        });
    }

    Report report_;
    std::string filter_;
    double peak_ = measure_peak();
};

} // namespace bench
