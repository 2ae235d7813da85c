"""A whole model: each item's mean rating, shrunk toward the overall mean."""

from dataclasses import dataclass

import numpy as np

from reprorec import Model, Range, Ratings


@dataclass
class ItemMeans:
    means: np.ndarray

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.means[items]


class ShrunkMean(Model):
    search = {"strength": Range(0.5, 100.0)}

    strength: float = 10.0

    def learn(self, train: Ratings, seed: int) -> ItemMeans:
        sums = np.bincount(train.items, train.values, train.n_items)
        return ItemMeans((sums + self.strength * train.mean) / (train.item_counts + self.strength))
