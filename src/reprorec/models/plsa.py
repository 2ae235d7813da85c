"""Probabilistic latent semantic analysis on who rated what (Hofmann 1999)."""

import numpy as np
from pydantic import PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.aspects import TINY, Aspects
from reprorec.models.base import Model, Range, Topics
from reprorec.models.communities import Tastes, normalised
from reprorec.runtime import iterate


class PLSA(Model):
    """P(i | u) is the sum over k of theta[u, k] phi[i, k], fitted by EM."""

    search = {"topics": Range(2, 100), "steps": Range(10, 200)}

    topics: Topics = 20
    """K, the number of aspects."""
    steps: PositiveInt = 100
    """EM steps."""

    def learn(self, train: Ratings, seed: int) -> Tastes:
        aspects = Aspects(train, train.items, train.n_items, self.topics)
        theta, phi = aspects.left, aspects.right
        random = np.random.default_rng(seed)
        theta[:] = normalised(random.random(theta.shape) + TINY, 1)
        phi[:] = normalised(random.random(phi.shape) + TINY, 0)
        trace = np.full(self.steps, np.nan)
        for step in iterate(self.steps, theta=theta, phi=phi, trace=trace):
            user_counts, log_likelihood = aspects.user_counts()
            phi[:] = normalised(aspects.outcome_counts() + TINY, 0) + TINY
            theta[:] = normalised(user_counts + TINY, 1) + TINY
            trace[step] = log_likelihood / len(train)
        prior = np.full(self.topics, 1e-3)
        return Tastes(theta=theta.copy(), phi=phi.copy(), prior=prior, trace=trace)
