#!/usr/bin/env bash
# Runs the built benchmarks, or those named. Usage: run.sh BUILD PYTHON [NAME...]
set -euo pipefail
here=$(dirname "$0")
build=$1
python=$2
shift 2

# BLAS gets its best kernel, unless the environment's is wanted, and one thread like everything else.
[ -n "${EINTRAIN_KEEP_BLAS_KERNEL:-}" ] || unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

compile_time() {
    echo '#include <eintrain/dsl/dependencies.hpp>' | "${CXX:-c++}" -std=c++20 -I"$here/../../include" -M -xc++ - |
        grep -o '[^ ]*/xtensor\.hpp' | sed 's/.*/#include "&"/' >"$scratch/xtensor.cpp"
    "$python" "$here/compile_time.py" "${CXX:-c++}" "$scratch/xtensor.cpp" "$here/compile_time.cpp" \
        "$here/../../examples/variants/huber.cpp"
}

# Builds a benchmark against the last release, with this build's flags, and runs it.
at_release() {
    local tree=$build/release
    if [ ! -f "$tree/CMakeLists.txt" ]; then
        mkdir -p "$tree"
        git -C "$here/../.." archive 6a9cf0c | tar -x -C "$tree"
    fi
    cp "$here/$1.cpp" "$here/harness.hpp" "$tree/tests/bench"
    cmake -S "$tree" -B "$tree/build" -G Ninja -DEINTRAIN_BUILD_BENCHMARKS=ON \
        "-D$(grep ^EINTRAIN_NATIVE: "$build/CMakeCache.txt")" >&2
    cmake --build "$tree/build" --target "bench_$1" >/dev/null
    "$tree/build/bin/bench_$1"
}

[ $# -gt 0 ] || set -- samples nests microsteps gradients decompositions orders entrywise operators sweeps scaling small pairs networks formats lasso odd width_notation width_trains compile_time tables scores growth commands
for name in "$@"; do
    case $name in
    samples | nests | operators | sweeps | scaling | small | odd | width_* | growth) "$build/bin/bench_$name" ;;
    pairs | networks | formats | gradients | decompositions | orders | entrywise) "$build/bin/bench_$name" | "$python" "$here/peers.py" ;;
    lasso) "$build/bin/bench_lasso" "$scratch" | "$python" "$here/peers.py" ;;
    microsteps) "$build/bin/bench_microsteps" $(at_release microsteps) ;;
    compile_time) compile_time ;;
    commands) "$python" "$here/commands.py" "$build/bin/eintrain" "$scratch" ;;
    tables | scores)
        tables=${EINTRAIN_TABLES:-$here/../../../shared/problems}
        if [ -f "$tables/peers.csv" ]; then
            "$python" "$here/$name.py" "$build/bin/eintrain" "$tables" "$build/functions"
        else
            echo "$name: skipped; set EINTRAIN_TABLES to a folder of sample tables (see tests/bench/tables.py)"
        fi
        ;;
    *) echo "there is no benchmark $name" >&2 && exit 2 ;;
    esac
done
