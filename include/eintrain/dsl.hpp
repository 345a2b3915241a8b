// The index notation.
#pragma once

#include <eintrain/dsl/cholesky.hpp>
#include <eintrain/dsl/custom_kernel.hpp>
#include <eintrain/dsl/einsum.hpp>
#include <eintrain/dsl/explain.hpp>
#include <eintrain/dsl/factorise.hpp>
#include <eintrain/dsl/functions.hpp>
#include <eintrain/dsl/gradient.hpp>
#include <eintrain/dsl/letters.hpp>
#include <eintrain/dsl/plan.hpp>
#include <eintrain/dsl/print.hpp>
#include <eintrain/dsl/random.hpp>
#include <eintrain/dsl/settings.hpp>
#include <eintrain/dsl/sparse.hpp>
#include <eintrain/dsl/static_plan.hpp>
#include <eintrain/dsl/tensor.hpp>
#include <eintrain/dsl/view.hpp>
