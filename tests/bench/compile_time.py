"""Compares the compile time of two files at -O2.

usage: compile_time.py COMPILER BASELINE FILE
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
    baseline, ours = (seconds(sys.argv[1], source) for source in sys.argv[2:4])
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"\n== Twenty contractions compile in {ours:.1f} s and {megabytes:.0f} MB, xtensor.hpp in {baseline:.1f} s")
    print(f"-> compile time over xtensor's: {ours / baseline:.2f}")


if __name__ == "__main__":
    main()
