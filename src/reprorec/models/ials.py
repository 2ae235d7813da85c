"""Matrix factorisation for implicit feedback (Hu, Koren and Volinsky 2008)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.kernels.vector import pad
from reprorec.models.base import Model, Range, Size, Topics
from reprorec.models.factors import Factors, solve
from reprorec.models.item_weights import POWERS, Input, strengths
from reprorec.models.rows import Rows
from reprorec.runtime import iterate


@dataclass(frozen=True)
class Preferences(Factors):
    model: "IALS"

    def fold_in(self, given: Ratings) -> Self:
        return replace(self, users=self.model.step(given, Rows.by_user(given))(self.items))


class IALS(Model):
    """Fits p_u . q_i to 1 where u rated i, with weight 1 + confidence x_ui, and to 0 elsewhere."""

    search = {
        "topics": Range(24, 64),
        "penalty": Range(10.0, 300.0),
        "confidence": Range(1.5, 40.0),
        "input": ("ratings", "choices"),
    }

    topics: Topics = 48
    """The number of factors."""
    steps: PositiveInt = 10
    """Rounds of alternating least squares."""
    penalty: Annotated[float, Field(ge=0.01)] = 60.0
    """The weight of the squared factors."""
    confidence: Annotated[float, Field(gt=0, le=1000)] = 8.0
    """The extra weight of the highest rating."""
    input: Input = "ratings"
    """Whether the extra weight grows with the rating, or is the same for each rated item."""

    def step(self, ratings: Ratings, rows: Rows) -> Callable[[np.ndarray], np.ndarray]:
        """What gives the best factors of `rows` from those of the other side."""
        at_levels = replace(ratings, values=ratings.levels)
        roots = np.sqrt(self.confidence * strengths(at_levels, POWERS[self.input]))
        # `solve` weighs all ratings alike, so its table gets a scaled row for each level.
        levels = ratings.level_index[rows.order]
        by_level = replace(rows, others=rows.others * np.int32(len(roots)) + levels)
        targets = (roots + 1 / roots)[levels]

        def best(others: np.ndarray) -> np.ndarray:
            table = (others[:, None] * roots[:, None]).reshape(-1, others.shape[1])
            gram = (others.T @ others)[: self.topics, : self.topics]
            return solve(by_level, targets, table, gram + self.penalty * np.eye(self.topics))

        return best

    def learn(self, train: Ratings, seed: int) -> Preferences:
        users_from = self.step(train, Rows.by_user(train))
        items_from = self.step(train, Rows.by_item(train))
        items = pad(np.random.default_rng(seed).normal(0, 0.1, (train.n_items, self.topics)))
        for _ in iterate(self.steps, items=items):
            items[:] = items_from(users_from(items))
        return Preferences(users_from(items), items, self)

    def memory_mb(self, size: Size) -> float:
        rows = (size.users + size.items) * (size.levels + 4)
        return 20 + (60 * size.ratings + 4 * rows * (self.topics + 16)) / 1e6

    def seconds(self, size: Size) -> float:
        work = size.ratings + (size.users + size.items) * self.topics
        return self.steps * work * (self.topics + 16) ** 2 * 3e-11
