"""The fitted form of the models that score an item by a weighted sum over the user's items."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.sparse import times_dense, times_sparse
from reprorec.models.rows import Rows

Input = Literal["ratings", "choices"]
POWERS = {"ratings": 1.0, "choices": 0.0}
"""The power of `strengths` that gives each input."""


def strengths(ratings: Ratings, power: float = 1.0) -> np.ndarray:
    """Ratings in (0, 1], to a `power`. No rating is one level below the lowest: r / 5 for stars."""
    scale = ratings.scale
    step = (scale.high - scale.low) / max(len(scale.levels) - 1, 1) or 1.0
    shares = (ratings.values - scale.low + step) / (scale.high - scale.low + step)
    return shares.astype(np.float32) ** np.float32(power)


@dataclass(frozen=True)
class Sparse:
    """A float32 matrix whose row r is `values[starts[r]:starts[r + 1]]`, at those `columns`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int

    @classmethod
    def of(cls, rows: Rows, values: np.ndarray, width: int) -> Self:
        return cls(rows.starts, rows.others, values[rows.order].astype(np.float32), width)

    @classmethod
    def by_user(cls, ratings: Ratings, values: np.ndarray) -> Self:
        return cls.of(Rows.by_user(ratings), values, ratings.n_items)

    @classmethod
    def by_item(cls, ratings: Ratings, values: np.ndarray) -> Self:
        return cls.of(Rows.by_item(ratings), values, ratings.n_users)

    def scaled(self, rows: np.ndarray, columns: np.ndarray) -> Self:
        """Each row and each column times its factor."""
        factors = rows.repeat(np.diff(self.starts)) * columns[self.columns]
        return replace(self, values=(self.values * factors).astype(np.float32))

    def take(self, rows: np.ndarray) -> Self:
        counts = self.starts[rows + 1] - self.starts[rows]
        starts = np.concatenate([[0], counts.cumsum()])
        places = np.arange(starts[-1]) + (self.starts[rows] - starts[:-1]).repeat(counts)
        return type(self)(starts, self.columns[places], self.values[places], self.width)

    def __matmul__(self, right: "np.ndarray | Sparse") -> np.ndarray:
        """The product, dense."""
        n, left = len(self.starts) - 1, (self.starts, self.columns, self.values)
        if isinstance(right, Sparse):
            out = np.zeros((n, right.width), np.float32)
            times_sparse(*left, right.starts, right.columns, right.values, out)
        else:
            out = np.zeros((n, right.shape[1]), np.float32)
            times_dense(0, n, *left, np.ascontiguousarray(right, np.float32), out)
        return out


@dataclass(frozen=True)
class ItemWeights:
    """Scores x_u B. B is `weights`, or `weights` times the transpose of `raters` if that is set."""

    visible: Ratings
    power: float
    weights: np.ndarray | Sparse
    raters: Sparse | None = None

    @cached_property
    def _inputs(self) -> Sparse:
        return Sparse.by_user(self.visible, strengths(self.visible, self.power))

    def score(self, users: np.ndarray) -> np.ndarray:
        sums = self._inputs.take(users) @ self.weights
        return sums if self.raters is None else (self.raters @ sums.T).T

    def fold_in(self, given: Ratings) -> Self:
        return replace(self, visible=given)
