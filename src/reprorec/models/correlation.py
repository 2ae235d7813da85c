"""PCC and VS: Eq. 13 to 15 of Jin et al. (2003)."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.models.memory import Block, MemoryBased, ratio
from reprorec.models.rows import Rows


def _deviations(ratings: Ratings) -> np.ndarray:
    deviations = ratings.values - ratings.user_means[ratings.users]
    # A mean of equal ratings can be off in its last bit, which a correlation would blow up to 1.
    deviations[np.abs(deviations) < 1e-9 * np.abs(ratings.values)] = 0
    return deviations


class WeightedDeviations(MemoryBased):
    """Eq. 13: the user's mean, plus a weighted mean of other users' deviations from theirs."""

    search = {"divide_by": ("all", "raters")}

    divide_by: Literal["all", "raters", "signed"] = "all"
    """The absolute weights of all training users; of the item's raters only, as in textbooks; or
    the signed weights of all, as printed."""

    def similarity(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        raise NotImplementedError

    def predictor(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        similarity = self.similarity(train, raters)
        deviations, ones = _deviations(train)[raters.order], np.ones(len(train))

        def predict(block: Block) -> np.ndarray:
            weights, active = similarity(block), block.active
            if self.divide_by == "raters":
                below = block.over_raters(np.abs(weights), ones)
            else:
                below = (np.abs(weights) if self.divide_by == "all" else weights).sum(1)[block.rows]
            means = ratio(block.own_sums(active.values)[:, 0], active.user_counts)
            return means[block.rows] + ratio(block.over_raters(weights, deviations), below)

        return predict


class PCC(WeightedDeviations):
    """Weights are Pearson correlations over the items that both users rated (Eq. 14)."""

    def similarity(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        theirs = _deviations(train)[raters.order]
        squares, ones = theirs**2, np.ones(len(train))

        def weights(block: Block) -> np.ndarray:
            own = _deviations(block.active)
            norms = block.overlap(own**2, ones) * block.overlap(np.ones(len(own)), squares)
            return ratio(block.overlap(own, theirs), np.sqrt(norms))

        return weights


class VS(WeightedDeviations):
    """Weights are cosines of the rating vectors, with 0 for a missing rating (Eq. 15)."""

    def similarity(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        def unit(ratings: Ratings) -> np.ndarray:
            norms = np.sqrt(np.bincount(ratings.users, ratings.values**2, ratings.n_users))
            return ratio(ratings.values, norms[ratings.users])

        theirs = unit(train)[raters.order]
        return lambda block: block.overlap(unit(block.active), theirs)
