"""The E-step that PLSA and variational URP share."""

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.aspects import multinomial_counts
from reprorec.kernels.vector import padded, vectors_of
from reprorec.models.rows import Rows
from reprorec.runtime import over_rows

TINY = 1e-15
"""The floor of a probability: a product of two must stay a normal float32."""


class Aspects:
    """Each rating's class k has the weight `left[user, k] * right[outcome, k]`."""

    def __init__(self, train: Ratings, outcomes: np.ndarray, n_outcomes: int, topics: int) -> None:
        self.topics = topics
        self._users = Rows(train.starts, outcomes, slice(None))
        self._outcomes = Rows.by(outcomes, n_outcomes, train.users)
        self._left, self._right = padded(train.n_users, topics), padded(n_outcomes, topics)
        self.left, self.right = self._left[:, :topics], self._right[:, :topics]

    def user_counts(self) -> tuple[np.ndarray, float]:
        """Each user's expected count in each class, and the sum of the ratings' log weights."""
        return self._counts(self._users, self._left, self._right)

    def outcome_counts(self) -> np.ndarray:
        return self._counts(self._outcomes, self._right, self._left)[0]

    def _counts(self, rows: Rows, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, float]:
        counts, logs = padded(*own.shape), np.empty(len(own))
        vectors = vectors_of(self.topics)
        over_rows(multinomial_counts, rows.starts, rows.others, own, other, counts, logs, vectors)
        return counts[:, : self.topics], float(logs.sum())
