// Trains in four formats, their algebra, dictionaries and weights.
#pragma once

#include <eintrain/dsl.hpp>
#include <eintrain/formats/algebra.hpp>
#include <eintrain/formats/block_sparse.hpp>
#include <eintrain/formats/dense.hpp>
#include <eintrain/formats/dictionary.hpp>
#include <eintrain/formats/direct_sum.hpp>
#include <eintrain/formats/evaluate.hpp>
#include <eintrain/formats/file.hpp>
#include <eintrain/formats/law.hpp>
#include <eintrain/formats/operator_train.hpp>
#include <eintrain/formats/picture.hpp>
#include <eintrain/formats/pivots.hpp>
#include <eintrain/formats/polynomial_spaces.hpp>
#include <eintrain/formats/print.hpp>
#include <eintrain/formats/tangent.hpp>
#include <eintrain/formats/weighted.hpp>
#include <eintrain/formats/weights.hpp>
