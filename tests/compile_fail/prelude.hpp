// What the programs of this folder share. It is precompiled once for each compiler.
#ifndef EINTRAIN_PRELUDE_HPP // #pragma once would warn where this is the main file
#define EINTRAIN_PRELUDE_HPP

#include <eintrain/dsl.hpp>

using namespace eintrain;
using namespace eintrain::indices;

using Vector = Tensor<double, 1>;
using Matrix = Tensor<double, 2>;

#endif
