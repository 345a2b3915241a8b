// The commands, after their arguments have been parsed.
#pragma once

#include <eintrain/solvers/fit.hpp>

namespace eintrain::cli {

struct FitCommand {
    std::string table;
    std::string model;
    std::vector<std::string> targets;
    std::optional<std::string> weight;
    std::vector<std::string> ignored;
    std::vector<std::string> laws;
    ModelOptions options;

    void run() const;
};

struct PredictCommand {
    std::string model;
    std::string table;

    void run() const;
};

struct StatsCommand {
    std::string model;
    bool json = false;

    void run() const;
};

/// Writes to standard output, and throws if that fails.
void write_output(std::string_view text);

/// Writes one line to standard error. Control characters, which a file may have brought, become blanks.
void write_note(std::string text);

/// An output's name, or "y1", "y2", … if it has none.
std::string output_name(const Model& model, std::size_t position);

} // namespace eintrain::cli
