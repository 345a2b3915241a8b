// Errors of several methods against the number of samples, as a table and as a plot.
#pragma once

#include "../sampling.hpp"

#include <eintrain/solvers.hpp>

#include <filesystem>

/// Samples with their least-squares weights, which may be empty.
struct Pool {
    Table table;
    eintrain::Tensor<double, 1> weights;
};

/// Fits the data, and returns its values at the points.
using Fitter = std::function<eintrain::Vector(const eintrain::Data&, const eintrain::Points&,
                                              const eintrain::FitOptions&)>;

struct Study {
    std::string name; ///< of the plot's file
    std::string title;
    std::vector<eintrain::Dictionary> dictionaries;
    Pool training; ///< trials take different runs of its rows, as far as it reaches
    Table test;
    std::vector<std::size_t> sizes;
    std::vector<std::pair<std::string, Fitter>> methods;
};

struct Effort {
    std::size_t trials;
    double seconds; ///< for one fit
    std::size_t max_samples;
};

/// Prints a Markdown table of the least, median and largest error, and writes the plot into a folder.
void run_study(const Study& study, const Effort& effort, const std::filesystem::path& folder);

/// Figures 1 to 3 of paper B, and Tables 6.1 to 6.4 and Appendix D of paper W.
std::vector<std::function<Study(const Effort&)>> block_sparse_studies();
std::vector<std::function<Study(const Effort&)>> weighted_sparsity_studies();
