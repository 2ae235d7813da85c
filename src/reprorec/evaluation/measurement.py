"""What evaluating one fit gives: its metrics, and each user's part in them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reprorec.kernels.jit import compile_seconds
from reprorec.runtime import resumed_seconds


@dataclass
class Measurement:
    """Every accuracy metric is sum(total) / sum(weight) over users; `rmse` is the root of that."""

    users: np.ndarray
    """The measured users, as positions in the data set's ids."""
    visible: np.ndarray
    """How many of each one's ratings the model saw."""
    setting: dict[str, int] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    per_user: dict[tuple[str, int | None], tuple[np.ndarray, np.ndarray]] = field(
        default_factory=dict
    )
    """(total, weight) by metric and number of candidates; for lists, at the longest."""
    lists: np.ndarray | None = None
    """Each user's top items over the whole catalogue; -1 where they run out."""

    def add(self, metric: str, value: float, **where: int | None) -> None:
        self.rows.append(self.setting | where | {"metric": metric, "value": float(value)})

    def add_mean(self, metric: str, total: np.ndarray, weight: np.ndarray) -> None:
        self.add(metric, (total.sum() / weight.sum()) ** (0.5 if metric == "rmse" else 1))
        self.per_user[metric, None] = total, weight

    def add_curve(
        self, metric: str, totals: np.ndarray, weight: np.ndarray, candidates: int | None = None
    ) -> None:
        """`totals` has a column for each list length. With no weight the metric is left out."""
        if weight.any():
            for k, value in enumerate(totals.sum(0) / weight.sum(), 1):
                self.add(metric, value, candidates=candidates, k=k)
            self.per_user[metric, candidates] = totals[:, -1].astype(np.float32), weight

    def value(self, metric: str) -> float:
        """The metric's last value: at the longest list and the most candidates."""
        return next(row["value"] for row in reversed(self.rows) if row["metric"] == metric)


@contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Yields a function that, after the block, gives its wall time without compilation."""

    def clock() -> float:
        return time.perf_counter() - compile_seconds() + resumed_seconds()

    start = stop = clock()
    yield lambda: max(stop - start, 0.0)
    stop = clock()
