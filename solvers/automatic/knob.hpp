#pragma once
#include <cstdlib>
#include <chrono>
#include <fmt/core.h>
#define KNOB(name, usual) ([] { static const double v = std::getenv(name) ? std::atof(std::getenv(name)) : (usual); return v; }())
inline double now_() { static auto t0 = std::chrono::steady_clock::now(); return std::chrono::duration<double>(std::chrono::steady_clock::now() - t0).count(); }
#define TRACE(level, ...) do { if (KNOB("V", 0) >= level) { fmt::print("{:7.3f} ", now_()); fmt::print(__VA_ARGS__); fmt::print("\n"); } } while (0)
