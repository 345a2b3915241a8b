"""PyTorch, tensorly, opt_einsum, cotengra, numpy and scipy on the cases that the notation's benchmarks print."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import cotengra
import numpy as np
import opt_einsum
import scipy.sparse
import tensorly.decomposition
import torch
from timing import seconds

generator = np.random.default_rng(0)


def train_loss(y: torch.Tensor, phi: torch.Tensor, *cores: torch.Tensor) -> torch.Tensor:
    stack = torch.ones(1, phi.shape[1], dtype=phi.dtype)
    for core in cores:
        stack = (torch.tensordot(core, stack, ([0], [0])) * phi[:, None, :]).sum(0)
    return ((y - stack[0]) ** 2).sum()


def gradient_ratios(name: str, sizes: str, ours: float, _: float) -> dict[str, float]:
    """The products are in their best order. Operands after the constant ones get a gradient."""
    n, d, r = map(int, sizes.split(","))
    cases: dict[str, tuple[Callable[..., Any], int, list[tuple[int, ...]]]] = {
        "core": (
            lambda y, left, phi, core, right: (
                (y - ((torch.tensordot(core, left, ([0], [0])) * phi[:, None, :]).sum(0) * right).sum(0)) ** 2
            ).sum(),
            1,
            [(n,), (r, n), (d, n), (r, d, r), (r, n)],
        ),
        "train": (train_loss, 2, [(n,), (d, n), (1, d, r), (r, d, r), (r, d, r), (r, d, r), (r, d, 1)]),
        "cp": (
            lambda x, u, v, w: ((x - (u[:, None, :] * v[None, :, :]) @ w.T) ** 2).sum(),
            1,
            [(d, d, d), (d, r), (d, r), (d, r)],
        ),
        "logistic": (
            lambda y, x, w, v: torch.log(1 + torch.exp(-y * (v @ torch.tanh(w @ x)))).sum(),
            2,
            [(n,), (d, n), (r, d), (r,)],
        ),
        "quotient": (lambda a, x: (x @ a @ x) / (x @ x), 0, [(d * r, d * r), (d * r,)]),
    }
    loss, constants, shapes = cases[name]
    operands = [torch.tensor(generator.uniform(-1, 1, s), requires_grad=k >= constants) for k, s in enumerate(shapes)]
    theirs = seconds(lambda: torch.autograd.grad(loss(*operands), operands[constants:]))
    return {"value and gradients, against PyTorch": theirs / ours}


def decomposition_ratios(name: str, sizes: str, ours: float, _: float) -> dict[str, float]:
    side, rank, sweeps = map(int, sizes.split(","))
    tensor = generator.uniform(-1, 1, (side,) * 3)
    options = {"n_iter_max": sweeps, "init": "random", "tol": 0}
    if name == "cp":
        return {
            "CP-ALS, against tensorly": seconds(lambda: tensorly.decomposition.parafac(tensor, rank, **options)) / ours
        }
    return {
        "HOOI, against tensorly": seconds(lambda: tensorly.decomposition.tucker(tensor, [rank] * 3, **options)) / ours
    }


def order_ratios(labels: str, extents: str, ours: float, our_flops: float) -> dict[str, float]:
    """Their paths are costed by our rule: two flops for each term of a sum, and one for a plain product."""
    *inputs, output = ([opt_einsum.get_symbol(int(k)) for k in term.split(",") if k] for term in labels.split(";"))
    sizes = {opt_einsum.get_symbol(k): int(extent) for k, extent in enumerate(extents.split(","))}
    warnings.simplefilter("ignore")
    searches: list[Callable[[], Any]] = [
        lambda: cotengra.ContractionTree.from_path(
            inputs,
            output,
            sizes,
            path=opt_einsum.RandomGreedy(max_repeats=128)(list(map(set, inputs)), set(output), sizes),
        ),
        lambda: cotengra.HyperOptimizer(
            methods=["greedy"], max_repeats=32, reconf_opts={}, minimize="flops", optlib="random", parallel=False
        ).search(inputs, output, sizes),
    ]
    found = []
    for search in searches:
        start = time.perf_counter()
        tree = search()
        spent = time.perf_counter() - start
        flops = sum(
            tree.get_flops(node) * (1 + (tree.get_flops(node) > tree.get_size(node))) for node, _, _ in tree.traverse()
        )
        found.append((flops, spent))
    return {
        "our flops over the better search's": our_flops / min(found)[0],
        "the better search's time over ours": min(found)[1] / ours,
        "the quicker search's time over ours": min(spent for _, spent in found) / ours,
    }


def function_ratios(formula: str, kind: str, ours: float, _: float) -> dict[str, float]:
    x, y, out = (generator.uniform(0.01, 3, 100_000).astype(kind) for _ in range(3))
    several = {
        "wave": lambda: np.exp(-x * x) * np.sin(3 * y) + np.sqrt(x),
        "softplus": lambda: np.log(1 + np.exp(x - y)),
        "gate": lambda: np.tanh(x) * y / (1 + np.exp(-y)),
    }
    if formula in several:
        return {f"a formula of several functions in {kind}, against numpy": seconds(several[formula]) / ours}
    function, *exponent = formula.split(":")
    arguments = [x, *map(float, exponent)]
    return {
        f"one function in {kind}, against numpy": seconds(lambda: getattr(np, function)(*arguments, out=out)) / ours
    }


def coordinate_ratios(rows: str, in_row: str, ours: float, _: float) -> dict[str, float]:
    """Our entries are in order. scipy's are only once it is asked to sort them."""
    side, count = int(rows), int(rows) * int(in_row)
    positions = [(np.arange(count) % side, generator.integers(side, size=count)) for _ in range(2)]
    a, b = (scipy.sparse.csr_array((generator.random(count), at), shape=(side, side)) for at in positions)
    first, second = a.tocoo(), b.tocoo()
    return {
        "product at coordinates, against scipy's compressed rows, unsorted": seconds(lambda: a @ b) / ours,
        "the same, sorted": seconds(lambda: (a @ b).sort_indices()) / ours,
        "the same from and to coordinates, unsorted": seconds(lambda: (first @ second).tocoo()) / ours,
    }


PEERS = {
    "gradient": gradient_ratios,
    "decomposition": decomposition_ratios,
    "order": order_ratios,
    "function": function_ratios,
    "coordinates": coordinate_ratios,
}
