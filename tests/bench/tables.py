"""Fits sample tables through the command line, and compares with what their folder's peers reached.

usage: tables.py PROGRAM FOLDER

The folder has NAME.npy (inputs, value, weight; 2,000 test rows, then 1,000 rows for each trial),
peers.csv with the peers' errors and seconds, and peers.py, which times a Gaussian process here.
"""

import csv
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TRIALS = range(3)
DARCY = ["darcy_affine", "darcy_lognormal_k1_v2", "darcy_lognormal_k2_v2", "darcy_lognormal_k2_v4"]
FIXED = [
    ("borehole", 1000, "als --rank 3 --degree 4"),
    ("borehole", 150, "als --rank 3 --degree 4"),
    ("riccati", 100, "block --dictionary monomial --degree 2 --rank 4"),
    *(("darcy_uniform", n, f"{m} --degree 5 --rank 3") for m in ("block-sum", "block-aug") for n in (500, 1000)),
]


@dataclass
class Bench:
    program: str
    folder: Path
    scratch: Path

    def fit(self, name: str, samples: int, trial: int, method: str) -> tuple[float, float]:
        """The test error, and the seconds of the whole command."""
        table = np.load(self.folder / f"{name}.npy")
        training, test, model = (str(self.scratch / file) for file in ("training.npy", "test.npy", "model.json"))
        np.save(training, table[2000 + 1000 * trial :][:samples])
        np.save(test, table[:2000])
        law = "normal:0:1" if "lognormal" in name else "uniform:-1:1"
        options = f"--weight {table.shape[1]} --law {law} --threads 1 --method {method}".split()
        start = time.perf_counter()
        subprocess.run([self.program, "fit", training, "-o", model, *options], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        output = subprocess.run([self.program, "predict", model, test], check=True, capture_output=True).stdout
        values, weights = table[:2000, -2], table[:2000, -1]
        miss = np.array(output.split()[1:], dtype=float) - values
        return float(np.sqrt(weights @ miss**2 / (weights @ values**2))), seconds

    def median_fit(self, name: str, samples: int, method: str) -> tuple[float, float]:
        errors, times = zip(*(self.fit(name, samples, trial, method) for trial in TRIALS), strict=True)
        return statistics.median(errors), statistics.median(times)

    def time_to_reach(self, name: str, samples: int, method: str, goal: float, longest: float) -> float | None:
        """The seconds of the first time limit, doubled from 10 ms, whose median error meets the goal."""
        limit = 0.01
        while limit < 2 * longest:
            error, seconds = self.median_fit(name, samples, f"{method} --time-limit {limit}")
            if error <= goal:
                return seconds
            limit *= 2
        return None

    def clock_ratio(self, recorded: float) -> float:
        """This machine's seconds for the Gaussian process over the recorded ones."""
        command = [sys.executable, str(self.folder / "peers.py"), "gp", str(self.folder / "darcy_affine.npy")]
        lines = subprocess.check_output([*command, "100", *map(str, TRIALS)], text=True).split()
        return statistics.median(float(line.split(",")[-1]) for line in lines) / recorded


def compare_sparse(bench: Bench) -> None:
    with (bench.folder / "peers.csv").open() as file:
        peers = {(row["problem"], int(row["n"]), row["peer"]): row for row in csv.DictReader(file)}
    clock = bench.clock_ratio(float(peers["darcy_affine", 100, "gp"]["seconds"]))
    print(f"the Gaussian process takes {clock:.2f} of its recorded time here")
    gains, speedups = [], []
    for cell in ((name, n, method) for name in DARCY for n in (100, 500) for method in ("sals", "ssals")):
        goal, theirs = float(peers[cell]["error"]), clock * float(peers[cell]["seconds"])
        error, seconds = bench.median_fit(*cell)
        reached = bench.time_to_reach(*cell, goal, seconds) if error <= goal else None
        gains.append(goal / error)
        if reached:
            speedups.append(theirs / reached)
        timing = f"theirs reached in {reached:.3f} s against {theirs:.1f} s" if reached else "theirs not reached"
        print(*cell, f"error {error:.1e} in {seconds:.1f} s against {goal:.1e}; {timing}", flush=True)
    print(f"-> the authors' error over ours: {statistics.geometric_mean(gains):.3g} (least {min(gains):.2f})")
    print(f"-> their time over ours: {statistics.geometric_mean(speedups):.3g}, in {len(speedups)} cells")


def compare_published(bench: Bench) -> None:
    with (bench.folder / "peers.csv").open() as file:
        peers = {(row["problem"], int(row["n"]), row["peer"]): float(row["error"]) for row in csv.DictReader(file)}
    for method in ("sals", "ssals"):
        ratios = []
        for name, samples in ((name, n) for name in DARCY for n in (100, 500)):
            error, seconds = bench.median_fit(name, samples, f"{method} --as-published")
            ratios.append(error / peers[name, samples, method])
            print(name, samples, f"{method} as published: error {error:.1e} in {seconds:.1f} s", flush=True)
        print(f"-> {method} as published, over the authors' error: {statistics.geometric_mean(ratios):.2f}")


def main() -> None:
    print("\n== Sample tables, medians of three trials")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(sys.argv[1], Path(sys.argv[2]), Path(scratch))
        for name, samples, method in FIXED:
            error, seconds = bench.median_fit(name, samples, method)
            print(f"{name}, {samples} samples, {method}: error {error:.1e} in {seconds:.2f} s", flush=True)
        compare_sparse(bench)
        compare_published(bench)


if __name__ == "__main__":
    main()
