"""The mean rating, plus a bias for the item and one for the user."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.base import Model, Range


def ridge_means(
    owners: np.ndarray, values: np.ndarray, counts: np.ndarray, penalty: float
) -> np.ndarray:
    """Each owner's mean value, shrunk toward 0."""
    return np.bincount(owners, values, len(counts)) / (counts + penalty)


@dataclass(frozen=True)
class Biases:
    mean: float
    users: np.ndarray
    items: np.ndarray
    user_penalty: float

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + self.users[users] + self.items[items]

    def score(self, users: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.items, (len(users), len(self.items)))

    def fold_in(self, given: Ratings) -> Self:
        rest = given.values - self.mean - self.items[given.items]
        users = ridge_means(given.users, rest, given.user_counts, self.user_penalty)
        return replace(self, users=users)


class Bias(Model):
    """Predicts mean + b_u + b_i, with the biases from alternating ridge steps."""

    rounds_under_given_n = True
    search = {"item_penalty": Range(0.2, 50.0), "user_penalty": Range(0.2, 50.0)}

    item_penalty: PositiveFloat = 5.0
    """The weight of the squared item biases."""
    user_penalty: PositiveFloat = 2.0
    """The weight of the squared user biases."""
    steps: PositiveInt = 10
    """Rounds of the two steps."""

    def learn(self, train: Ratings, seed: int) -> Biases:
        fitted = Biases(train.mean, np.zeros(train.n_users), np.zeros(0), self.user_penalty)
        for _ in range(self.steps):
            rest = train.values - train.mean - fitted.users[train.users]
            items = ridge_means(train.items, rest, train.item_counts, self.item_penalty)
            fitted = replace(fitted, items=items).fold_in(train)
        return fitted
