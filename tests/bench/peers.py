"""Times Python libraries on the cases that a benchmark prints, and passes its output on.

usage: bench_pairs | peers.py
"""

import math
import sys
import timeit
import warnings
from collections import defaultdict
from functools import partial
from typing import Any

import notation_peers
import numpy as np
import opt_einsum
from sklearn.linear_model import LassoCV, LassoLarsCV
from timing import seconds


def random_operands(subscripts: str, extents: str) -> list[Any]:
    sizes = {pair[0]: int(pair[2:]) for pair in extents.split(",")}
    generator = np.random.default_rng(0)
    return [generator.random([sizes[index] for index in term]) for term in subscripts.split("->")[0].split(",")]


def pair_ratios(subscripts: str, extents: str, ours: float, eigen: float) -> dict[str, float]:
    """numpy returns a transposed view unless it is given the result's memory, as the others are."""
    operands = random_operands(subscripts, extents)
    result = np.ascontiguousarray(np.einsum(subscripts, *operands, optimize=True))
    theirs = seconds(lambda: np.einsum(subscripts, *operands, out=result, optimize=True))
    return {
        "against numpy's einsum with BLAS": theirs / ours,
        "against the faster of numpy and Eigen": min(theirs, eigen) / ours,
    }


def network_ratios(subscripts: str, extents: str, ours: float, rank: float) -> dict[str, float]:
    operands = random_operands(subscripts, extents)
    prepared = opt_einsum.contract_expression(subscripts, *(x.shape for x in operands), optimize="optimal")
    ranks = "4–32" if rank <= 32 else "64–256"
    return {f"against opt_einsum, ranks {ranks}": seconds(lambda: prepared(*operands)) / ours}


def evaluation_ratios(shape: str, count: str, ours: float, _: float) -> dict[str, float]:
    """In cache-sized chunks, with the points last: a Vandermonde matrix, one GEMM and a sum for each mode."""
    order, dimension, rank = map(int, shape.split(","))
    generator = np.random.default_rng(0)
    ranks = [1, *[rank] * (order - 1), 1]
    cores = [generator.random((dimension * ranks[k + 1], ranks[k])) for k in range(order)]
    points = generator.uniform(-1, 1, (int(count), order))

    def evaluate(chunk: int) -> None:
        for first in range(0, len(points), chunk):
            part = points[first : first + chunk]
            stack = np.ones((1, len(part)))
            for core, inputs in zip(cores, part.T, strict=True):
                phi = np.polynomial.legendre.legvander(inputs, dimension - 1).T
                stack = np.einsum("ern,en->rn", (core @ stack).reshape(dimension, -1, len(part)), phi)

    best = min(seconds(partial(evaluate, chunk)) for chunk in (1000, 4000, 100000))
    return {"evaluation, against numpy": best / ours}


def lasso_ratios(stem: str, _: str, ours: float, our_error: float) -> dict[str, float]:
    design, values, truth = (np.load(f"{stem}-{part}.npy") for part in ("design", "values", "truth"))
    warnings.simplefilter("ignore")
    models = [LassoCV(cv=10, fit_intercept=False), LassoLarsCV(cv=10, fit_intercept=False)]
    times = [timeit.timeit(partial(model.fit, design, values), number=1) for model in models]
    error = np.linalg.norm(models[int(np.argmin(times))].coef_ - truth) / np.linalg.norm(truth)
    return {
        "against the faster of LassoCV and LassoLarsCV": min(times) / ours,
        "its error of the coefficients over ours": float(error) / our_error,
    }


def main() -> None:
    peers = {"pair": pair_ratios, "network": network_ratios, "evaluation": evaluation_ratios, "lasso": lasso_ratios}
    peers |= notation_peers.PEERS
    ratios: dict[str, list[float]] = defaultdict(list)
    for line in sys.stdin.read().splitlines():  # all of it first, so that nothing runs beside a timing
        words = line.split()
        if words and words[0] in peers:
            for name, ratio in peers[words[0]](words[1], words[2], float(words[3]), float(words[4])).items():
                ratios[name].append(ratio)
                line += f", {ratio:.2f}×"
        print(line)
    for name, values in ratios.items():
        mean = math.exp(sum(map(math.log, values)) / len(values))
        print(f"-> {name}: {mean:.3g} (from {min(values):.3g} to {max(values):.3g}, {len(values)} cases)")


if __name__ == "__main__":
    main()
