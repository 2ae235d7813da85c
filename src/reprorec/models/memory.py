"""The fitted form of the memory-based models, which compare a user with every training user."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.grouping import group
from reprorec.kernels.sparse import sampled_times_dense, times_sparse
from reprorec.models.base import Model, Size
from reprorec.models.rows import Rows
from reprorec.runtime import in_parallel

BLOCK_CELLS = 250_000
"""Users are compared in blocks of about this many pairs, so memory never is users x users."""


class Block:
    """Some `active` users, their visible ratings, and the (user, item) pairs to predict.

    `rows` says which of the block's users each pair belongs to. Values of training ratings are
    in the order of `raters`.
    """

    def __init__(
        self, raters: Rows, active: Ratings, rows: np.ndarray, items: np.ndarray, n: int
    ) -> None:
        self.raters, self.active, self.rows, self.items = raters, active, rows, items
        self.shape = (active.n_users, n)

    def overlap(self, own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """Active x training users: the sum of own * theirs over the items that both rated."""
        out, active, raters = np.zeros(self.shape), self.active, self.raters
        times_sparse(active.starts, active.items, own, raters.starts, raters.others, theirs, out)
        return out

    def over_raters(self, weights: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        """For each pair: the sum of weight * theirs over the training users who rated the item."""
        out, raters = np.empty(len(self.items)), self.raters
        sampled_times_dense(
            raters.starts, raters.others, theirs, weights, self.items, self.rows, out
        )
        return out

    def own_sums(self, values: np.ndarray) -> np.ndarray:
        """A column with the sum of `values` over each active user's ratings."""
        return np.bincount(self.active.users, values, self.active.n_users)[:, None]


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """above / below, and 0 where `below` is 0."""
    return np.divide(above, below, out=np.zeros_like(above), where=below != 0)


class MemoryBased(Model):
    def predictor(self, train: Ratings, raters: Rows) -> Callable[[Block], np.ndarray]:
        """Prepare what depends on training alone; return what predicts the pairs of a block."""
        raise NotImplementedError

    def learn(self, train: Ratings, seed: int) -> "Memory":
        return Memory(self, train, train)

    def memory_mb(self, size: Size) -> float:
        return 100 + size.ratings * (60 + 8 * size.levels) / 1e6

    def seconds(self, size: Size) -> float:
        return size.ratings**2 / size.items * 4e-9


@dataclass(frozen=True)
class Memory:
    model: MemoryBased
    train: Ratings
    active: Ratings

    @cached_property
    def _prepared(self) -> tuple[Rows, Callable[[Block], np.ndarray], int]:
        train = self.train.compact_users()
        raters = Rows.by_item(train)
        return raters, self.model.predictor(train, raters), train.n_users

    def fold_in(self, given: Ratings) -> Self:
        return replace(self, active=given)

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        raters, predict_block, n_train = self._prepared
        active, out = self.active, np.empty(len(users))
        order, starts = group(users, active.n_users)
        asked = np.flatnonzero(np.diff(starts))
        size = max(1, BLOCK_CELLS // n_train)

        def predict_users(first: int) -> None:
            members = asked[first : first + size]
            pairs = order[starts[members[0]] : starts[members[-1] + 1]]
            span = np.arange(active.starts[members[0]], active.starts[members[-1] + 1])
            visible = active.select(span[np.isin(active.users[span], members)])
            own_rows = np.searchsorted(members, visible.users).astype(np.int32)
            visible = replace(visible, users=own_rows, user_ids=active.user_ids[members])
            rows = np.arange(len(members)).repeat(starts[members + 1] - starts[members])
            out[pairs] = predict_block(Block(raters, visible, rows, items[pairs], n_train))

        in_parallel(predict_users, range(0, len(asked), size))
        return out
