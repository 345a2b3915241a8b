// Runs the papers' experiments. Usage: papers [FOLDER [all|quick|B|W|B1|…|W5]]
#include "study.hpp"

int main(int count, char** arguments) try {
    const std::filesystem::path folder = count > 1 ? arguments[1] : ".";
    const std::string_view which = count > 2 ? arguments[2] : "all";
    const Effort effort = which == "quick" ? Effort{1, 10} : Effort{3, 10000};
    bool any = false;
    for (const auto& [paper, studies] :
         {std::pair{'B', block_sparse_studies()}, {'W', weighted_sparsity_studies()}}) {
        for (std::size_t number = 0; number < studies.size(); ++number) {
            if (which == "all" || which == "quick" ||
                fmt::format("{}{}", paper, number + 1).starts_with(which)) {
                run_study(studies[number](effort), effort, folder);
                any = true;
            }
        }
    }
    if (!any) {
        throw std::runtime_error("usage: papers [FOLDER [all|quick|B|W|B1|…|W5]]");
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
