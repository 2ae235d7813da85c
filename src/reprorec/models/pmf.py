"""Probabilistic matrix factorisation (Salakhutdinov and Mnih 2007), fitted by ALS."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.kernels.vector import pad
from reprorec.models.base import Model, Range, Topics
from reprorec.models.factors import RatingFactors, solve
from reprorec.models.rows import Rows
from reprorec.runtime import iterate

OVERSHOOT = 1.5
"""Successive over-relaxation halves the steps. Below 2, each still lowers the objective."""


class PMF(Model):
    """Minimises the sum of (r - p_u . q_i)^2, plus `penalty` times all squared factors."""

    search = {"topics": Range(2, 64), "penalty": Range(0.5, 50.0)}

    topics: Topics = 10
    """The number of factors."""
    steps: PositiveInt = 20
    """Rounds of alternating least squares."""
    penalty: PositiveFloat = 5.0
    """The weight of the squared factors."""

    def learn(self, train: Ratings, seed: int) -> RatingFactors:
        by_user, by_item = Rows.by_user(train), Rows.by_item(train)
        values = train.values.astype(np.float32)
        item_values = values[by_item.order]
        precision = self.penalty * np.eye(self.topics)
        items = pad(np.random.default_rng(seed).normal(0, 0.1, (train.n_items, self.topics)))
        # Without biases, one factor has to carry the level of the ratings: start it there.
        items[:, 0] = train.item_means / np.sqrt(np.abs(train.values).mean() or 1)
        users = solve(by_user, values, items, precision)
        for step in iterate(self.steps, users=users, items=items):
            stride = OVERSHOOT if step < self.steps - 1 else 1
            items += stride * (solve(by_item, item_values, users, precision) - items)
            users += stride * (solve(by_user, values, items, precision) - users)
        return RatingFactors(users, items, precision)
