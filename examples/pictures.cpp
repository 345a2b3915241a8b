// Draws the sparsity of each format, for docs/formats.md. Usage: pictures [FOLDER]
#include <eintrain/formats.hpp>

#include <filesystem>
#include <fstream>

int main(int count, char** arguments) {
    using namespace eintrain;
    const std::filesystem::path folder = count > 1 ? arguments[1] : ".";
    const auto draw = [&](const char* name, auto train) {
        train.move_centre(2);
        return static_cast<bool>(std::ofstream(folder / name) << sparsity_svg(train));
    };
    const BlockTrain cubic = homogeneous_train({.order = 5, .degree = 3, .max_group = 3});
    const Weights omega = Weights::polynomial(cubic.dimensions(), 1);
    const SparseTrain sparse = sparse_train({{{0, 0, 0, 0, 0}, 4},
                                             {{1, 0, 0, 0, 0}, 3},
                                             {{0, 2, 0, 0, 0}, 2},
                                             {{1, 1, 0, 0, 1}, 1},
                                             {{0, 0, 3, 0, 0}, 2},
                                             {{2, 0, 1, 1, 0}, 1},
                                             {{0, 1, 0, 2, 0}, 2},
                                             {{0, 0, 0, 0, 2}, 1},
                                             {{3, 0, 0, 1, 1}, 1}},
                                            omega);
    const bool drawn = draw("dense.svg", random_train(cubic.dimensions(), cubic.ranks(), 1)) &&
                       draw("block-sparse.svg", cubic) && draw("sparse-qc.svg", sparse) &&
                       draw("omega-orthogonal.svg", with_weights<OmegaOrthogonal>(sparse, omega));
    return drawn ? 0 : 1;
}
