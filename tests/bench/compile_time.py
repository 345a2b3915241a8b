"""Compares the compile time of files with that of a baseline, at -O2.

usage: compile_time.py COMPILER BASELINE FILE...
"""

import resource
import subprocess
import sys
import timeit
from pathlib import Path


def seconds(compiler: str, source: str) -> float:
    include = Path(__file__).parents[2] / "include"
    command = [compiler, "-std=c++20", "-O2", f"-I{include}", "-c", source, "-o", "/dev/null"]
    return min(timeit.repeat(lambda: subprocess.run(command, check=True), number=1, repeat=3))


def main() -> None:
    baseline = seconds(sys.argv[1], sys.argv[2])
    print(f"\n== xtensor.hpp compiles in {baseline:.1f} s")
    for source in sys.argv[3:]:
        ours = seconds(sys.argv[1], source)
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"-> {Path(source).name}: {ours / baseline:.2f} times that, within {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
