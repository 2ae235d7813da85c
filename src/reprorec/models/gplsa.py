"""Gaussian PLSA (Hofmann 2003)."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.kernels.aspects import gaussian_moments
from reprorec.kernels.sparse import paired_dots
from reprorec.kernels.vector import pad, padded, vectors_of
from reprorec.models.base import Model, Range, Size, Topics
from reprorec.models.communities import Communities, Gaussians, ZScores, normalised, phi_from_raters
from reprorec.models.rows import hold_back
from reprorec.models.tiles import Tiles
from reprorec.runtime import iterate

TINY = 1e-10
FINAL_STEPS = 10
"""Steps on all training ratings, so that the held-out ones are not lost to the fit."""


class _EM:
    """Steps on one set of ratings, which update padded tables in place."""

    def __init__(self, ratings: Ratings, z_scores: ZScores, topics: int, floor: float) -> None:
        self.tiles, self.topics, self.floor = Tiles(ratings), topics, floor
        columns = ratings.users, ratings.items, z_scores(ratings).astype(np.float32)
        self.columns = [column[self.tiles.order] for column in columns]

    def step(self, theta: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> float:
        """Returns the log-likelihood per rating before the step."""
        k = self.topics
        curves, moments = padded(2, len(mean), 3, k)
        curves[:, 0], curves[:, 1] = mean, -0.5 / variance
        curves[:, 2] = 1 / np.sqrt(2 * np.pi * variance)
        of_user = padded(*theta.shape)
        arguments: list[Any] = [*self.columns, theta, curves, of_user, moments, vectors_of(k)]
        logs = self.tiles.visit(lambda first, last: gaussian_moments(first, last, *arguments))
        count, first, second = moments.swapaxes(0, 1)
        theta[:, :k] = normalised(of_user[:, :k] + TINY, 1)
        mean[:] = first / (count + TINY)
        variance[:] = np.maximum(second / (count + TINY) - mean**2, self.floor)
        return sum(logs) / len(self.tiles.order)


class GaussianPLSA(Model):
    """A user's z-score of an item is a mixture of the item's Gaussians, with weights theta[u]."""

    search = {"topics": Range(2, 50), "variance_floor": Range(0.1, 1.0)}

    topics: Topics = 10
    """K, the number of aspects."""
    steps: PositiveInt = 300
    """EM steps. The one with the least held-out error is kept, then refined on all ratings."""
    variance_floor: PositiveFloat = 0.5
    """The least variance of a Gaussian."""
    held_out: Annotated[float, Field(ge=0, lt=1)] = 0.1
    """The share of the training ratings that picks the step; with 0 the last is kept."""

    def memory_mb(self, size: Size) -> float:
        return 1.5 * super().memory_mb(size)

    def learn(self, train: Ratings, seed: int) -> Communities:
        fit, held = hold_back(train, self.held_out, seed)
        z_scores, k = ZScores.of(fit), self.topics
        held_z, held_spread = z_scores(held), z_scores.spread[held.users]
        em = _EM(fit, z_scores, k, self.variance_floor)
        random = np.random.default_rng(seed)
        theta = pad(random.dirichlet(np.ones(k), fit.n_users))
        mean = pad(random.normal(0, 0.1, (fit.n_items, k)))
        variance = np.full_like(mean, max(1, self.variance_floor))
        current = {"theta": theta, "mean": mean, "variance": variance}
        best = {f"best_{name}": pad(table) for name, table in current.items()}
        least_error, trace = np.array(np.inf), np.full(self.steps, np.nan)

        for step in iterate(self.steps, **current, **best, error=least_error, trace=trace):
            trace[step] = em.step(theta, mean, variance)
            misses = (paired_dots(theta, held.users, mean, held.items) - held_z) * held_spread
            if (error := (misses**2).sum()) <= least_error:
                least_error[...] = error
                for name, table in current.items():
                    best[f"best_{name}"][:] = table

        if len(held):
            z_scores = ZScores.of(train)
            em = _EM(train, z_scores, k, self.variance_floor)
            for _ in range(FINAL_STEPS):
                em.step(*best.values())
        theta, mean, variance = (table[:, :k].copy() for table in best.values())
        return Communities(
            theta=theta,
            phi=phi_from_raters(train, theta),
            prior=np.full(k, 1 / k),
            trace=trace,
            ratings=Gaussians(mean, variance, z_scores),
            selects=False,
        )
