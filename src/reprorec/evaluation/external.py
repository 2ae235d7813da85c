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


def _users_of(rows: pd.DataFrame, ratings: Ratings) -> np.ndarray:
    """Each row's user as a position; -1 if `ratings` lacks it."""
    return pd.Index(ratings.user_ids.astype(str)).get_indexer(rows["user"])


def _pairs(users: np.ndarray, items: np.ndarray, ratings: Ratings) -> pd.Index:
    return pd.Index(users.astype(np.int64) * ratings.n_items + items)


def _refuse_other_splits(rows: pd.DataFrame, visible: Ratings) -> None:
    """A model made for other splits has learnt from some test ratings. What shows it is that its
    file lists pairs that are visible now."""
    listed = _pairs(_users_of(rows, visible), rows["item"].to_numpy(), visible)
    if (seen := listed.isin(_pairs(visible.users, visible.items, visible))).any():
        user, item = rows.loc[seen, ["user", "item"]].iloc[0]
        raise ReprorecError(
            f"{seen.sum():,} rows are of pairs that the model learns from, such as user {user!r} "
            f"and item {visible.item_ids[item]!r}. Leave those out. If you did, the file was made "
            "for other splits: export them again"
        )


def refuse_telling_scores(rows: pd.DataFrame, train: Ratings, test: Ratings) -> None:
    """Unlisted items rank last, so listing the test pairs and few others gives the answer away."""
    if "score" not in rows:
        return
    users, items = _users_of(rows, train), rows["item"].to_numpy()
    scored = _pairs(users, items, train)[rows["score"].notna() & ~train.is_cold(users, items)]
    asked = _pairs(test.users, test.items, train)[~train.is_cold(test.users, test.items)]
    hits, rated = scored.isin(asked).sum(), train.user_counts[test.user_counts > 0]
    others = (np.count_nonzero(train.item_counts) - rated[rated > 0]).sum() - len(asked)
    if hits and hits in (len(scored), len(asked)) and len(scored) - hits < others / 2:
        raise ReprorecError(
            "the pairs that have a `score` single out the test pairs, which gives the answer "
            "away. Score each user's unrated items, or the best of them; or drop that column"
        )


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
        users = _users_of(rows, ratings)
        keys = _pairs(users, rows["item"].to_numpy(), ratings).to_numpy()[users >= 0]
        order = np.argsort(keys)
        return cls(keys[order], rows[column].to_numpy(float)[users >= 0][order])


class _Answers:
    """The fitted object. It has `predict` and `score` only if the file has those columns."""

    def __init__(self, rows: pd.DataFrame, visible: Ratings, train: Ratings) -> None:
        _refuse_other_splits(rows, visible)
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
        found = pd.Index(self.predictions.keys).get_indexer(_pairs(users, items, self.train))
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
