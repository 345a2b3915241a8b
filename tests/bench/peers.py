"""Times numpy and opt_einsum on the cases that a benchmark prints, and passes its output on.

usage: bench_pairs | peers.py
"""

import math
import sys
import timeit
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import opt_einsum


def seconds(work: Callable[[], Any], budget: float = 0.2) -> float:
    """One call: the least of several batches, after a call that warms the caches."""
    first = timeit.timeit(work, number=1)
    calls = int(budget / 4 / first) + 1
    return min(timeit.repeat(work, number=calls, repeat=4 if first < budget else 2)) / calls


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


def main() -> None:
    peers = {"pair": pair_ratios, "network": network_ratios}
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
