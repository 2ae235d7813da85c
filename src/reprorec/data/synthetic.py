"""Generated ratings with planted communities, of any size."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from reprorec.data.ratings import About, Ratings, Scale
from reprorec.seeds import derive_seed
from reprorec.settings import Settings

SCALE = Scale((1.0, 2.0, 3.0, 4.0, 5.0), 1.0, 5.0)
BLOCK = 200_000
"""About this many ratings are drawn at a time, which bounds the scratch memory."""


class Synthetic(Settings):
    """Generated ratings. A community decides which items its users pick and how they rate them."""

    users: int = Field(default=600, ge=1, le=100_000_000)
    """The number of users. Each has at least one rating, and a few have very many."""
    items: int = Field(default=400, ge=1, le=10_000_000)
    """The number of items. Their popularity has a long tail."""
    ratings: int = Field(default=30_000, ge=1, le=1_000_000_000)
    """The exact number of ratings, from 1 to 5 stars."""
    communities: int = Field(default=5, ge=1, le=1000)
    """The number of planted groups of users with a taste in common."""

    @model_validator(mode="after")
    def _ratings_fit(self) -> Self:
        if not self.users <= self.ratings <= self.users * self.items:
            raise ValueError(
                f"ratings must lie between users ({self.users:,}) and users x items "
                f"({self.users * self.items:,}), not {self.ratings:,}"
            )
        return self

    def planted_communities(self, seed: int) -> np.ndarray:
        """The community of each user of `generate(seed)`, in the order of `user_ids`."""
        rng = np.random.default_rng(derive_seed(seed, "communities"))
        return rng.permutation(self.users) % self.communities

    def generate(self, seed: int) -> Ratings:
        rng = np.random.default_rng(derive_seed(seed, "ratings"))
        community = self.planted_communities(seed)
        counts = self._activity(rng)
        taste, opinion = self._tastes(rng)
        # Rating habits: some users are generous, and some use more of the scale.
        offset, spread = rng.normal(3.4, 0.4, self.users), rng.lognormal(0, 0.25, self.users)

        users = np.repeat(np.arange(self.users, dtype=np.int32), counts)
        items, values = np.empty(self.ratings, np.int32), np.empty(self.ratings)
        starts = np.concatenate([[0], np.cumsum(counts)])
        step = max(1, BLOCK * self.users // self.ratings)
        for first in range(0, self.users, step):
            last = min(first + step, self.users)
            rows = slice(starts[first], starts[last])
            items[rows] = _pick(rng, counts[first:last], community[first:last], taste)
            who = users[rows]
            liking = opinion[community[who], items[rows]] + rng.normal(0, 0.6, len(who))
            values[rows] = np.rint(offset[who] + spread[who] * liking).clip(SCALE.low, SCALE.high)

        item_ids = _numbered(self.items)
        about = About(
            stand_in=f"Synthetic data: generated, with {self.communities} planted communities.",
            titles={item: f"Item {item}" for item in item_ids},
        )
        return Ratings(users, items, values, _numbered(self.users), item_ids, SCALE, about=about)

    def _activity(self, rng: np.random.Generator) -> np.ndarray:
        """Each user's number of ratings: log-normal, from 1 to `items`, with the exact total."""
        weights = rng.lognormal(0, 0.8, self.users)
        counts = np.ones(self.users, np.int64)
        while missing := self.ratings - counts.sum():
            has_room = np.flatnonzero(counts < self.items)
            share = weights[has_room] / weights[has_room].sum()
            counts[has_room] += rng.multinomial(missing, share)
            np.minimum(counts, self.items, out=counts)
        return counts

    def _tastes(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """For each community and item: the chance of a pick, and the opinion in stars."""
        shape = (self.communities, self.items)
        popularity = 1 / (rng.permutation(self.items) + 1 + self.items / 50)
        favoured = rng.integers(self.communities, size=self.items) == np.arange(shape[0])[:, None]
        taste = popularity * np.where(favoured, 2 * self.communities, 1)
        quality = rng.normal(0, 0.4, self.items)
        opinion = quality + rng.normal(0, 0.7, shape) + 0.3 * favoured
        return taste / taste.sum(axis=1, keepdims=True), opinion


def _pick(
    rng: np.random.Generator, counts: np.ndarray, community: np.ndarray, taste: np.ndarray
) -> np.ndarray:
    """For each user in turn, `counts` distinct items in rising order, drawn by taste."""
    n_items = taste.shape[1]
    # A user who rates much of the catalogue would redraw for long, so all items race instead.
    heavy = np.flatnonzero(counts * 8 > n_items)
    arrivals = rng.exponential(size=(len(heavy), n_items)) / taste[community[heavy]]
    winners = np.arange(n_items) < counts[heavy, None]
    done = [(heavy[:, None] * n_items + np.argsort(arrivals, axis=1))[winners]]

    # The others redraw their repeats. Community c's cumulative taste spans c to c + 1.
    cumulative = np.cumsum(taste)
    missing = counts.copy()
    missing[heavy] = 0
    pairs = np.empty(0, np.int64)
    while missing.any():
        who = np.repeat(np.arange(len(counts)), missing)
        drawn = np.searchsorted(cumulative, community[who] + rng.random(len(who))) % n_items
        pairs = np.sort(np.concatenate([pairs, who * n_items + drawn]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        owner = pairs // n_items
        missing = (counts - np.bincount(owner, minlength=len(counts))) * (missing > 0)
        complete = missing[owner] == 0
        done.append(pairs[complete])
        pairs = pairs[~complete]
    return np.sort(np.concatenate(done)) % n_items


def _numbered(count: int) -> np.ndarray:
    return np.fromiter(map(str, range(1, count + 1)), object, count)
