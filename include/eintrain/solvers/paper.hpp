// The published algorithms.
#pragma once

#include <eintrain/solvers/paper/loop.hpp>
#include <eintrain/solvers/paper/methods.hpp>
#include <eintrain/solvers/paper/spaces.hpp>
#include <eintrain/solvers/paper/steppers.hpp>
#include <eintrain/solvers/sweep.hpp>
