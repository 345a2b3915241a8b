"""Writes sample tables of test functions, in the layout that scores.py reads.

usage: functions.py FOLDER

Each function takes points in [-1, 1]^d. The default fit was developed on SEEN; UNSEEN was run only to report.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Function = Callable[[Array], Array]


def ranges(x: Array, *bounds: tuple[float, float]) -> list[Array]:
    return [low + (high - low) * (x[:, k] + 1) / 2 for k, (low, high) in enumerate(bounds)]


def ishigami(x: Array) -> Array:
    a, b, c = np.pi * x.T
    return np.asarray(np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2)


def piston(x: Array) -> Array:
    m, s, v0, k, p, ta, t0 = ranges(
        x, (30, 60), (0.005, 0.02), (0.002, 0.01), (1e3, 5e3), (9e4, 11e4), (290, 296), (340, 360)
    )
    a = p * s + 19.62 * m - k * v0 / s
    v = s / (2 * k) * (np.sqrt(a**2 + 4 * k * p * v0 * ta / t0) - a)
    return np.asarray(2 * np.pi * np.sqrt(m / (k + s**2 * p * v0 * ta / (t0 * v**2))))


def wing_weight(x: Array) -> Array:
    s, w, a, sweep, q, taper, t, n, g, p = ranges(
        x, (150, 200), (220, 300), (6, 10), (-0.175, 0.175), (16, 45), (0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500),
        (0.025, 0.08),
    )  # fmt: skip
    c = np.cos(sweep)
    shape = (a / c**2) ** 0.6 * q**0.006 * taper**0.04 * (100 * t / c) ** -0.3
    return np.asarray(0.036 * s**0.758 * w**0.0035 * shape * (n * g) ** 0.49 + s * p)


def circuit(x: Array) -> Array:
    r1, r2, f, c1, c2, beta = ranges(x, (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300))
    gain = beta * (c2 + 9)
    return np.asarray(((12 * r2 / (r1 + r2) + 0.74) * gain + 11.35 * f + 0.74 * f * gain / c1) / (gain + f))


def robot_arm(x: Array) -> Array:
    return np.asarray(np.abs(((x[:, 4:] + 1) / 2 * np.exp(1j * np.pi * np.cumsum(x[:, :4] + 1, 1))).sum(1)))


def shuffled_chain(x: Array) -> Array:
    z = x[:, [7, 2, 9, 0, 5, 11, 3, 8, 1, 10, 4, 6]]
    return np.asarray((np.sin(z[:, :-1]) * np.exp(z[:, 1:] / 2)).sum(1))


def hartmann(x: Array) -> Array:
    random = np.random.default_rng(5)
    widths, centres = random.uniform(0.1, 3, (4, 6)), random.uniform(-0.7, 0.7, (4, 6))
    return np.asarray(-np.exp(-(widths * (x[:, None] - centres) ** 2).sum(2)) @ np.array([1, 1.2, 3, 3.2]))


def welch(x: Array) -> Array:
    z = np.column_stack([x[:, 0], x]).T / 2
    linear = z[[2, 3, 5, 6, 7, 9, 10, 11, 14, 15, 17, 18]].T @ [
        0.05, 0.08, 1, -0.03, 0.03, -0.09, -0.01, -0.07, -0.04, 0.06, -0.01, -0.03,
    ]  # fmt: skip
    curved = 5 * z[12] / (1 + z[1]) + 5 * (z[4] - z[20]) ** 2 + 40 * z[19] ** 3 - 5 * z[19] + 0.25 * z[13] ** 2
    return np.asarray(curved + linear)


def mixed_waves(x: Array) -> Array:
    random = np.random.default_rng(3)
    a, b, c = random.uniform(0, 1, (3, 15)) * np.linspace(0.1, 1, 15)
    z = 2 * x
    return np.asarray(z @ a + np.sin(z) @ b + np.cos(z) @ c + ((z @ random.normal(0, 0.1, (15, 15))) * z).sum(1))


def eigenvalue(x: Array) -> Array:
    springs = 1 + 0.4 * x
    matrix = np.zeros((len(x), 8, 8))
    k = np.arange(8)
    matrix[:, k, k] = springs[:, :-1] + springs[:, 1:]
    matrix[:, k[1:], k[:-1]] = -springs[:, 1:-1]
    return np.asarray(np.linalg.eigvalsh(matrix)[:, 0])


def slopes(x: Array, decay: float) -> Array:
    return np.asarray(np.arange(1.0, x.shape[1] + 1) ** -decay)


# name: inputs, noise over the standard deviation, function
SEEN: dict[str, tuple[int, float, Function]] = {
    "ishigami": (3, 0, ishigami),
    "piston": (7, 0, piston),
    "wing_weight": (10, 0, wing_weight),
    "robot_arm": (8, 0, robot_arm),
    "shuffled_chain": (12, 0, shuffled_chain),
    "sobol_g": (8, 0, lambda x: ((2 * abs(x) + (a := np.array([0, 1, 4.5, 9, 99, 99, 99, 99]))) / (1 + a)).prod(1)),
    "oscillatory": (12, 0, lambda x: np.cos(0.6 + x @ slopes(x, 0.5))),
    "few_terms": (36, 0, lambda x: x[:, 2] * x[:, 30] - 2 * x[:, 7] * x[:, 19] * x[:, 33] + x[:, 11] ** 2 * x[:, 25]),
    "two_products": (12, 0, lambda x: np.exp(x @ slopes(x, 1) / 2) - (1 + np.sin(x) / 3).prod(1)),
    "runge": (5, 0, lambda x: 1 / (1 + 2 * (x**2) @ slopes(x, 0.5))),
    "noisy_ridge": (25, 0.03, lambda x: np.tanh(x @ slopes(x, 0.7)) + 0.3 * x[:, 3] * x[:, 9]),
    "noisy_plane": (50, 0.2, lambda x: 3 + x @ slopes(x, 0.5)),
}
UNSEEN: dict[str, tuple[int, float, Function]] = {
    "circuit": (6, 0, circuit),
    "hartmann": (6, 0, hartmann),
    "welch": (20, 0, welch),
    "mixed_waves": (15, 0, mixed_waves),
    "eigenvalue": (9, 0, eigenvalue),
    "noisy_piston": (7, 0.02, piston),
    "corner_peak": (10, 0, lambda x: (1 + (x + 1) @ slopes(x, 1) / 8) ** -11),
    "rosenbrock": (10, 0, lambda x: (100 * (2 * x[:, 1:] - 4 * x[:, :-1] ** 2) ** 2 + (2 * x[:, :-1] - 1) ** 2).sum(1)),
    "ackley": (4, 0, lambda x: 22.7 - 20 * np.exp(-0.2 * (x**2).mean(1) ** 0.5) - np.exp(np.cos(4 * x).mean(1))),
    "sum_times_product": (12, 0, lambda x: np.sin(x) @ slopes(x, 1) * np.cos(x * slopes(x, 0.5)).prod(1)),
    "softplus": (40, 0, lambda x: np.log1p(np.exp(2 * x @ slopes(x, 1))) + 0.1 * x[:, 5] ** 2),
    "step": (3, 0, lambda x: np.where(x[:, 0] + 0.5 * x[:, 1] > 0.2, 2, 1) * np.exp(x[:, 2] / 2)),
}


def main() -> None:
    for group, functions in (("seen", SEEN), ("unseen", UNSEEN)):
        folder = Path(sys.argv[1]) / group
        folder.mkdir(parents=True, exist_ok=True)
        for seed, (name, (inputs, noise, function)) in enumerate(functions.items()):
            random = np.random.default_rng(seed)
            points = random.uniform(-1, 1, (7000, inputs))
            values = function(points)
            values[2000:] += noise * values.std() * random.normal(size=5000)
            np.save(folder / f"{name}.npy", np.column_stack([points, values, np.ones(7000)]))


if __name__ == "__main__":
    main()
