#include <eintrain/formats/picture.hpp>

#include <fmt/format.h>

#include <cmath>

namespace eintrain {

std::string detail::sparsity_svg(const std::vector<CooTensor<double, 3>>& cores) {
    constexpr std::size_t pixels = 8;
    std::string shapes;
    std::size_t top = 1;
    std::size_t width = 0;
    for (const auto& core : cores) {
        const auto [rows, functions, columns] = core.shape();
        const auto left_of = [pitch = columns + 1](std::size_t function) { return 1 + function * pitch; };
        for (std::size_t function = 0; function < functions; ++function) {
            shapes += fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='#e8e8e8'/>\n",
                                  left_of(function), top, columns, rows);
        }
        double largest = 0;
        std::ranges::for_each(core.values(),
                              [&](double value) { largest = std::max(largest, std::abs(value)); });
        for (const auto& [position, value] : core.entries()) {
            shapes += fmt::format("<rect x='{}' y='{}' width='1' height='1' opacity='{:.2f}'/>\n",
                                  left_of(position[1]) + position[2], top + position[0],
                                  0.4 + 0.6 * std::abs(value) / largest);
        }
        top += rows + 1;
        width = std::max(width, left_of(functions));
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' viewBox='0 0 {} {}' fill='#14508c'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
        pixels * width, pixels * top, width, top, shapes);
}

} // namespace eintrain
