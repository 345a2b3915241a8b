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

/// Fits the data with a seed, and returns its values at the points.
using Fitter = std::function<eintrain::Vector(const eintrain::Data&, const eintrain::Points&, std::uint64_t)>;

/// A fitter from a method that returns a result.
Fitter fitter(const auto& method) {
    return [method](const eintrain::Data& data, const eintrain::Points& points, std::uint64_t seed) {
        return evaluate(method(data, seed).train, data.dictionaries, points);
    };
}

struct Contender {
    std::string name;
    Fitter tuned;
    Fitter published; ///< may be empty
};

struct Study {
    std::string name; ///< of the plot's file
    std::string title;
    std::vector<eintrain::Dictionary> dictionaries;
    Pool training; ///< trials take different runs of its rows, as far as it reaches
    Table test;
    std::vector<std::size_t> sizes;
    std::vector<Contender> methods;
};

struct Effort {
    std::size_t trials;

    std::size_t max_samples;
};

/// Prints a Markdown table of the median errors, published beside tuned,, and writes the plot into a folder.
void run_study(const Study& study, const Effort& effort, const std::filesystem::path& folder);

/// Figures 1 to 3 of paper B, and Tables 6.1 to 6.4 and Appendix D of paper W.
std::vector<std::function<Study(const Effort&)>> block_sparse_studies();
std::vector<std::function<Study(const Effort&)>> weighted_sparsity_studies();
