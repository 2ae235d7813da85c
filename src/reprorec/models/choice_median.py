"""Choice-Median: the median of a distribution over the levels, learnt by rehearsing given-N."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.base import Model, Range, Size
from reprorec.models.level_network import LevelNetwork
from reprorec.models.newcomers import ROUNDS, Described, Newcomers
from reprorec.runtime import in_parallel

FEWEST_SHOWN, MOST_SHOWN, MOST_HIDDEN = 2, 40, 25
REHEARSALS_EACH, MOST_REHEARSALS = 24, 10_000
BLOCK = 4096


def rehearse(
    train: Ratings, users: np.ndarray, random: np.random.Generator
) -> tuple[Ratings, Ratings]:
    """Shown and hidden ratings of one made-up test user for each entry of `users`."""
    wanted = np.exp(random.uniform(np.log(FEWEST_SHOWN), np.log(MOST_SHOWN + 1), len(users)))
    sizes = np.minimum(wanted.astype(int), train.user_counts[users] // 2)
    shown, hidden = [], []
    for user, size in zip(users, sizes, strict=True):
        places = train.starts[user] + random.permutation(train.user_counts[user])
        shown.append(np.sort(places[:size]))
        hidden.append(np.sort(places[size : size + MOST_HIDDEN]))

    def gather(parts: list[np.ndarray]) -> Ratings:
        owners = np.arange(len(users), dtype=np.int32).repeat([len(part) for part in parts])
        chosen = train.select(np.concatenate(parts))
        return replace(chosen, users=owners, user_ids=train.user_ids[users])

    return gather(shown), gather(hidden)


@dataclass(frozen=True)
class LevelChances:
    newcomers: Newcomers
    network: LevelNetwork
    levels: np.ndarray
    decision: str
    users: Described

    def chances(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For each pair, the probability of each level."""
        return self.network.chances(self.newcomers.features(self.users, users, items))

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        ratings = np.empty(len(users))

        def decide(first: int) -> None:
            block = slice(first, first + BLOCK)
            chances = self.chances(users[block], items[block])
            if self.decision == "mean":
                ratings[block] = chances @ self.levels
            else:
                ratings[block] = self.levels[(chances.T.cumsum(0)[:-1] < 0.5).sum(0)]

        in_parallel(decide, range(0, len(users), BLOCK))
        return ratings

    def score(self, users: np.ndarray) -> np.ndarray:
        """The factors' rating: medians would tie most items."""
        return self.users.after[users] @ self.newcomers.table.T

    def fold_in(self, given: Ratings) -> Self:
        return replace(self, users=self.newcomers.describe(given))


class ChoiceMedian(Model):
    """Predicts the median of the rating's distribution, which a small network reads from a factor
    model of the user's choices and ratings. The network learns on users left out of that model."""

    search = {"topics": Range(8, 32), "hidden": Range(8, 64), "penalty": Range(10.0, 250.0)}

    topics: Annotated[int, Field(ge=2, le=1024)] = 16
    """The number of factors, with the item's bias and the user's."""
    use_choices: bool = True
    """Whether the priors of user and item factors depend on who rated what."""
    choice_topics: Annotated[int, Field(gt=0, le=1024)] = 32
    """How many numbers sum up an item's raters."""
    folds: Annotated[int, Field(ge=2, le=100)] = 10
    """The training users play test users in this many groups."""
    hidden: Annotated[int, Field(ge=0, le=1024)] = 32
    """The network's hidden units; with 0 it is a logistic regression."""
    steps: PositiveInt = 1500
    """Gradient steps of the network."""
    penalty: PositiveFloat = 50.0
    """The weight of the network's squared weights, against the loss on all training ratings."""
    decision: Literal["median", "mean"] = "median"
    """The median minimises the absolute error, and the mean the squared error."""

    def learn(self, train: Ratings, seed: int) -> LevelChances:
        active = train.compact_users()
        n, random = active.n_users, np.random.default_rng([seed, 5])
        order = random.permutation(n)
        players = np.resize(order, min(REHEARSALS_EACH * n, MOST_REHEARSALS))
        fold_of = np.argsort(order) % self.folds
        ranks = self.topics, self.choice_topics if self.use_choices else 0

        features, levels = [], []
        for fold in range(min(self.folds, n)):
            # A lone user has nobody else to learn from.
            others = active.select(fold_of[active.users] != fold) if n > 1 else active
            newcomers = Newcomers.learn(others.compact_users(), *ranks, seed)
            shown, hidden = rehearse(active, players[fold_of[players] == fold], random)
            described = newcomers.describe(shown)
            features.append(newcomers.features(described, hidden.users, hidden.items))
            levels.append(hidden.level_index)

        lessons = np.vstack(features), np.concatenate(levels), len(train.levels)
        decay = self.penalty / len(train)
        network = LevelNetwork.learn(*lessons, self.hidden, self.steps, decay, seed)
        newcomers = Newcomers.learn(active, *ranks, seed)
        users = newcomers.describe(train)
        return LevelChances(newcomers, network, train.levels, self.decision, users)

    def memory_mb(self, size: Size) -> float:
        width = self.topics + self.choice_topics + size.levels + 16
        lessons = MOST_REHEARSALS * MOST_HIDDEN * 20 * (2 * size.levels + 16)
        tables = 50 * (size.users + size.items + MOST_REHEARSALS + width) * width
        return 40 + (150 * size.ratings + lessons + tables + 20 * BLOCK * self.hidden) / 1e6

    def seconds(self, size: Size) -> float:
        work = size.ratings + (size.users + size.items) * (self.topics + 30)
        return (self.folds + 1) * ROUNDS * work * (self.topics + 32) ** 2 * 2e-11 + self.steps / 4e3
