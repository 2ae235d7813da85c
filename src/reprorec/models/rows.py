"""Ratings as the rows of a sparse matrix, in the form that kernels take."""

from dataclasses import dataclass

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.grouping import group


@dataclass(frozen=True)
class Rows:
    """Row r holds the ratings `order[starts[r]:starts[r + 1]]`, whose other side is `others`."""

    starts: np.ndarray
    others: np.ndarray
    order: np.ndarray | slice

    @classmethod
    def by_user(cls, ratings: Ratings) -> "Rows":
        return cls(ratings.starts, ratings.items, slice(None))

    @classmethod
    def by_item(cls, ratings: Ratings) -> "Rows":
        return cls.by(ratings.items, ratings.n_items, ratings.users)

    @classmethod
    def by(cls, rows: np.ndarray, n_rows: int, others: np.ndarray) -> "Rows":
        order, starts = group(rows, n_rows)
        return cls(starts, others[order], order)


def item_level(ratings: Ratings) -> np.ndarray:
    """Each rating's row in a table of items x levels."""
    return ratings.items * np.int32(len(ratings.levels)) + ratings.level_index


def hold_back(train: Ratings, share: float, seed: int) -> tuple[Ratings, Ratings]:
    """Cut a random `share` off the training ratings, for a fit to decide when to stop."""
    held = np.random.default_rng([seed, 1]).permutation(len(train)) < int(share * len(train))
    return train.select(~held), train.select(held)
