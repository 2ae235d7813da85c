"""One community for each user, fitted by EM: the mixture of multinomials and both UCMs."""

from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.base import Model, Range, Size, Topics
from reprorec.models.communities import (
    Communities,
    Gaussians,
    Levels,
    ZScores,
    normalised,
    phi_from_raters,
    row_sums,
    softmax,
)
from reprorec.models.epsilon import Epsilon
from reprorec.models.rows import Rows
from reprorec.runtime import iterate


class _LevelEmission:
    """epsilon, with `smoothing` pseudo-counts at each level."""

    def __init__(self, train: Ratings, smoothing: float) -> None:
        self.epsilon = Epsilon(train, smoothing)
        cells = self.epsilon.cell_of
        self.by_user = Rows(train.starts, cells, slice(None))
        self.by_cell = Rows.by(cells, len(self.epsilon.items), train.users)
        self.ones = np.ones(len(train))

    def maximise(self, theta: np.ndarray) -> tuple[np.ndarray, float]:
        """The M-step. Returns each item's expected count, and the emission's log prior."""
        self.epsilon.update(row_sums(self.by_cell, theta, self.ones))
        return self.epsilon.item_counts, self.epsilon.log_prior

    def log_likelihood(self, log_phi: np.ndarray) -> np.ndarray:
        return row_sums(self.by_user, self.epsilon.logs + log_phi[self.epsilon.items], self.ones)

    def fitted(self) -> Levels:
        return self.epsilon.in_full()


class _GaussianEmission:
    """A Gaussian over z-scores, with `smoothing` pseudo-ratings of mean 0 and variance 1."""

    def __init__(self, train: Ratings, smoothing: float, floor: float) -> None:
        self.smoothing, self.floor = smoothing, floor
        self.z_scores = ZScores.of(train)
        self.by_user, self.by_item = Rows.by_user(train), Rows.by_item(train)
        z = self.z_scores(train)
        self.powers = [np.ones(len(z)), z, z * z]
        self.powers_by_item = [power[self.by_item.order] for power in self.powers]

    def maximise(self, theta: np.ndarray) -> tuple[np.ndarray, float]:
        count, first, second = (row_sums(self.by_item, theta, p) for p in self.powers_by_item)
        mean = first / (count + self.smoothing)
        variance = (second + self.smoothing) / (count + self.smoothing) - mean**2
        self.mean, self.variance = mean, np.maximum(variance, self.floor)
        misfit = np.log(self.variance) + (1 + mean**2) / self.variance
        return count, -self.smoothing / 2 * misfit.sum()

    def log_likelihood(self, log_phi: np.ndarray) -> np.ndarray:
        mean, variance = self.mean, self.variance
        constant = log_phi - (np.log(2 * np.pi * variance) + mean**2 / variance) / 2
        terms = zip((constant, mean / variance, -0.5 / variance), self.powers, strict=True)
        return np.sum([row_sums(self.by_user, table, power) for table, power in terms], axis=0)

    def fitted(self) -> Gaussians:
        return Gaussians(self.mean, self.variance, self.z_scores)


class Mixture(Model):
    """The mixture of multinomials (Marlin 2004): a user's community gives all of their ratings."""

    selects: ClassVar[bool] = False
    search = {"topics": Range(2, 100), "smoothing": Range(0.05, 10.0)}

    topics: Topics = 4
    """K, the number of communities."""
    steps: PositiveInt = 50
    """EM steps."""
    smoothing: PositiveFloat = 1.0
    """The pseudo-count in every estimate."""

    def _emission(self, train: Ratings) -> _LevelEmission | _GaussianEmission:
        return _LevelEmission(train, self.smoothing)

    def memory_mb(self, size: Size) -> float:
        return 2 * super().memory_mb(size)

    def learn(self, train: Ratings, seed: int) -> Communities:
        emission = self._emission(train)
        theta = np.random.default_rng(seed).dirichlet(np.ones(self.topics), train.n_users)
        trace = np.full(self.steps, np.nan)
        for step in iterate(self.steps, theta=theta, trace=trace):
            counts, log_prior = emission.maximise(theta)
            shares = normalised(theta.sum(0) + self.smoothing, 0)
            phi = normalised(counts + self.smoothing, 0)
            log_phi = np.log(phi) * self.selects
            log_prior += self.smoothing * (np.log(shares).sum() + log_phi.sum())
            theta[:], evidence = softmax(np.log(shares) + emission.log_likelihood(log_phi))
            trace[step] = (evidence.sum() + log_prior) / len(train)
        return Communities(
            theta=theta,
            phi=phi if self.selects else phi_from_raters(train, theta),
            prior=shares,
            exclusive=True,
            trace=trace,
            ratings=emission.fitted(),
            selects=self.selects,
        )


class UCM(Mixture):
    """The User Community Model: a user's community picks their items, too."""

    selects = True

    topics: Topics = 10
    """K, the number of communities."""


class GaussianUCM(UCM):
    """The User Community Model with a Gaussian over each user's z-scores in place of epsilon."""

    topics: Topics = 2
    """K, the number of communities."""
    variance_floor: PositiveFloat = 0.1
    """The least variance of a Gaussian."""

    def _emission(self, train: Ratings) -> _GaussianEmission:
        return _GaussianEmission(train, self.smoothing, self.variance_floor)
