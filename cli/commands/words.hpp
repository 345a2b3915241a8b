// Laws, numbers and names as users type and read them.
#pragma once

#include "../tables/header.hpp"

#include <eintrain/solvers/surrogate/model/model.hpp>

namespace eintrain::cli {

inline constexpr std::string_view law_forms = "uniform:LO:HI, log-uniform:LO:HI, normal:MEAN:SD, "
                                              "log-normal:MEAN:SD, beta:A:B:LO:HI or gamma:SHAPE:SCALE";

/// Throws, naming the option, unless the word is a finite number.
double parse_number(std::string_view word, std::string_view option);

/// From "uniform:0:1" and back.
Law parse_law(const std::string& text);
std::string law_text(const Law& law);

/// The law of each of some columns, from words "LAW" for all and "COL=LAW" for some.
std::vector<std::optional<Law>> parse_laws(const std::vector<std::string>& words, const Header& table,
                                           const std::vector<std::size_t>& columns);

/// A name, or "y1", "x2", … if there is none.
std::string output_name(const Model& model, std::size_t position);
std::string input_name(const Model& model, std::size_t position);

/// A header of a model's inputs.
Header inputs_of(const Model& model);

} // namespace eintrain::cli
