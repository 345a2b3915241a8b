"""Times the commands on a long table, and their memory. usage: commands.py PROGRAM SCRATCH"""

import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd


def measure(*command: str) -> tuple[float, float]:
    """The least seconds of three runs, and the peak megabytes."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        timed = ["/usr/bin/time", "--format=%M", *command]
        done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        times.append(time.perf_counter() - start)
    return min(times), int(done.stderr.split()[-1]) / 1024


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    os.chdir(sys.argv[2])
    print("\n== The commands, on 1,000,000 rows of 10 columns")
    points = np.random.default_rng(0).uniform(-1, 1, (1_000_000, 10))
    header = ",".join(f"x{k}" for k in range(10))
    np.savetxt("rows.csv", np.c_[points[:100], points[:100].sum(1)], "%.17g", ",", header=header + ",y", comments="")
    subprocess.run([program, "fit", "rows.csv", "-o", "plane.json"], check=True, capture_output=True)
    for digits in (6, 17):
        np.savetxt("long.csv", points, f"%.{digits}g", ",", header=header, comments="")
        np.savetxt("short.csv", points[:100_000], f"%.{digits}g", ",", header=header, comments="")
        theirs = []
        for _ in range(3):
            start = time.perf_counter()
            pd.read_csv("long.csv")
            theirs.append(time.perf_counter() - start)
        seconds, memory = measure(program, "predict", "plane.json", "long.csv")
        less = measure(program, "predict", "plane.json", "short.csv")[1]
        print(f"{digits} digits: predict takes {seconds:.2f} s to read, evaluate and write;", end=" ")
        print(f"read_csv {min(theirs):.2f} s. {memory:.0f} MB, and {less:.0f} MB on a tenth of the rows")
    values = np.exp(points[:500, :5].sum(1) / 3) / (3 + points[:500, 5] * points[:500, 6] + points[:500, 7:].mean(1))
    np.save("rows.npy", np.c_[points[:500], values])
    np.save("long.npy", points)
    subprocess.run([program, "fit", "rows.npy", "-o", "model.json"], check=True)
    for arguments in (
        "predict model.json long.npy",
        "predict model.json long.npy --interval",
        "predict model.json short.csv --gradient",
        "stats model.json --pairs",
        "stats model.json --quantile 0.99",
        "sample model.json -n 10000",
        "sample --inputs 20 --degree 4 -n 10000",
        "reduce model.json -o less.json --keep 1",
        "export model.json",
        "report model.json -o model.html",
    ):
        print("{}: {:.2f} s, {:.0f} MB".format(arguments, *measure(program, *arguments.split())), flush=True)


if __name__ == "__main__":
    main()
