"""The settings of the two protocols, and the splits that they draw."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.seeds import derive_seed
from reprorec.settings import Settings

Sizes = Annotated[
    tuple[PositiveInt, ...], Field(min_length=1), AfterValidator(lambda s: tuple(sorted(set(s))))
]
Split = dict[str, np.ndarray]


def _turns(ratings: Ratings, keys: np.ndarray) -> np.ndarray:
    """Each rating's place among its user's ratings, in the order of `keys`."""
    turns = np.empty(len(ratings), np.int32)
    order = np.lexsort((keys, ratings.users))
    turns[order] = np.arange(len(ratings)) - ratings.starts[ratings.users]
    return turns


class Holdout(Settings):
    """The protocol of Barbieri et al. (2011): hide some of the ratings."""

    split: Literal["random", "time", "leave-one-out", "leave-last-out", "files"] = "random"
    """Hide a random share; the latest share; one random rating a user; each user's latest; or the
    ratings of the data set's `test` file."""
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.2
    """The share that `random` and `time` hide."""
    repeats: PositiveInt = 5
    """How many splits; one, if the split is not random."""
    candidates: Sizes = (250, 500, 750, 1000)
    """How many unrated items a list is chosen from; all that there are, if those are fewer."""
    list_length: Annotated[int, Field(gt=0, le=100)] = 20
    """Lists of 1 up to this many items are measured."""

    @property
    def n_repeats(self) -> int:
        return self.repeats if self.split in ("random", "leave-one-out") else 1

    def draw(self, ratings: Ratings, seed: int, name: str, repeat: int) -> Split:
        random = np.random.default_rng(derive_seed(seed, name, repeat, "holdout split"))
        if self.split == "files":
            raise ReprorecError(f"{name}: split 'files' needs a `test` file")
        if self.split == "random":
            test = np.arange(len(ratings)) < round(self.test_share * len(ratings))
            random.shuffle(test)
        elif self.split == "leave-one-out":
            counts = ratings.user_counts
            test = np.zeros(len(ratings), bool)
            test[ratings.starts[:-1][counts > 1] + random.integers(counts[counts > 1])] = True
        elif ratings.times is None or np.ptp(ratings.times) == 0:
            raise ReprorecError(f"{name}: split {self.split!r} needs a time column that varies")
        elif self.split == "time":
            test = ratings.times > np.quantile(ratings.times, 1 - self.test_share, method="lower")
        else:  # Equal times fall in random order.
            lots = random.permutation(len(ratings))
            recency = np.empty(len(ratings), np.int64)
            recency[np.lexsort((lots, ratings.times))[::-1]] = np.arange(len(ratings))
            test = (_turns(ratings, recency) == 0) & (ratings.user_counts[ratings.users] > 1)
        if test.all() or not test.any():
            side = "training" if test.any() else "test"
            raise ReprorecError(f"{name}: split {self.split!r} leaves no {side} ratings")
        return {"test": test}

    @staticmethod
    def parts(ratings: Ratings, split: Split) -> tuple[Ratings, Ratings]:
        """The training and the test ratings."""
        return ratings.select(~split["test"]), ratings.select(split["test"])


class GivenN(Settings):
    """The protocol of Jin et al. (2003): some users train, and the others show a few ratings."""

    train_users: Sizes | None = None
    """Numbers of training users; if empty, a fifth and two fifths of all, at most 200 and 400."""
    given: Sizes = (5, 10, 20)
    """How many ratings a test user shows. The sets are nested."""
    repeats: PositiveInt = 5
    """How many draws."""
    shuffle: bool = True
    """Put the users in a new random order in each repeat; otherwise the lowest ids train."""
    users: PositiveInt = 2000
    """At most this many users take part in a repeat."""
    min_ratings: PositiveInt = 1
    """Only users with at least this many ratings take part."""

    def fitted_to(self, ratings: Ratings) -> tuple[Self | None, list[str]]:
        """These settings without those that the data cannot meet, and the reason for each."""
        if len(ratings.levels) == 1:
            return None, ["Given-N is left out: with one level there is no rating to predict."]
        counts = ratings.user_counts[ratings.user_counts >= self.min_ratings]
        n = min(len(counts), self.users)
        wanted = self.train_users or sorted({max(1, min(m * n // 5, m * 200)) for m in (1, 2)})
        train_users = tuple(size for size in wanted if size < n)
        given = tuple(size for size in self.given if (counts > size).any())
        reasons = [
            f"{size} training users are left out: only {n} users take part."
            for size in wanted
            if size not in train_users
        ] + [
            f"{size} given items are left out: nobody has more than {size} ratings."
            for size in self.given
            if size not in given
        ]
        update = {"train_users": train_users, "given": given}
        return self.model_copy(update=update) if train_users and given else None, reasons

    @property
    def n_repeats(self) -> int:
        return self.repeats

    def draw(self, ratings: Ratings, seed: int, name: str, repeat: int) -> Split:
        """The users in order, their ratings, and the turn at which each rating is shown."""
        random = np.random.default_rng(derive_seed(seed, name, repeat, "given-n split"))
        users = np.flatnonzero(ratings.user_counts >= self.min_ratings)
        users = (random.permutation(users) if self.shuffle else users)[: self.users]
        rows = np.flatnonzero(np.isin(ratings.users, users))
        turns = _turns(ratings.select(rows), random.permutation(len(rows)))
        return {"users": users, "rows": rows, "turns": turns}

    @staticmethod
    def training(ratings: Ratings, split: Split, train_users: int) -> Ratings:
        trains = np.isin(ratings.users[split["rows"]], split["users"][:train_users])
        return ratings.select(split["rows"][trains])

    @staticmethod
    def testing(
        ratings: Ratings, split: Split, train_users: int, given: int
    ) -> tuple[Ratings, Ratings]:
        """The shown and the hidden ratings of the test users who have something to hide."""
        testers = split["users"][train_users:]
        testers = testers[ratings.user_counts[testers] > given]
        tests = np.isin(ratings.users[split["rows"]], testers)
        shown = split["turns"] < given
        return ratings.select(split["rows"][tests & shown]), ratings.select(
            split["rows"][tests & ~shown]
        )
