"""The fitted form of the factor models, and the least-squares step that they share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.ridge import solve_rows
from reprorec.kernels.sparse import paired_dots
from reprorec.kernels.vector import pad, padded
from reprorec.models.rows import Rows
from reprorec.runtime import over_rows


def solve(
    rows: Rows,
    targets: np.ndarray,
    table: np.ndarray,
    precision: np.ndarray,
    weights: np.ndarray | float = 1.0,
    shift: np.ndarray | None = None,
    noise: np.ndarray | None = None,
) -> np.ndarray:
    """A padded table of `kernels.ridge.solve_rows`. `targets` are in the order of `rows`."""
    out = padded(len(rows.starts) - 1, table.shape[1])
    weights = np.full(len(out), weights, np.float32)
    known = (targets.astype(np.float32, copy=False), table, weights, pad(precision))
    over_rows(solve_rows, rows.starts, rows.others, *known, shift, noise, out)
    return out


@dataclass(frozen=True)
class Factors:
    """An item's score is the dot product of its factors and the user's. Both tables are padded."""

    users: np.ndarray
    items: np.ndarray

    def score(self, users: np.ndarray) -> np.ndarray:
        return self.users[users] @ self.items.T


@dataclass(frozen=True)
class RatingFactors(Factors):
    """The dot product is a rating, and a user's factors are a ridge regression on the items'."""

    precision: np.ndarray

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return paired_dots(self.users, users, self.items, items)

    def fold_in(self, given: Ratings) -> Self:
        users = solve(Rows.by_user(given), given.values, self.items, self.precision)
        return replace(self, users=users)
