// Reads dense.npz, which numpy wrote, and writes the same tensor back in two formats. See check.sh.
#include <eintrain/formats.hpp>

int main() {
    using namespace eintrain;
    const TensorTrain train = load_train("dense.npz");
    save_train(train, "again.npz");
    save_train(with_weights<SparseQc>(train, Weights::polynomial(train.dimensions(), 1)), "train.npz");
}
