// The named methods, and the wrappers that they are made of.
#pragma once

#include <eintrain/solvers/paper.hpp>
#include <eintrain/solvers/tuned/extrapolated.hpp>
#include <eintrain/solvers/tuned/fading_penalty.hpp>
#include <eintrain/solvers/tuned/learned_weights.hpp>
#include <eintrain/solvers/tuned/methods.hpp>
#include <eintrain/solvers/tuned/operator_methods.hpp>
#include <eintrain/solvers/tuned/restarts.hpp>
#include <eintrain/solvers/tuned/spectral_start.hpp>
#include <eintrain/solvers/tuned/stages.hpp>
#include <eintrain/solvers/tuned/tuned_fit.hpp>
