"""Times every command on a tiny, a usual and a ten times larger input.

usage: commands.py PROGRAM SCRATCH [WORD...]. With words, only the lines whose titles have one of them run.
"""

import functools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import numpy.typing as npt
import pandas as pd

Array = npt.NDArray[np.float64]
METHODS = ("auto", "als", "salsa", "block", "block-sum", "block-aug", "sals", "ssals")


def points(rows: int, inputs: int) -> Array:
    return np.random.default_rng(rows).uniform(-1, 1, (rows, inputs))


def plume(x: Array, place: float = 0.5) -> Array:
    """The concentration at a place downwind of a source. Inputs past the sixth are idle."""
    width = 1 + place + 0.3 * x[:, 0] + 0.1 * x[:, 1] * x[:, 2]
    values: Array = (2 + x[:, 3]) / width * np.exp(-(((place + 0.5 * x[:, 4]) / width) ** 2) - 0.2 * place * x[:, 5])
    return values


@functools.cache
def runs(rows: int, inputs: int = 6, targets: int = 1) -> str:
    """The arguments that fit a table of plumes."""
    x, path = points(rows, inputs), f"runs-{rows}-{inputs}-{targets}.npy"
    np.save(path, np.column_stack([x, *(plume(x, (k + 0.5) / targets) for k in range(targets))]))
    return f"{path} -o fitted.json --threads 1 --target {inputs + 1}..{inputs + targets}"


@functools.cache
def table(rows: int, inputs: int = 10, digits: int = 0) -> str:
    """Points as text with so many digits, or else as .npy."""
    path = f"points-{rows}-{inputs}-{digits}.{'csv' if digits else 'npy'}"
    if digits:
        np.savetxt(path, points(rows, inputs), f"%.{digits}g", ",")
    else:
        np.save(path, points(rows, inputs))
    return path


@functools.cache
def model(inputs: int = 10, outputs: int = 1, rank: int = 5) -> str:
    """Random trains near the constant, on 7 functions an input. Many outputs share 12 of them, as a field does."""
    random, size, trains = np.random.default_rng(inputs), 7, 12 if outputs > 16 else 1
    law = {"kind": "uniform", "parameters": [-1, 1]}

    def core(mode: int) -> dict[str, object]:
        values = random.normal(0, 0.05, (rank if mode else 1, size, rank if mode + 1 < inputs else 1))
        values[:, 0] += np.eye(len(values), values.shape[2])
        return {"shape": values.shape, "values": values.ravel().tolist()}

    modes = [{"input": k, "dictionary": "legendre", "size": size, "law": law, "reach": None} for k in range(inputs)]
    record = {"name": "", "basis": 0, "method": "auto", "route": "", "stopped": "converged", "samples": 500}
    record |= {"estimated_error": 0.01, "q2": 0.99, "held_out": [[0, 0.1], [1, 0.9]], "history": [1, 0.01]}
    record |= {"interval": {"width": 0.01, "growth": 0.5, "floor": 0.1}}
    whole = {
        "format": "eintrain model",
        "version": 2,
        "columns": inputs + outputs,
        "inputs": [{"name": "", "column": k + 1, "law": law} for k in range(inputs)],
        "bases": [{"modes": modes, "trains": [[core(k) for k in range(inputs)] for _ in range(trains)]}],
        "outputs": [record | {"coefficients": random.normal(size=trains).tolist()} for _ in range(outputs)],
    }
    with open(path := f"model-{inputs}-{outputs}-{rank}.json", "w") as file:
        json.dump(whole, file)
    return path


def lines() -> Iterator[tuple[str, str, tuple[int, int], Callable[[int], str]]]:
    """A command with {} for its input; what grows; its tiny and its usual size; the input of a size."""
    for method in METHODS:
        yield f"fit {{}} --method {method}", "rows", (20, 100 if method.endswith("sals") else 400), runs
    yield "fit {}", "inputs", (6, 10), lambda size: runs(200, inputs=size)
    yield "fit {}", "targets", (2, 100), lambda size: runs(100, targets=size)
    yield "fit {} --method als", "targets", (2, 20), lambda size: runs(100, targets=size)
    for option in ("", " --interval", " --gradient"):
        command = "predict {}" + option
        yield command, "rows", (1, 50_000), lambda size: f"{model()} {table(size)}"
        yield command, "inputs", (2, 20), lambda size: f"{model(size)} {table(5000, size)}"
        yield command, "outputs", (2, 100), lambda size: f"{model(outputs=size)} {table(300)}"
    yield "sample {}", "points", (1, 5000), lambda size: f"{model()} -n {size}"
    yield "sample {} --inputs 20 --degree 4", "points", (1, 5000), lambda size: f"-n {size}"
    yield "sample {} --degree 4", "inputs", (2, 20), lambda size: f"--inputs {size}"
    for command in (
        "stats {}",
        "stats {} --pairs",
        "stats {} --quantile 0.99",
        "reduce {} -o less.json --fix 1=0.5 --keep 2",
        "sample {}",
        "export {}",
        "report {} -o model.html",
    ):
        yield command, "inputs", (2, 20), model
        yield command, "outputs", (2, 100), lambda size: model(outputs=size)


def least_seconds(work: Callable[[], object]) -> float:
    """Of up to three runs, while they have taken less than three seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: str) -> bytes:
    """Returns standard error."""
    return subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr


def compare_with_pandas(program: str, digits: int) -> None:
    long, short = ((program, "predict", model(rank=1), table(rows, digits=digits)) for rows in (1_000_000, 100_000))
    ours, theirs = least_seconds(lambda: run(*long)), least_seconds(lambda: pd.read_csv(long[-1]))
    memory, less = (int(run("/usr/bin/time", "--format=%M", *own).split()[-1]) / 1024 for own in (long, short))
    print(f"1,000,000 rows of 10 columns, {digits} digits: predict takes {ours:.2f} s to read, evaluate and write;")
    print(f"    read_csv {theirs:.2f} s. {memory:.0f} MB, and {less:.0f} MB on a tenth of the rows", flush=True)


def main() -> None:
    program, words = os.path.abspath(sys.argv[1]), sys.argv[3:] or [""]
    os.chdir(sys.argv[2])
    print(f"\n{'== The commands, in seconds':74}{'tiny':>8}{'usual':>8}{'10×':>8}{'growth':>8}")
    for command, unit, (tiny, usual), make in lines():
        title = f"{command.replace(' {}', '')}: {tiny}, {usual}, {10 * usual} {unit}"
        if any(word in title for word in words):
            calls = (command.format(make(size)).split() for size in (tiny, usual, 10 * usual))
            times = [least_seconds(functools.partial(run, program, *arguments)) for arguments in calls]
            print(f"{title:74}{''.join(f'{own:8.3f}' for own in times)}{times[2] / times[1]:7.1f}×", flush=True)
    if any(word in "pandas" for word in words):
        for digits in (6, 17):
            compare_with_pandas(program, digits)


if __name__ == "__main__":
    main()
