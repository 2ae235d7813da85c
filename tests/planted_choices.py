"""Synthetic ratings with known structure, for the tests of the baselines and the choice models."""

import numpy as np

from reprorec.data.ratings import Ratings, Scale


def from_table(table, scale=None):
    """Ratings from a users x items array with NaN where there is none."""
    table = np.asarray(table, float)
    users, items = np.nonzero(~np.isnan(table))
    values = table[users, items]
    ids = [np.arange(n).astype(object) for n in table.shape]
    return Ratings(users.astype("i4"), items.astype("i4"), values, *ids, scale or Scale.of(values))


def random_stars(users, items, seed=0, density=0.4):
    random = np.random.default_rng(seed)
    stars = random.integers(1, 6, (users, items))
    return from_table(np.where(random.random(stars.shape) < density, stars, np.nan))


def tastes(users=300, items=120, seed=0, noise=0.7):
    """Stars in which a user's taste drives both what they rate and how."""
    random = np.random.default_rng(seed)
    affinity = random.normal(size=(users, 3)) @ random.normal(size=(3, items)) / np.sqrt(3)
    chosen = random.random(affinity.shape) < 1 / (1 + np.exp(2 - 2 * affinity))
    liking = 2.7 + 0.6 * affinity + random.normal(0, 0.5, items)
    stars = (liking + random.normal(0, noise, affinity.shape)).round().clip(1, 5)
    return from_table(np.where(chosen, stars, np.nan))


def cut(ratings, share=0.3):
    held = np.random.default_rng(1).random(len(ratings)) < share
    return ratings.select(~held), ratings.select(held)


def rmse(fitted, test):
    return np.sqrt(np.mean((fitted.predict(test.users, test.items) - test.values) ** 2))
