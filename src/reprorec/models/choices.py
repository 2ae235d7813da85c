"""Who rated what, as a few numbers for each user and each item."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.models.item_weights import Sparse

OWN_POWER, OTHER_POWER = 0.35, 0.25
"""In a row's profile, a choice counts (the row's count)^-0.35 (the other side's count)^-0.25."""


def spectrum(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The squared singular values that are not 0 within rounding, and their right vectors."""
    squares, vectors = np.linalg.eigh(columns.T.astype(float) @ columns)
    keep = np.flatnonzero(squares > max(1e-8 * squares.max(initial=0), 1e-10))[::-1]
    return squares[keep], vectors[:, keep]


def directions(matrix: Sparse, transposed: Sparse, rank: int, seed: int) -> np.ndarray:
    """Up to `rank` leading right singular vectors, roughly: three rounds of subspace iteration."""
    basis = np.random.default_rng([seed, 2]).standard_normal((matrix.width, rank), np.float32)
    for _ in range(3):
        left = matrix @ basis
        squares, vectors = spectrum(left)
        right = transposed @ (left @ (vectors / np.sqrt(squares)).astype(np.float32))
        squares, vectors = spectrum(right)
        basis = right @ (vectors / np.sqrt(squares)).astype(np.float32)
    return basis


def item_coordinates(train: Ratings, values: np.ndarray, rank: int, seed: int) -> np.ndarray:
    """A row for each item, whose dot products are the low-rank part of X'X. X holds `values`."""
    by_item = Sparse.by_item(train, values)
    return by_item @ directions(by_item, Sparse.by_user(train, values), rank, seed)


@dataclass(frozen=True)
class Profiles:
    """Maps the choices of a user, or the raters of an item, to a profile.

    Over the training rows, profiles have mean 0, mean squared length 1 and orthogonal columns.
    """

    table: np.ndarray
    centre: np.ndarray

    @classmethod
    def learn(cls, choices: Sparse, transposed: Sparse, rank: int, seed: int) -> Self:
        """`choices` is a matrix of ones, with a row for each profile."""
        own = np.diff(choices.starts).clip(1) ** -OWN_POWER
        other = np.diff(transposed.starts).clip(1) ** -OTHER_POWER
        scaled = choices.scaled(own, other)
        basis = directions(scaled, transposed.scaled(other, own), rank, seed)
        raw = (scaled @ basis).astype(float)
        squares, vectors = spectrum(raw - raw.mean(0))
        turn = vectors / np.sqrt(squares.sum() / len(raw))
        table = other[:, None] * basis @ turn
        return cls(table.astype(np.float32), (raw.mean(0) @ turn).astype(np.float32))

    def of(self, choices: Sparse) -> np.ndarray:
        own = np.diff(choices.starts).clip(1) ** -OWN_POWER
        return choices.scaled(own, np.ones(choices.width)) @ self.table - self.centre
