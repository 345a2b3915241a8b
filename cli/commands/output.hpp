// All that the commands print.
#pragma once

#include <eintrain/dsl/tensor.hpp>

#include <chrono>
#include <filesystem>
#include <string>

namespace eintrain::cli {

/// Writes to standard output, and throws if that fails.
void write_output(std::string_view text);

/// CSV. A name stays text, even one that a spreadsheet would run as a formula; numbers get all their digits.
void write_header(const std::vector<std::string>& names);
void write_rows(const Tensor<double, 2>& rows);

/// Writes one line to standard error. Control characters, which a file may have brought, become blanks.
void write_note(std::string text);

/// Throws at once if a result could not be written there, or would overwrite what it is made from.
void check_destination(const std::filesystem::path& result, const std::filesystem::path& source);

/// One changing line on standard error, if that is a terminal, once the work has taken a second.
class ProgressLine {
public:
    ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void show(std::string_view text);

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point start_ = Clock::now();
    Clock::time_point due_;
    bool shown_ = false;
};

} // namespace eintrain::cli
