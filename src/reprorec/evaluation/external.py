"""A file of another program's predictions or scores, as a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from reprorec.data.ratings import Ratings
from reprorec.data.reader import read_predictions
from reprorec.errors import ReprorecError
from reprorec.models.base import Model

SETTING = ["repeat", "train_users", "given"]


def read_rows(path: Path, ratings: Ratings) -> pd.DataFrame:
    """The file's rows, with `item` as a position and every column of `SETTING` (-1 if empty)."""
    rows = read_predictions(path)
    for column, default in zip(SETTING, (0, -1, -1), strict=True):
        rows[column] = rows[column].fillna(default) if column in rows else default
    for side, ids in (("user", ratings.user_ids), ("item", ratings.item_ids)):
        positions = pd.Index(ids.astype(str)).get_indexer(rows[side])
        if (positions < 0).any():
            stranger = rows[side].to_numpy()[positions < 0][0]
            raise ReprorecError(f"{path}: the data set has no {side} {stranger!r}")
    rows["item"] = positions
    return rows


@dataclass(frozen=True)
class _Column:
    """One column's values, sorted by user * items + item."""

    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, column: str, ratings: Ratings) -> Self | None:
        if column not in rows or rows[column].isna().all():
            return None
        rows = rows[rows[column].notna()]
        users = pd.Index(ratings.user_ids.astype(str)).get_indexer(rows["user"])
        keys = (users * ratings.n_items + rows["item"].to_numpy())[users >= 0]
        order = np.argsort(keys)
        return cls(keys[order], rows[column].to_numpy(float)[users >= 0][order])


class _Answers:
    """The fitted object. It has `predict` and `score` only if the file has those columns."""

    def __init__(self, rows: pd.DataFrame, visible: Ratings, train: Ratings) -> None:
        self.rows, self.visible, self.train = rows, visible, train
        self.predictions = _Column.of(rows, "prediction", visible)
        self.scores = _Column.of(rows, "score", visible)
        if self.predictions:
            self.predict = self._predict
        if self.scores:
            self.score = self._score

    def fold_in(self, given: Ratings) -> "_Answers":
        return _Answers(self.rows, given, self.train)

    def _predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        assert self.predictions
        found = pd.Index(self.predictions.keys).get_indexer(
            users.astype(np.int64) * self.train.n_items + items
        )
        lacking = (found < 0) & (
            self.visible.user_counts[users] * self.train.item_counts[items] > 0
        )
        if lacking.any():
            user, item = users[lacking][0], items[lacking][0]
            raise ReprorecError(
                f"no prediction for {lacking.sum():,} test ratings, such as user "
                f"{self.visible.user_ids[user]!r} and item {self.train.item_ids[item]!r}; "
                "was the file made for these splits?"
            )
        return np.append(self.predictions.values, np.nan)[found]

    def _score(self, users: np.ndarray) -> np.ndarray:
        """Items that the file does not list tie for the last place."""
        assert self.scores
        keys, n_items = self.scores.keys, self.train.n_items
        scores = np.full((len(users), n_items), np.finfo(float).min)
        for row, user in enumerate(users.tolist()):
            own = slice(*np.searchsorted(keys, [user * n_items, (user + 1) * n_items]))
            scores[row, keys[own] % n_items] = self.scores.values[own]
        return scores


class FromFile(Model):
    """Answers with the rows of one repeat and setting."""

    rows: Any

    def learn(self, train: Ratings, seed: int) -> _Answers:
        return _Answers(self.rows, train, train)
