"""The fitted form of every latent-class model: theta, phi and epsilon.

`theta[u, k]` is user u's share of community k, `phi[i, k]` the chance that the community picks
item i, and `epsilon[i, r, k]` the chance that it gives the item level r.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.sparse import paired_dots, times_dense
from reprorec.kernels.vector import pad
from reprorec.models.rows import Rows
from reprorec.runtime import over_rows

FOLD_IN_STEPS = 30
SHRINKAGE = 5
"""Hofmann's (2003) q: the weight of the overall mean and variance in each user's own."""


def normalised(weights: np.ndarray, axis: int) -> np.ndarray:
    return weights / weights.sum(axis, keepdims=True)


def softmax(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's shares, and the log of its sum."""
    peak = logs.max(1, keepdims=True)
    weights = np.exp(logs - peak)
    sums = weights.sum(1, keepdims=True)
    return weights / sums, (peak + np.log(sums))[:, 0]


def row_sums(rows: Rows, table: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each row, the sum of `table[other]` over its ratings, each with a weight."""
    weights = np.ones(len(rows.others)) if weights is None else weights
    out = np.zeros((len(rows.starts) - 1, table.shape[1]))
    over_rows(times_dense, rows.starts, rows.others, weights, np.asarray(table, float, "C"), out)
    return out


def phi_from_raters(train: Ratings, theta: np.ndarray) -> np.ndarray:
    """For a model of ratings alone: phi in proportion to the theta of each item's raters."""
    return normalised(row_sums(Rows.by_item(train), theta) + 1e-12, 0)


@dataclass(frozen=True)
class Levels:
    """A multinomial over the rating levels for each item and community."""

    epsilon: np.ndarray
    levels: np.ndarray
    relevant: np.ndarray

    @classmethod
    def of(cls, epsilon: np.ndarray, train: Ratings) -> Self:
        relevant = train.levels > train.mean
        relevant[-1] = True
        return cls(epsilon, train.levels, relevant)

    def means(self) -> np.ndarray:
        return self.levels @ self.epsilon

    def relevance(self) -> np.ndarray:
        return self.epsilon[:, self.relevant].sum(1)

    def likelihood(self, ratings: Ratings) -> np.ndarray:
        return self.epsilon[ratings.items, ratings.level_index]

    def on_scale(self, means: np.ndarray, users: np.ndarray) -> np.ndarray:
        return means

    def for_users_of(self, ratings: Ratings) -> Self:
        return self


@dataclass(frozen=True)
class ZScores:
    """Each user's mean and spread, shrunk toward those of all training ratings."""

    overall_mean: float
    overall_variance: float
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, ratings: Ratings, overall: "ZScores | None" = None) -> Self:
        mean = overall.overall_mean if overall else ratings.mean
        variance = overall.overall_variance if overall else float(ratings.values.var()) or 1.0

        def shrunk(values: np.ndarray, toward: float) -> np.ndarray:
            sums = np.bincount(ratings.users, values, ratings.n_users)
            return (sums + SHRINKAGE * toward) / (ratings.user_counts + SHRINKAGE)

        centre = shrunk(ratings.values, mean)
        squares = (ratings.values - centre[ratings.users]) ** 2
        return cls(mean, variance, centre, np.sqrt(shrunk(squares, variance)))

    def __call__(self, ratings: Ratings) -> np.ndarray:
        return (ratings.values - self.centre[ratings.users]) / self.spread[ratings.users]


@dataclass(frozen=True)
class Gaussians:
    """A Gaussian over z-scores for each item and community."""

    mean: np.ndarray
    variance: np.ndarray
    z_scores: ZScores

    def means(self) -> np.ndarray:
        return self.mean

    def relevance(self) -> np.ndarray:
        """The chance of a rating above the user's own mean."""
        from scipy.special import ndtr

        return ndtr(self.mean / np.sqrt(self.variance))

    def likelihood(self, ratings: Ratings) -> np.ndarray:
        error = self.z_scores(ratings)[:, None] - self.mean[ratings.items]
        variance = self.variance[ratings.items]
        return np.exp(-(error**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)

    def on_scale(self, means: np.ndarray, users: np.ndarray) -> np.ndarray:
        return self.z_scores.centre[users] + self.z_scores.spread[users] * means

    def for_users_of(self, ratings: Ratings) -> Self:
        return replace(self, z_scores=ZScores.of(ratings, self.z_scores))


@dataclass(frozen=True, kw_only=True)
class Tastes:
    """Communities that pick items."""

    theta: np.ndarray
    phi: np.ndarray
    prior: np.ndarray
    """Dirichlet pseudo-counts of theta; if `exclusive`, the share of users in each community."""
    exclusive: bool = False
    """Whether all of a user's ratings come from one community."""
    trace: np.ndarray
    """The fit's objective per rating at each step; NaN where it was not measured."""

    @cached_property
    def _theta(self) -> np.ndarray:
        return pad(self.theta)

    @cached_property
    def _appeal(self) -> np.ndarray:
        return np.ascontiguousarray(self.appeal().T, np.float32)

    def appeal(self) -> np.ndarray:
        """What each community ranks the items by."""
        return self.phi

    def score(self, users: np.ndarray) -> np.ndarray:
        return self.theta[users].astype(np.float32) @ self._appeal

    def likelihood(self, ratings: Ratings) -> np.ndarray:
        """Each rating's chance under each community."""
        return self.phi[ratings.items]

    def fold_in(self, given: Ratings) -> Self:
        likelihood = self.likelihood(given).astype(float) + 1e-300
        each = Rows(given.starts, np.arange(len(given), dtype=np.int32), slice(None))
        if self.exclusive:
            theta, _ = softmax(np.log(self.prior) + row_sums(each, np.log(likelihood)))
        else:
            theta = np.tile(normalised(self.prior, 0), (given.n_users, 1))
            for _ in range(FOLD_IN_STEPS):
                responsibility = normalised(theta[given.users] * likelihood, 1)
                theta = normalised(self.prior + row_sums(each, responsibility), 1)
        return replace(self, theta=theta)


@dataclass(frozen=True, kw_only=True)
class Communities(Tastes):
    """Communities that also rate what they pick."""

    ratings: Levels | Gaussians
    selects: bool
    """Whether the choice of items is a part of the model ("free prediction")."""
    weigh_by_selection: bool = False
    """Whether a prediction takes the choice of the item as evidence on the community."""

    def appeal(self) -> np.ndarray:
        return self.phi * self.ratings.relevance() if self.selects else self.phi

    @cached_property
    def _weighted_means(self) -> tuple[np.ndarray, np.ndarray]:
        weights = self.phi if self.weigh_by_selection else np.ones_like(self.phi)
        return pad(weights * self.ratings.means()), pad(weights)

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        sums, weights = (paired_dots(self._theta, users, t, items) for t in self._weighted_means)
        return self.ratings.on_scale(sums / weights, users)

    def likelihood(self, ratings: Ratings) -> np.ndarray:
        of_rating = self.ratings.likelihood(ratings)
        return of_rating * self.phi[ratings.items] if self.selects else of_rating

    def fold_in(self, given: Ratings) -> Self:
        return Tastes.fold_in(replace(self, ratings=self.ratings.for_users_of(given)), given)
