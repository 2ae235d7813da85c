"""A factor model for users who show few ratings, and what it can say of each user and item."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.sparse import paired_dots
from reprorec.kernels.vector import pad
from reprorec.models.bias import Bias, ridge_means
from reprorec.models.choices import item_coordinates
from reprorec.models.item_weights import Sparse
from reprorec.models.rows import Rows, item_level
from reprorec.models.weighted_rows import solve_weighted
from reprorec.runtime import iterate

# The numbers in this file are for ratings of variance 1. They were set on validation users.
ROUNDS = 16
NOISE = 0.55
"""The variance of a new user's rating, given the factors."""
BIAS_PRIOR, FACTOR_PRIOR = 10.0, 30.0
"""The penalties of an item's bias and of its other factors."""
NOISE_PRIOR, ITEM_PRIOR, USER_PRIOR = 20.0, 5.0, 2.0
"""How many usual ratings are mixed into a training user's noise level, into an item's
statistics, and into a new user's."""


def _dots(users: np.ndarray, items: np.ndarray, ratings: Ratings) -> np.ndarray:
    return paired_dots(pad(users), ratings.users, pad(items), ratings.items)


def _user_means(ratings: Ratings, table: np.ndarray) -> np.ndarray:
    """Each user's mean of the rows of `table` that belong to their items."""
    return Sparse.by_user(ratings, 1 / ratings.user_counts[ratings.users]) @ table


def _with_one(factors: np.ndarray) -> np.ndarray:
    """A user's first factor is 1, so that an item's first factor is its bias."""
    return np.hstack([np.ones((len(factors), 1), np.float32), factors])


def audiences(train: Ratings, rank: int, seed: int) -> np.ndarray:
    """A row for each item, of length at most 1. Items with the same raters have the same row."""
    weights = 1 / train.user_counts[train.users]
    totals = np.bincount(train.items, weights, train.n_items) + 0.05
    return item_coordinates(train, np.sqrt(weights / totals[train.items]), rank, seed)


def factorise(
    train: Ratings, values: np.ndarray, audience: np.ndarray, topics: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """User and item factors by alternating least squares. An item's are shrunk toward a ridge
    regression of all items' factors on their `audience` and popularity."""
    counts, by_user, by_item = train.item_counts, Rows.by_user(train), Rows.by_item(train)
    log_counts, ones = np.log1p(counts), np.ones(train.n_items)
    design = np.c_[3 * ones, 0.3 * (log_counts - log_counts.mean()), audience].astype(np.float32)
    trusted = design.T * (counts / (counts + ITEM_PRIOR)).astype(np.float32)
    regression = np.linalg.inv(trusted @ design + 0.75 * np.eye(len(trusted), dtype="f4")) @ trusted

    # The start: biases for both sides, then the leading directions of what those leave.
    spread, biases = train.values.std() or 1.0, Bias().learn(train, seed)
    rest = (train.values - biases.predict(train.users, train.items)) / spread
    leading = item_coordinates(train, rest / np.sqrt(counts + 10)[train.items], topics - 2, seed)
    items, users = np.zeros((train.n_items, topics), "f4"), np.ones((train.n_users, topics), "f4")
    items[:, : 2 + leading.shape[1]] = np.c_[biases.items / spread, 0.6 * ones, 0.4 * leading]

    # A penalty that grows with the user's ratings stands in for the doubt about the item factors.
    user_weights, identity = 1 / (1 + 0.02 * train.user_counts), np.eye(topics - 1)
    precision = np.diag(np.r_[BIAS_PRIOR, np.full(topics - 1, FACTOR_PRIOR)])
    for _ in iterate(ROUNDS, users=users, items=items):
        evidence = values - items[train.items, 0], items[:, 1:], user_weights
        users[:, 1:] = solve_weighted(by_user, *evidence, identity, np.zeros(topics - 1))
        squares = (values - _dots(users, items, train)) ** 2
        noise = np.bincount(train.users, squares) / (squares.mean() or 1) + NOISE_PRIOR
        roots = np.sqrt((train.user_counts + NOISE_PRIOR) / noise, dtype=np.float32)
        evidence = (values * roots[train.users])[by_item.order], users * roots[:, None], ones
        items[:] = solve_weighted(by_item, *evidence, precision, design @ (regression @ items))
    return users[:, 1:], items


@dataclass(frozen=True)
class ChoicePrior:
    """What a user's factors are likely to be, given only which items they chose.

    Each chosen item's row of `signs` is the user's taste, whose variances are `variances`, plus
    noise of variance 1. Tastes and factors are jointly Gaussian.
    """

    signs: np.ndarray
    variances: np.ndarray
    covariances: np.ndarray
    mean: np.ndarray
    precision: np.ndarray

    @classmethod
    def learn(cls, train: Ratings, audience: np.ndarray, users: np.ndarray) -> Self:
        tastes = _user_means(train, audience).astype(float)
        audience, tastes = audience - tastes.mean(0), tastes - tastes.mean(0)
        between = tastes.T @ tastes / len(tastes)
        shares = np.bincount(train.items, 1 / train.user_counts[train.users], train.n_items)
        within = audience.T * shares @ audience / len(tastes)
        whiten = np.linalg.inv(np.linalg.cholesky(within + 1e-3 * np.eye(len(within)))).T
        variances, turn = np.linalg.eigh(whiten.T @ between @ whiten)
        centred = users - users.mean(0)
        covariances = (tastes @ whiten @ turn).T @ centred / len(users)
        precision = np.linalg.inv(centred.T @ centred / len(users) + 0.1 * np.eye(users.shape[1]))
        signs = (audience @ whiten @ turn).astype(np.float32)
        return cls(signs, variances, covariances, users.mean(0), precision)

    def means(self, shown: Ratings) -> np.ndarray:
        n = shown.user_counts[:, None]
        evidence = n * _user_means(shown, self.signs) / (n * self.variances + 1)
        return self.mean + evidence @ self.covariances


@dataclass(frozen=True)
class Described:
    """Some users, as `Newcomers` sees them. Factors are padded."""

    features: np.ndarray
    before: np.ndarray
    """Factors from the choices alone."""
    after: np.ndarray
    """Factors from the choices and the ratings."""


@dataclass(frozen=True)
class Newcomers:
    mean: float
    spread: float
    shares: np.ndarray
    items: np.ndarray
    item_features: np.ndarray
    typical_item: np.ndarray
    prior: ChoicePrior

    @cached_property
    def table(self) -> np.ndarray:
        return pad(self.items)

    @classmethod
    def learn(cls, train: Ratings, topics: int, choice_topics: int, seed: int) -> Self:
        """Every user of `train` must have a rating."""
        spread, counts, n_levels = (
            float(train.values.std()) or 1.0,
            train.item_counts,
            len(train.levels),
        )
        values = ((train.values - train.mean) / spread).astype(np.float32)
        audience = audiences(train, choice_topics, seed)
        users, items = factorise(train, values, audience, topics, seed)

        shares = (np.bincount(train.level_index, minlength=n_levels) + 1) / (len(train) + n_levels)
        tallies = np.bincount(item_level(train), minlength=len(items) * n_levels)
        squares = (values - _dots(_with_one(users), items, train)) ** 2
        features = np.c_[
            items[:, 0],
            np.log((counts + 1) / train.n_users),
            np.sqrt(_shrunk(train.items, squares, counts, squares.mean(), ITEM_PRIOR)),
            _log_shares(tallies.reshape(-1, n_levels), shares, ITEM_PRIOR),
        ].astype(np.float32)
        prior, typical = ChoicePrior.learn(train, audience, users), counts @ items / len(train)
        return cls(train.mean, spread, shares, items, features, typical, prior)

    def describe(self, shown: Ratings) -> Described:
        counts, n_levels, prior = shown.user_counts, len(self.shares), self.prior
        values = (shown.values - self.mean) / self.spread
        rest, before = values - self.items[shown.items, 0], prior.means(shown)
        evidence = rest, self.items[:, 1:], np.full(shown.n_users, 1 / NOISE)
        after = _with_one(solve_weighted(Rows.by_user(shown), *evidence, prior.precision, before))

        bias = ridge_means(shown.users, rest, counts, USER_PRIOR)
        errors = rest - bias[shown.users], values - _dots(after, self.items, shown)
        tallies = np.bincount(
            shown.users * n_levels + shown.level_index, None, len(bias) * n_levels
        )
        features = np.c_[
            bias,
            after @ self.typical_item,
            counts.clip(1) ** -0.5,
            *(np.sqrt(_shrunk(shown.users, e**2, counts, NOISE, USER_PRIOR)) for e in errors),
            _user_means(shown, self.item_features[:, :2]),
            _log_shares(tallies.reshape(-1, n_levels), self.shares, USER_PRIOR),
        ]
        return Described(features.astype(np.float32), pad(_with_one(before)), pad(after))

    def features(self, described: Described, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """A row for each pair: two predicted ratings, the user's features and the item's."""
        factors = described.after, described.before
        ratings = [paired_dots(own, users, self.table, items)[:, None] for own in factors]
        parts = [*ratings, described.features[users], self.item_features[items]]
        return np.hstack(parts, dtype=np.float32)


def _shrunk(
    owners: np.ndarray, values: np.ndarray, counts: np.ndarray, usual: float, prior: float
) -> np.ndarray:
    return usual + ridge_means(owners, values - usual, counts, prior)


def _log_shares(tallies: np.ndarray, usual: np.ndarray, prior: float) -> np.ndarray:
    return np.log((tallies + prior * usual) / (tallies.sum(1, keepdims=True) + prior))
