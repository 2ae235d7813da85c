"""The decoupled model of preferences and ratings: Jin, Si, Zhai and Callan (2003)."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.models.memory import Block, MemoryBased, ratio
from reprorec.models.rows import Rows

LOG_ZERO = -1e30
"""Stands for log 0, so that a count of 0 times it is 0."""


def level_counts(ratings: Ratings) -> np.ndarray:
    """C(R, y) of Eq. 5, as users x levels."""
    n_levels = len(ratings.levels)
    cells = ratings.users.astype(np.int64) * n_levels + ratings.level_index
    counts = np.bincount(cells, minlength=ratings.n_users * n_levels)
    return counts.reshape(-1, n_levels).astype(float)


def preferences(shares: np.ndarray) -> np.ndarray:
    """Eq. 2: the preference that each level stands for, from a user's share of each level."""
    return shares.cumsum(-1) - shares / 2


def _shares(counts: np.ndarray) -> np.ndarray:
    return ratio(counts, counts.sum(1, keepdims=True))


def _log(shares: np.ndarray) -> np.ndarray:
    return np.log(shares, out=np.full_like(shares, LOG_ZERO), where=shares > 0)


def _smoothed(counts: np.ndarray, their_shares: np.ndarray) -> np.ndarray:
    """Eq. 11, with the rating similarities of Eq. 6 and 7. No one fits a user better than they."""
    own = _shares(counts)
    weights = np.exp(counts @ _log(their_shares).T - (counts * _log(own)).sum(1, keepdims=True))
    return _shares(own + weights @ their_shares)


class Decoupled(MemoryBased):
    """Turn ratings into preferences, average those of like-minded users, and turn back."""

    search = {"smooth": (True, False), "default": ("user", "item")}

    smooth: bool = True
    """Smooth the user's shares of the levels with those of users who rate alike (Eq. 11)."""
    default: Literal["user", "item"] = "user"
    """A missing preference in Eq. 10 is 0.5, or the mean preference of the item's raters."""
    average_over: Literal["raters", "all"] = "raters"
    """Who counts in Eq. 12: the item's raters, or as printed all users, the others with 0.5."""
    decode: Literal["nearest", "gaussian"] = "nearest"
    """Predict the level with the nearest preference, or as printed the likeliest by Eq. 4."""

    def predictor(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        their_shares = _shares(level_counts(train))
        theirs = preferences(their_shares)[train.users, train.level_index]
        default = np.full(len(train), 0.5)
        if self.default == "item":
            default = np.bincount(train.items, theirs)[train.items] / train.item_counts[train.items]
        # Eq. 10 over the same product with every preference missing, which is alike for all users.
        log_gain = np.log(theirs / default)[raters.order]
        above_neutral, ones = theirs[raters.order] - 0.5, np.ones(len(train))

        def predict(block: Block) -> np.ndarray:
            active, counts = block.active, level_counts(block.active)
            shares = _smoothed(counts, their_shares) if self.smooth else _shares(counts)
            mu = preferences(shares)
            logs = block.overlap(mu[active.users, active.level_index], log_gain)
            weights = np.exp(logs - logs.max(1, keepdims=True))
            if self.average_over == "raters":
                below = block.over_raters(weights, ones)
            else:
                below = weights.sum(1)[block.rows]
            preference = 0.5 + ratio(block.over_raters(weights, above_neutral), below)  # Eq. 12

            misfit = np.abs(preference[:, None] - mu[block.rows])
            if self.decode == "gaussian":
                sigma = np.maximum(shares, 1e-9)
                misfit = np.log(sigma)[block.rows] + (misfit / sigma[block.rows]) ** 2 / 2
            # A tie goes to the lower level, whatever the rounding.
            return train.levels[(misfit + 1e-12 * np.arange(len(train.levels))).argmin(1)]

        return predict
