"""How the Python peers are timed."""

import timeit
from collections.abc import Callable
from typing import Any


def seconds(work: Callable[[], Any], budget: float = 0.2) -> float:
    """One call: the least of several batches, after a call that warms the caches."""
    first = timeit.timeit(work, number=1)
    calls = int(budget / 4 / first) + 1
    return min(timeit.repeat(work, number=calls, repeat=4 if first < budget else 2)) / calls
