"""The two baselines that rank alike for every user."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.models.base import Model


@dataclass(frozen=True)
class ItemScores:
    values: np.ndarray

    def score(self, users: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.values, (len(users), len(self.values)))

    def fold_in(self, given: Ratings) -> Self:
        return self


@dataclass(frozen=True)
class ItemRatings(ItemScores):
    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.values[items]


class TopPop(Model):
    """Ranks by the number of training ratings."""

    def learn(self, train: Ratings, seed: int) -> ItemScores:
        return ItemScores(train.item_counts.astype(np.float32))


class ItemAvg(Model):
    """Ranks by, and predicts, the item's mean rating; the overall mean if it has none."""

    def learn(self, train: Ratings, seed: int) -> ItemRatings:
        return ItemRatings(train.item_means)
