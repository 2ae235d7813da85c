"""Variational URP (Marlin 2003), started from a fitted mixture of multinomials."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.aspects import TINY, Aspects
from reprorec.models.base import Model, Range, Size, Topics
from reprorec.models.communities import Communities, Levels, normalised, phi_from_raters
from reprorec.models.dirichlet import from_mean_logs
from reprorec.models.epsilon import Epsilon
from reprorec.models.mixture import Mixture
from reprorec.runtime import iterate


class BoostedURP(Model):
    """An interpretation: the 2011 paper names "URP-Boosted" without defining it."""

    search = {"topics": Range(2, 100), "smoothing": Range(0.01, 3.0)}

    topics: Topics = 4
    """K, the number of attitudes."""
    steps: PositiveInt = 50
    """Variational EM steps, after as many steps of the mixture."""
    inner_steps: PositiveInt = 3
    """Updates of each user's Dirichlet within a step."""
    smoothing: PositiveFloat = 0.03
    """The pseudo-count in epsilon."""

    def memory_mb(self, size: Size) -> float:
        return 2 * super().memory_mb(size)

    def learn(self, train: Ratings, seed: int) -> Communities:
        from scipy.special import digamma, gammaln

        def log_beta(rows: np.ndarray) -> np.ndarray:
            return gammaln(rows).sum(-1) - gammaln(rows.sum(-1))

        def mean_logs(rows: np.ndarray) -> np.ndarray:
            return digamma(rows) - digamma(rows.sum(1, keepdims=True))

        start = Mixture(topics=self.topics, steps=self.steps).learn(train, seed)
        assert isinstance(start.ratings, Levels)
        epsilon = Epsilon(train, self.smoothing)
        aspects = Aspects(train, epsilon.cell_of, len(epsilon.items), self.topics)
        aspects.right[:] = start.ratings.epsilon[epsilon.items, epsilon.levels]
        log_prior = np.array(self.smoothing * np.log(start.ratings.epsilon).sum())
        alpha = np.ones(self.topics)
        posterior = alpha + train.user_counts[:, None] * start.prior
        trace = np.full(self.steps, np.nan)

        state = {"epsilon": aspects.right, "log_prior": log_prior, "posterior": posterior}
        for step in iterate(self.steps, **state, alpha=alpha, trace=trace):
            for inner in range(self.inner_steps):
                logs = mean_logs(posterior)
                aspects.left[:] = np.exp(logs) + TINY
                counts, log_weights = aspects.user_counts()
                if inner == 0:  # The evidence lower bound, and epsilon's log prior.
                    divergence = log_beta(alpha) - log_beta(posterior)
                    divergence += ((posterior - alpha) * logs).sum(1)
                    trace[step] = (log_weights - divergence.sum() + log_prior) / len(train)
                posterior[:] = alpha + counts
            epsilon.update(aspects.outcome_counts())
            aspects.right[:], log_prior[...] = epsilon.seen, epsilon.log_prior
            alpha[:] = from_mean_logs(alpha, mean_logs(posterior).mean(0))

        theta = normalised(posterior, 1)
        return Communities(
            theta=theta,
            phi=phi_from_raters(train, theta),
            prior=alpha,
            trace=trace,
            ratings=epsilon.in_full(),
            selects=False,
        )
