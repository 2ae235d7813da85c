"""A fitted model as users meet it: their own ids in, their own ids out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.kernels.ranking import top_items
from reprorec.models import inference
from reprorec.models.saving import read_object, write_object
from reprorec.runtime import running


class _Positions:
    """Where each id stands among `ids`; -1 for an unknown one."""

    def __init__(self, ids: np.ndarray) -> None:
        self._by_text = {str(one): position for position, one in enumerate(ids)}

    def of(self, one: Any) -> int:
        position = self._by_text.get(str(one), -1)
        # pandas turns whole numbers into floats, as in `frame.values` or `iterrows`.
        if position < 0 and isinstance(one, float | np.floating) and one.is_integer():
            if np.spacing(np.abs(one)) > 1:
                raise ReprorecError(f"the id {one} is a float; give ids as integers or text")
            return self.of(int(one))
        return position

    def of_each(self, ids: Any) -> np.ndarray:
        return np.array([self.of(one) for one in np.array(ids, object, ndmin=1).tolist()], np.int32)


@dataclass(frozen=True, eq=False, repr=False)
class Recommender:
    """What `Model.fit` returns. An id matches by its text, so `7` and `7.0` find the user `"7"`."""

    model: Any
    fitted: Any
    train: Ratings
    seed: int

    def __repr__(self) -> str:
        return f"<{self.model!r} fitted to {len(self.train):,} ratings>"

    @cached_property
    def _users(self) -> _Positions:
        return _Positions(self.train.user_ids)

    @cached_property
    def _items(self) -> _Positions:
        return _Positions(self.train.item_ids)

    def predict(self, users: Any, items: Any) -> np.ndarray:
        """A rating for each (user, item) pair. One id on either side pairs with all of the other.

        An unknown item gets the user's mean, an unknown user the item's, and both the overall mean.
        """
        if not hasattr(self.fitted, "predict"):
            raise ReprorecError(f"{type(self.model).__name__} ranks items; it predicts no ratings")
        user, item = self._users.of_each(users), self._items.of_each(items)
        if len(user) != len(item) and 1 not in (len(user), len(item)):
            raise ReprorecError(f"predict got {len(user)} users and {len(item)} items")
        user, item = np.broadcast_arrays(user, item)
        train, known = self.train, (user >= 0) & (item >= 0)
        ratings = np.where(item >= 0, train.item_means[item], train.mean)
        ratings = np.where((user >= 0) & (item < 0), train.user_means[user], ratings)
        with running():
            ratings[known] = inference.predict(self.fitted, train, user[known], item[known])
        return ratings

    def recommend(
        self, user: Any = None, n: int = 10, ratings: Mapping[Any, float] | None = None
    ) -> list[Any]:
        """The ids of the `n` best items that the user has not rated, best first.

        For a new user, give their `ratings` by item id in place of `user`.
        """
        if (user is None) == (ratings is None):
            raise ReprorecError("recommend takes either a user or the ratings of a new user")
        if n < 1:
            raise ReprorecError(f"n must be at least 1, not {n}")
        if ratings is None and self._users.of(user) < 0:
            raise ReprorecError(f"unknown user {user!r}; for a new user, give their ratings")
        with running():
            fitted, visible, position = self.fitted, self.train, self._users.of(user)
            if ratings is not None:
                visible, position = self._new_user(ratings), 0
                fitted = inference.fold_in(self.model, fitted, self.train, visible, self.seed)
            users = np.array([position], np.int32)
            scores = inference.unseen_scores(fitted, self.train, visible, users)
        top = np.empty((1, min(n, visible.n_items)), np.int32)
        top_items(scores, users, 0, top)
        return self.train.item_ids[top[top >= 0]].tolist()

    def _new_user(self, ratings: Mapping[Any, float]) -> Ratings:
        scale = self.train.scale
        if len(ratings) == 0:
            raise ReprorecError("a new user needs at least one rating")
        for item, value in ratings.items():
            if self._items.of(item) < 0:
                raise ReprorecError(f"unknown item {item!r}")
            if not scale.low <= value <= scale.high:
                raise ReprorecError(
                    f"item {item!r}: {value} is outside {scale.low:g} to {scale.high:g}"
                )
        rated = {self._items.of(item): float(value) for item, value in ratings.items()}
        items = sorted(rated)
        return replace(
            self.train,
            users=np.zeros(len(items), np.int32),
            items=np.array(items, np.int32),
            values=np.array([rated[item] for item in items]),
            user_ids=np.array(["new user"], dtype=object),
            times=None,
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write one `.npz` file, which holds the training ratings too. `load` reads it."""
        write_object(Path(path), self)


def load(path: str | PathLike[str], classes: Iterable[type] = ()) -> Recommender:
    """Read a saved model. For a model of your own, list its classes: a file never imports code."""
    return read_object(Path(path), classes)
