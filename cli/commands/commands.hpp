// The commands, after their arguments have been parsed.
#pragma once

#include <eintrain/solvers/surrogate/analysis/analysis.hpp>
#include <eintrain/solvers/surrogate/fit/fit.hpp>

namespace eintrain::cli {

using Words = std::vector<std::string>;

struct FitCommand {
    std::string table;
    std::string model;
    Words targets;
    Words inputs;
    Words ignored;
    std::optional<std::string> weight;
    Words laws;
    std::optional<std::string> start;
    std::size_t threads = 1;
    ModelOptions options;

    void run() const;
};

struct PredictCommand {
    std::string model;
    std::string table;
    bool interval = false;
    bool gradient = false;

    void run() const;
};

struct StatsCommand {
    std::string model;
    bool json = false;
    bool pairs = false;
    std::vector<double> quantiles;
    std::vector<double> levels;
    Draws draws;

    void run() const;
};

struct ReduceCommand {
    std::string model;
    std::string result;
    Words fixed;
    Words kept;

    void run() const;
};

struct SampleCommand {
    std::optional<std::string> model;
    std::optional<std::size_t> degree;
    std::optional<std::size_t> inputs;
    Words laws;
    Draws draws{.count = 100};

    void run() const;
};

struct ExportCommand {
    std::string model;
    std::optional<std::string> file;
    std::string function = "eintrain_model";

    void run() const;
};

struct ReportCommand {
    std::string model;
    std::string page;

    void run() const;
};

} // namespace eintrain::cli
