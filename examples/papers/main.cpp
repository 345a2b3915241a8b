// Runs the papers' experiments. Usage: papers [FOLDER [all|B|W|quick]]
#include "study.hpp"

int main(int count, char** arguments) try {
    const std::filesystem::path folder = count > 1 ? arguments[1] : ".";
    const std::string_view which = count > 2 ? arguments[2] : "all";
    if (which != "all" && which != "B" && which != "W" && which != "quick") {
        throw std::runtime_error("usage: papers [FOLDER [all|B|W|quick]]");
    }
    const Effort effort = which == "quick" ? Effort{1, 0.05, 10} : Effort{5, 3, 10000};
    for (const auto& studies :
         {which == "W" ? decltype(block_sparse_studies()){} : block_sparse_studies(),
          which == "B" ? decltype(block_sparse_studies()){} : weighted_sparsity_studies()}) {
        for (const auto& make : studies) {
            run_study(make(effort), effort, folder);
        }
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
