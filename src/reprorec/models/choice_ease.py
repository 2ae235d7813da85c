"""Choice-EASE: how likely a user is to choose an item, times how much they would like it."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.base import Range, Size, Topics
from reprorec.models.choice_mf import ChoiceMF, Corrected
from reprorec.models.ease import DenseWeights, regress
from reprorec.models.ials import IALS, Preferences
from reprorec.models.item_weights import ItemWeights, strengths

Power = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class ChoiceAndLiking:
    model: "ChoiceEASE"
    neighbours: ItemWeights
    tastes: Preferences | None
    liking: Corrected | None
    discounts: np.ndarray

    def score(self, users: np.ndarray) -> np.ndarray:
        choice, factor = self.neighbours.score(users), self.discounts
        if self.tastes:
            choice = choice + self.model.taste_weight * self.tastes.score(users)
        if self.liking:  # In standard deviations from the mean rating.
            liking = self.liking.factors.score(users).clip(-5, 5)
            factor = factor * np.exp(self.model.liking_weight * liking)
        # Times a factor, a negative score would fall as the liking rises.
        return np.where(choice > 0, choice * factor, choice)

    def fold_in(self, given: Ratings) -> Self:
        return replace(
            self,
            neighbours=self.neighbours.fold_in(given),
            tastes=self.tastes and self.tastes.fold_in(given),
            liking=self.liking and self.liking.fold_in(given),
        )


class ChoiceEASE(DenseWeights):
    """Scores (x_u B + taste_weight p_u . q_i) exp(liking_weight z_ui) / popularity^discount, with
    B from a reweighted EASE, p and q from iALS, and the rating z from Choice-MF."""

    search = {
        "penalty": Range(80.0, 1200.0),
        "taste_weight": Range(0.1, 1.5),
        "liking_weight": Range(0.4, 1.2, log=False),
        "discount": Range(0.0, 0.25, log=False),
    }

    penalty: PositiveFloat = 300.0
    """The weight of the squared item weights, for an item of typical popularity."""
    balance: Power = 0.4
    """A user's weight falls, and an item's penalty grows, with this power of their ratings."""
    taste_weight: NonNegativeFloat = 0.4
    """The weight of the factors of choice; 0 leaves them out."""
    liking_weight: Annotated[float, Field(ge=0, le=10)] = 0.8
    """The log of the score's factor for each standard deviation of rating; 0 leaves it out."""
    discount: Power = 0.1
    """Scores are divided by this power of the item's number of ratings."""
    topics: Topics = 48
    """The number of factors of choice. Liking gets a third as many."""
    steps: PositiveInt = 10
    """Rounds of least squares for the factors of choice. Liking gets five sweeps for each."""

    @property
    def _tastes(self) -> IALS:
        return IALS(topics=self.topics, steps=self.steps, penalty=40.0, confidence=10.0)

    @property
    def _liking(self) -> ChoiceMF:
        return ChoiceMF(topics=max(1, self.topics // 3), sweeps=5 * self.steps, neighbours=0)

    def learn(self, train: Ratings, seed: int) -> ChoiceAndLiking:
        activity = train.user_counts[train.users] / train.user_counts[train.user_counts > 0].mean()
        inputs = strengths(train) * activity ** (-self.balance / 2)
        popularity = train.item_counts + 1.0
        penalties = self.penalty * (popularity / popularity[train.items].mean()) ** self.balance
        return ChoiceAndLiking(
            self,
            ItemWeights(train, 1.0, *regress(train, inputs, penalties)),
            self._tastes.learn(train, seed) if self.taste_weight else None,
            self._liking.learn(train, seed) if self.liking_weight else None,
            (popularity**-self.discount).astype(np.float32),
        )

    def memory_mb(self, size: Size) -> float:
        return super().memory_mb(size) + self._tastes.memory_mb(size) + self._liking.memory_mb(size)

    def seconds(self, size: Size) -> float:
        return super().seconds(size) + self._tastes.seconds(size) + self._liking.seconds(size)
