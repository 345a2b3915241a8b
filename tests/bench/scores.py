"""Scores the default fit, through the command line, against the peers of a folder of sample tables.

usage: scores.py PROGRAM FOLDER CACHE [GROUP...]     (GROUP: tables, real, seen, unseen, times)

FOLDER is laid out as tables.py says, with published tables as real/NAME.csv. The groups seen and unseen are
those of functions.py; their tables and the peers' results on them are kept in CACHE.
"""

import csv
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TRIALS = range(3)
FLOOR = 1e-9


@dataclass
class Trial:
    error: float
    estimate: float
    coverage: float
    seconds: float
    route: str


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_trial(program: str, path: Path, samples: int, trial: int) -> Trial:
    if path.suffix == ".npy":
        table = np.load(path)
        training, test = table[2000 + 1000 * trial :][:samples], table[:2000]
        values, weights, level = test[:, -2], test[:, -1], 0.0
        law = "normal:0:1" if "lognormal" in path.name else "uniform:-1:1"
        options = ["--weight", str(table.shape[1]), "--law", law]
    else:
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        third = len(table) // 3
        table = np.roll(table, -trial * third, axis=0)
        training, test = table[:samples], table[-third:]
        values, weights, level, options = test[:, -1], np.ones(third), float(test[:, -1].mean()), []
    with tempfile.TemporaryDirectory() as scratch:
        rows, new, model = (f"{scratch}/{file}" for file in ("rows.npy", "new.npy", "model.json"))
        np.save(rows, training)
        np.save(new, test)

        def run(*arguments: str) -> str:
            return subprocess.run([program, *arguments], check=True, capture_output=True, text=True).stdout

        start = children_seconds()
        run("fit", rows, "-o", model, "--threads", "1", *options)
        seconds = children_seconds() - start
        stats = json.loads(run("stats", model, "--json"))
        predicted, low, high = np.loadtxt(run("predict", model, new, "--interval").split()[1:], delimiter=",").T
    squares = weights @ (predicted - values) ** 2
    error = float(np.sqrt(squares / (weights @ (values - level) ** 2)))
    estimate = stats["estimated_error"] * error / float(np.sqrt(squares / (weights @ values**2)))
    return Trial(error, estimate, float(np.mean((low <= values) & (values <= high))), seconds, stats["route"])


def run_peer(folder: Path, peer: str, path: Path, samples: int, trials: range) -> list[list[str]]:
    command = [sys.executable, str(folder / "peers.py"), peer, str(path), str(samples), *map(str, trials)]
    return list(csv.reader(subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()))


def recorded_peers(folder: Path) -> dict[tuple[Path, int], float]:
    best: dict[tuple[Path, int], float] = defaultdict(lambda: float("inf"))
    with (folder / "peers.csv").open() as file:
        for row in csv.DictReader(file):
            cell = next(folder.glob(row["problem"] + ".*")), int(row["n"])
            best[cell] = min(best[cell], float(row["error"]))
    return best


def measured_peers(folder: Path, cache: Path, group: str) -> dict[tuple[Path, int], float]:
    if not (cache / group / "trials.csv").exists():
        subprocess.run([sys.executable, str(Path(__file__).with_name("functions.py")), str(cache)], check=True)
        cells = [(path, n) for path in sorted((cache / group).glob("*.npy")) for n in (100, 500)]
        rows = [row for cell in cells for peer in ("gp", "openturns") for row in run_peer(folder, peer, *cell, TRIALS)]
        (cache / group / "trials.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    errors = defaultdict(list)
    for name, samples, _, peer, error, _ in csv.reader((cache / group / "trials.csv").read_text().split()):
        errors[cache / group / f"{name}.npy", int(samples), peer].append(float(error))
    best: dict[tuple[Path, int], float] = defaultdict(lambda: float("inf"))
    for (path, n, _), found in sorted(errors.items()):
        best[path, n] = min(best[path, n], statistics.median(found))
    return best


def score(program: str, group: str, peers: dict[tuple[Path, int], float]) -> None:
    print(f"\n== The default fit on the group {group}: medians of three trials")
    gains, worst, judged = [], float("inf"), []
    for (path, samples), theirs in peers.items():
        trials = [run_trial(program, path, samples, trial) for trial in TRIALS]
        error = statistics.median(trial.error for trial in trials)
        gain = max(theirs, FLOOR) / max(error, FLOOR)
        gains += [min(gain, 10)] if theirs > FLOOR else []
        worst = min(worst, gain)
        # The test rows of a noisy table have no noise, so they cannot judge an estimate for rows that have.
        judged += [trial for trial in trials if trial.error > FLOOR and "noisy" not in path.name]
        ratios = " ".join(f"{trial.estimate / trial.error:5.2f}" for trial in trials)
        covered = " ".join(f"{trial.coverage:.2f}" for trial in trials)
        seconds = statistics.median(trial.seconds for trial in trials)
        print(f"{path.stem:22} {samples} {error:.1e} gain {gain:7.2g} in {seconds:5.2f} s;", end=" ")
        print(f"estimate/error {ratios}; covered {covered}; {trials[0].route}", flush=True)
    near = [trial.estimate / trial.error for trial in judged]
    print(f"-> score {statistics.geometric_mean(gains):.2f}; worst gain {worst:.2f}")
    print(f"-> estimate within 2x in {sum(0.5 <= x <= 2 for x in near)} of {len(near)} fits; least {min(near):.2f}")
    inside = sum(0.8 <= trial.coverage <= 0.97 for trial in judged)
    mean = statistics.mean(trial.coverage for trial in judged)
    print(f"-> intervals cover {mean:.3f} of the test rows; from 0.80 to 0.97 in {inside} of {len(judged)} fits")


def compare_times(program: str, folder: Path) -> None:
    print("\n== CPU seconds at 500 samples, on one thread: ours, the Gaussian process, OpenTURNS")
    ratios = defaultdict(list)
    for path in sorted(folder.glob("*.npy")):
        ours = run_trial(program, path, 500, 0).seconds
        theirs = {peer: float(run_peer(folder, peer, path, 500, range(1))[0][-1]) for peer in ("gp", "openturns")}
        print(f"{path.stem:22} {ours:6.2f} {theirs['gp']:6.2f} {theirs['openturns']:6.2f}", flush=True)
        for peer, seconds in theirs.items():
            ratios[peer].append(seconds / ours)
    for peer, found in ratios.items():
        print(f"-> {peer} over ours: {statistics.geometric_mean(found):.2f}")


def main() -> None:
    program, folder, cache = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    for group in sys.argv[4:] or ["tables", "real", "seen", "unseen", "times"]:
        if group == "times":
            compare_times(program, folder)
        elif group in ("tables", "real"):
            score(program, group, recorded_peers(folder / "real" if group == "real" else folder))
        else:
            score(program, group, measured_peers(folder, cache, group))


if __name__ == "__main__":
    main()
