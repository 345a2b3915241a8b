#include "npz.hpp"

#include <eintrain/formats/file.hpp>

#include <fstream>
#include <sstream>

namespace eintrain {
namespace {

using namespace indices;
using detail::Npz;

std::string numbered(std::string_view name, std::size_t site) {
    return fmt::format("{}_{}", name, site);
}

void add_integers(Npz& file, const std::string& name, const auto& numbers,
                  const std::vector<std::size_t>& shape) {
    file.add<std::int64_t>(name, std::vector<std::int64_t>(numbers.begin(), numbers.end()), shape);
}

template <std::integral T>
std::vector<T> integers_in(const Npz& file, const std::string& name, std::size_t order) {
    constexpr double largest = std::numeric_limits<int>::max();
    const FullTensor numbers = file.array(name, order);
    if (!std::ranges::all_of(numbers.storage(), [](double x) {
            return x == std::round(x) && x <= largest && x >= (std::is_signed_v<T> ? -largest : 0);
        })) {
        detail::fail("{} must hold whole numbers within range", name);
    }
    return {numbers.storage().begin(), numbers.storage().end()};
}

template <class Core>
void add_core(Npz& file, std::size_t site, const Core& core) {
    if constexpr (Core::storage == Storage::dense) {
        file.add(numbered("core", site), core.values(), {core.extent(0), core.extent(1), core.extent(2)});
    } else {
        add_integers(file, numbered("shape", site), core.shape(), {3});
        add_integers(file, numbered("positions", site), core.pattern().positions(), {core.size(), 3});
        file.add(numbered("values", site), core.values(), {core.size()});
    }
}

template <class Core>
Core read_core(const Npz& file, std::size_t site) {
    Core core;
    if (file.contains(numbered("core", site))) {
        core(l, e, r) = Tensor<double, 3>(file.array(numbered("core", site), 3))(l, e, r);
        return core;
    }
    const auto shape = integers_in<std::size_t>(file, numbered("shape", site), 1);
    const auto positions = integers_in<std::size_t>(file, numbered("positions", site), 2);
    const FullTensor values = file.array(numbered("values", site), 1);
    if (shape.size() != 3 || positions.size() != 3 * values.size()) {
        detail::fail("core {} needs three extents, and three positions for each value", site);
    }
    std::vector<Entry<double, 3>> entries(values.size());
    for (std::size_t place = 0; place < entries.size(); ++place) {
        entries[place] = {{positions[3 * place], positions[3 * place + 1], positions[3 * place + 2]},
                          values(place)};
    }
    core(l, e, r) = CooTensor<double, 3>({shape[0], shape[1], shape[2]}, entries)(l, e, r);
    return core;
}

template <class Core>
std::vector<Core> read_cores(const Npz& file) {
    std::vector<Core> cores;
    while (file.contains(numbered("core", cores.size())) || file.contains(numbered("shape", cores.size()))) {
        cores.push_back(read_core<Core>(file, cores.size()));
    }
    if (cores.empty()) {
        detail::fail("it has no array core_0");
    }
    return cores;
}

BlockTrain read_block_train(const Npz& file) {
    const auto entries = read_cores<CooTensor<double, 3>>(file);
    BlockSparse format{.total = integers_in<int>(file, "total", 0).at(0)};
    std::vector<Charges> bonds{integers_in<int>(file, "bond_0", 1)};
    std::vector<BlockSparse::Core> cores;
    for (std::size_t site = 0; site < entries.size(); ++site) {
        const Charges& mode = format.modes.emplace_back(integers_in<int>(file, numbered("charges", site), 1));
        bonds.push_back(integers_in<int>(file, numbered("bond", site + 1), 1));
        const auto fits = [&](const Entry<double, 3>& entry) {
            return std::int64_t{bonds[site][entry.position[0]]} + mode[entry.position[1]] ==
                   bonds[site + 1][entry.position[2]];
        };
        const std::array shape{bonds[site].size(), mode.size(), bonds[site + 1].size()};
        if (shape != entries[site].shape() || !std::ranges::all_of(entries[site].entries(), fits)) {
            detail::fail("core {} contradicts the charges", site);
        }
        cores.emplace_back(format.blank({site}, shape, bonds[site], bonds[site + 1]))(l, e, r) +=
            entries[site](l, e, r);
    }
    return BlockTrain(std::move(cores), std::move(format), std::move(bonds));
}

template <class T>
T read_train(const Npz& file) {
    if constexpr (std::is_same_v<T, TensorTrain>) {
        return T(read_cores<Dense::Core>(file));
    } else if constexpr (std::is_same_v<T, BlockTrain>) {
        return read_block_train(file);
    } else {
        auto cores = read_cores<WeightedFormat::Core>(file);
        std::vector<Vector> omega;
        for (std::size_t site = 0; site < cores.size(); ++site) {
            omega.emplace_back(file.array(numbered("omega", site), 1));
        }
        return T(std::move(cores), {{Weights(std::move(omega))}});
    }
}

} // namespace

template <StorableTrain T>
void save_train(const T& train, const std::filesystem::path& path) {
    Npz file;
    for (std::size_t site = 0; site < train.order(); ++site) {
        add_core(file, site, train.core(site));
        if constexpr (std::is_same_v<T, BlockTrain>) {
            add_integers(file, numbered("charges", site), train.format().modes[site],
                         {train.dimension(site)});
        } else if constexpr (!std::is_same_v<T, TensorTrain>) {
            file.add(numbered("omega", site), train.format().omega[site].values(), {train.dimension(site)});
        }
    }
    if constexpr (std::is_same_v<T, BlockTrain>) {
        add_integers(file, "total", std::array{train.format().total}, {});
        for (std::size_t bond = 0; bond <= train.order(); ++bond) {
            add_integers(file, numbered("bond", bond), train.bond(bond), {train.rank(bond)});
        }
    }
    detail::replace_file(path, file.bytes());
}

template <StorableTrain T>
T load_train(const std::filesystem::path& path) {
    const std::ifstream stream(path, std::ios::binary);
    if (!stream) {
        detail::fail("cannot open {}: {}", path.string(), std::generic_category().message(errno));
    }
    try {
        return read_train<T>(Npz((std::ostringstream() << stream.rdbuf()).view()));
    } catch (const std::exception& error) {
        detail::fail("cannot read the train {}: {}", path.string(), error.what());
    }
}

template void save_train(const TensorTrain&, const std::filesystem::path&);
template void save_train(const BlockTrain&, const std::filesystem::path&);
template void save_train(const SparseTrain&, const std::filesystem::path&);
template void save_train(const OmegaTrain&, const std::filesystem::path&);
template TensorTrain load_train(const std::filesystem::path&);
template BlockTrain load_train(const std::filesystem::path&);
template SparseTrain load_train(const std::filesystem::path&);
template OmegaTrain load_train(const std::filesystem::path&);

} // namespace eintrain
