"""Choice-MF: Bayesian matrix factorisation in which who rated what shapes the ratings."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.base import Range, Size
from reprorec.models.bayesian_mf import BayesianMF, Posterior
from reprorec.models.choices import Profiles, item_coordinates
from reprorec.models.item_knn import BLOCK_CELLS, nearest
from reprorec.models.item_weights import Sparse
from reprorec.models.rows import Rows
from reprorec.runtime import in_parallel

TASTES = 16
"""The rank of the part of the choices that counts as broad taste, not as a tie between items."""
TIE_PRIOR = 20.0
"""Added to each item's variance, in raters, so that a few shared raters make no tie."""


def ties(train: Ratings, neighbours: int, seed: int) -> Sparse:
    """The cubed correlations of items that are chosen together more than tastes explain."""
    ones = np.ones(len(train))
    by_user, by_item = Sparse.by_user(train, ones), Sparse.by_item(train, ones)
    tastes = item_coordinates(train, ones, TASTES, seed)
    scales = ((train.item_counts - (tastes**2).sum(1)).clip(0) + TIE_PRIOR).astype("f4") ** -0.5

    def correlations(items: np.ndarray) -> np.ndarray:
        covariances = by_item.take(items) @ by_user - tastes[items] @ tastes.T
        return covariances * scales[items, None] * scales

    kept = nearest(correlations, train.n_items, neighbours)
    return replace(kept, values=kept.values.clip(0) ** 3)


@dataclass(frozen=True)
class Corrected:
    """The factors' rating, plus a shrunk mean of the user's errors on the items tied to this."""

    factors: Posterior
    profiles: Profiles
    ties: Sparse | None
    shrinkage: float
    visible: Ratings

    @cached_property
    def _errors(self) -> Sparse:
        seen = self.visible
        return Sparse.by_user(seen, seen.values - self.factors.predict(seen.users, seen.items))

    def _corrections(self, users: np.ndarray, ties: Sparse) -> np.ndarray:
        errors = self._errors.take(users)
        rated = replace(errors, values=np.ones_like(errors.values))
        return errors @ ties / (rated @ ties + self.shrinkage)

    def score(self, users: np.ndarray) -> np.ndarray:
        ratings = self.factors.mean + self.factors.spread * self.factors.score(users)
        return ratings + self._corrections(users, self.ties) if self.ties else ratings

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        ratings = self.factors.predict(users, items)
        if not (ties := self.ties):
            return ratings
        pairs = Rows.by(users, self.visible.n_users, items)
        asked, size = np.flatnonzero(np.diff(pairs.starts)), max(1, BLOCK_CELLS // ties.width)

        def correct(first: int) -> None:
            block = asked[first : first + size]
            own = np.asarray(pairs.order)[pairs.starts[block[0]] : pairs.starts[block[-1] + 1]]
            rows = np.searchsorted(block, users[own])
            ratings[own] += self._corrections(block, ties)[rows, items[own]]

        in_parallel(correct, range(0, len(asked), size))
        return ratings

    def fold_in(self, given: Ratings) -> Self:
        profiles = self.profiles.of(Sparse.by_user(given, np.ones(len(given))))
        return replace(self, factors=self.factors.fold_in(given, profiles), visible=given)


class ChoiceMF(BayesianMF):
    """Bayesian MF whose prior means are regressions on who rated what, with a noise level for
    each user and a correction from items that are chosen together."""

    search = {
        "topics": Range(16, 32),
        "noise_prior": Range(4.0, 200.0),
        "shrinkage": Range(0.002, 0.05),
    }

    sweeps: PositiveInt = 120
    """Sweeps of the sampler. The first fifth is burn-in."""
    use_choices: bool = True
    """Whether the prior means depend on who rated what."""
    choice_topics: Annotated[int, Field(gt=0, le=1024)] = 128
    """How many numbers sum up a user's items, or an item's raters."""
    personal_noise: bool = True
    """Whether each user has a noise level of their own."""
    noise_prior: PositiveFloat = 15.0
    """How many ratings' worth of belief there is that a user's noise level is the common one."""
    neighbours: NonNegativeInt = 100
    """How many tied items can correct a rating; 0 for no correction."""
    shrinkage: Annotated[float, Field(ge=1e-6)] = 0.01
    """Added to the sum of the ties, so that weak ones correct little."""

    def learn(self, train: Ratings, seed: int) -> Corrected:
        ones, rank = np.ones(len(train)), self.choice_topics if self.use_choices else 0
        by_user, by_item = Sparse.by_user(train, ones), Sparse.by_item(train, ones)
        users = Profiles.learn(by_user, by_item, rank, seed)
        items = Profiles.learn(by_item, by_user, rank, seed)
        noise_prior = self.noise_prior if self.personal_noise else None
        factors = self.sample(train, seed, users.of(by_user), items.of(by_item), noise_prior)
        tied = ties(train, self.neighbours, seed) if self.neighbours else None
        return Corrected(factors, users, tied, self.shrinkage, train)

    def memory_mb(self, size: Size) -> float:
        profiles = 50 * (size.users + size.items + self.choice_topics) * self.choice_topics
        tied = 50 * size.items * min(self.neighbours, size.items)
        return super().memory_mb(size) + 80 + (50 * size.ratings + profiles + tied) / 1e6

    def seconds(self, size: Size) -> float:
        tied = size.ratings**2 / size.users * 4e-9 + size.items**2 * 1e-8
        return 1.3 * super().seconds(size) + tied * (self.neighbours > 0)
