// The sweep, the published and the tuned methods, and fitted models.
#pragma once

#include <eintrain/solvers/surrogate.hpp>
