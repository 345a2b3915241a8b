#include <eintrain/formats/direct_sum.hpp>

namespace eintrain {

using namespace indices;

TensorTrain without_shadow(const BlockTrain& augmented) {
    std::vector<Dense::Core> cores;
    for (const BlockSparse::Core& core : detail::cores_without_shadow(augmented)) {
        cores.emplace_back()(l, e, r) = core(l, e, r);
    }
    return TensorTrain(std::move(cores));
}

std::vector<BlockSparse::Core> detail::cores_without_shadow(const BlockTrain& augmented) {
    if (augmented.order() < 2) {
        detail::fail("an augmented train has two modes or more");
    }
    std::vector<BlockSparse::Core> cores(augmented.cores().begin(), augmented.cores().end() - 2);
    cores.emplace_back()(l, e, r) =
        augmented.core(augmented.order() - 2)(l, e, m) * sum(f, augmented.cores().back()(m, f, r));
    return cores;
}

std::vector<std::size_t> DirectSum::ranks() const {
    std::vector<std::size_t> total(parts.at(0).order() - 1);
    for (const BlockTrain& part : parts) {
        std::ranges::transform(total, part.ranks(), total.begin(), std::plus{});
    }
    return total;
}

std::size_t DirectSum::parameters() const {
    std::size_t count = 0;
    std::ranges::for_each(parts, [&](const BlockTrain& part) { count += part.parameters(); });
    return count;
}

std::size_t degrees_of_freedom(const DirectSum& sum) {
    std::size_t count = 0;
    std::ranges::for_each(sum.parts, [&](const BlockTrain& part) { count += degrees_of_freedom(part); });
    return count;
}

TensorTrain to_dense(const DirectSum& sum) {
    TensorTrain total = to_dense(sum.parts.at(0));
    std::ranges::for_each(std::span(sum.parts).subspan(1),
                          [&](const BlockTrain& part) { total = total + to_dense(part); });
    return total;
}

Vector evaluate(const DirectSum& sum, const std::vector<Dictionary>& dictionaries, const Points& points) {
    Vector values({points.extent(0)});
    for (const BlockTrain& part : sum.parts) {
        values(n) += evaluate(part, dictionaries, points)(n);
    }
    return values;
}

} // namespace eintrain
