"""Personality diagnosis (Pennock et al. 2000): Eq. 16 and 17 of Jin et al. (2003)."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from reprorec.data.ratings import Ratings
from reprorec.models.base import Range
from reprorec.models.memory import Block, MemoryBased
from reprorec.models.rows import Rows


class PD(MemoryBased):
    """The user is one of the training users, seen through Gaussian noise.

    A training user's missing rating is that user's mean. Each sum below starts from "everything
    is missing", and corrects for the ratings that are there.
    """

    search = {"sigma": Range(0.3, 5.0)}

    sigma: PositiveFloat = 1.0
    """The standard deviation of the noise."""
    combine: Literal["sum", "product"] = "sum"
    """How Eq. 17 combines the training users: the paper prints a product."""

    def predictor(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        means, values = train.user_means, train.values[raters.order]
        their_means = means[raters.others]
        shift, square_shift = values - their_means, values**2 - their_means**2

        def closeness(ratings: np.ndarray) -> np.ndarray:
            logs = -((train.levels[:, None] - ratings) ** 2) / (2 * self.sigma**2)
            return np.exp(logs) if self.combine == "sum" else logs

        if_missing = closeness(means)
        corrections = closeness(values) - closeness(their_means)

        def predict(block: Block) -> np.ndarray:
            own = block.active.values
            distance = (
                block.active.user_counts[:, None] * means**2 - 2 * block.own_sums(own) * means
            )
            distance += block.overlap(np.ones(len(own)), square_shift)
            distance -= 2 * block.overlap(own, shift)
            weights = np.exp((distance.min(1, keepdims=True) - distance) / (2 * self.sigma**2))
            if self.combine == "product":  # Then Eq. 16 is the same factor for every level.
                weights = np.ones_like(weights)
            chances = (if_missing @ weights.T)[:, block.rows]
            chances += [block.over_raters(weights, correction) for correction in corrections]
            return train.levels[chances.argmax(0)]

        return predict
