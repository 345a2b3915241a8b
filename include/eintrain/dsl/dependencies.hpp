// The one place that knows how the generations of xtensor differ: 0.26 moved its headers into folders.
// Headers that few files need have a macro: `#include EINTRAIN_XVIEW`.
#pragma once

// clang-format off
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/containers/xtensor.hpp>
#define EINTRAIN_XADAPT <xtensor/containers/xadapt.hpp>
#define EINTRAIN_XCOMPLEX <xtensor/misc/xcomplex.hpp>
#define EINTRAIN_XMANIPULATION <xtensor/misc/xmanipulation.hpp>
#define EINTRAIN_XNPY <xtensor/io/xnpy.hpp>
#define EINTRAIN_XVIEW <xtensor/views/xview.hpp>
#else
#include <xtensor/xarray.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xtensor.hpp>
#define EINTRAIN_XADAPT <xtensor/xadapt.hpp>
#define EINTRAIN_XCOMPLEX <xtensor/xcomplex.hpp>
#define EINTRAIN_XMANIPULATION <xtensor/xmanipulation.hpp>
#define EINTRAIN_XNPY <xtensor/xnpy.hpp>
#define EINTRAIN_XVIEW <xtensor/xview.hpp>
#endif
// clang-format on
