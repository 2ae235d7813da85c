"""Bayesian matrix factorisation (Salakhutdinov and Mnih 2008), by Gibbs sampling."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.kernels.sparse import paired_dots
from reprorec.kernels.vector import pad
from reprorec.models.base import Model, Range, Size, Topics
from reprorec.models.factors import Factors
from reprorec.models.rows import Rows
from reprorec.models.weighted_rows import solve_weighted
from reprorec.runtime import iterate

STAGES = 4
"""The kept sweeps are averaged in this many runs, since the factors slowly rotate."""
MEAN_PRIOR = 2.0
"""The paper's beta_0: how many rows' worth of belief there is that the mean factor is 0."""
FIRST_SPREAD = 0.3


@dataclass(frozen=True)
class Posterior(Factors):
    """The mean factors of all stages side by side, and each stage's prior for a new user."""

    mean: float
    spread: float
    noise_precision: float
    precisions: np.ndarray
    coefficients: np.ndarray

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + self.spread * paired_dots(self.users, users, self.items, items)

    def fold_in(self, given: Ratings, profiles: np.ndarray | None = None) -> Self:
        rows, values = Rows.by_user(given), (given.values - self.mean) / self.spread
        design = _with_ones(np.zeros((given.n_users, 0)) if profiles is None else profiles)
        weights = np.full(given.n_users, self.noise_precision)
        stages, k, _ = self.precisions.shape
        users = [
            solve_weighted(rows, values, self.items[:, s * k : (s + 1) * k], weights, p, design @ c)
            for s, (p, c) in enumerate(zip(self.precisions, self.coefficients, strict=True))
        ]
        return replace(self, users=pad(np.hstack(users) / stages))


def _with_ones(profiles: np.ndarray) -> np.ndarray:
    return np.hstack([np.ones((len(profiles), 1)), profiles], dtype=np.float32)


def draw_prior(
    factors: np.ndarray, design: np.ndarray, penalties: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw L and B given the factors, whose rows are N(design B, L^-1).

    L is Wishart(I, k), and row j of B is N(0, (penalties[j] L)^-1). The columns of `design` must
    be orthogonal. With one column of ones, this is the paper's normal-Wishart step.
    """
    n, k = factors.shape
    counts = (np.einsum("ij,ij->j", design, design) + penalties)[:, None]
    fit = design.T @ factors / counts
    rest = factors - design @ fit.astype(np.float32)
    scatter = np.eye(k) + rest.T.astype(float) @ rest + fit.T * penalties @ fit
    # Bartlett's decomposition of a Wishart draw.
    lower = np.tril(random.normal(size=(k, k)), -1)
    np.fill_diagonal(lower, np.sqrt(random.chisquare(n + k - np.arange(k))))
    root = np.linalg.cholesky(np.linalg.inv(scatter)) @ lower
    noise = random.normal(size=fit.shape) @ np.linalg.inv(root)
    return root @ root.T, fit + noise / np.sqrt(counts)


class BayesianMF(Model):
    """Averages p_u . q_i over the posterior, with a normal-Wishart prior on each side."""

    search = {"topics": Range(16, 40), "noise_precision": Range(1.3, 3.0)}

    topics: Topics = 32
    """The number of factors."""
    sweeps: PositiveInt = 100
    """Sweeps of the sampler. The first fifth is burn-in."""
    noise_precision: Annotated[float, Field(gt=0, le=100)] = 2.0
    """The variance of all ratings over that of the noise."""

    def learn(self, train: Ratings, seed: int) -> Any:
        return self.sample(train, seed, np.zeros((train.n_users, 0)), np.zeros((train.n_items, 0)))

    def sample(
        self,
        train: Ratings,
        seed: int,
        user_profiles: np.ndarray,
        item_profiles: np.ndarray,
        noise_prior: float | None = None,
    ) -> Posterior:
        """Run the chain, with each side's prior mean a regression on its `Profiles`.

        With `noise_prior`, each user has a noise precision of their own: a gamma variable that is
        worth so many ratings around `noise_precision`.
        """
        k, spread = self.topics, float(train.values.std()) or 1.0
        values = ((train.values - train.mean) / spread).astype(np.float32)
        by_user, by_item = Rows.by_user(train), Rows.by_item(train)
        item_values, counts = values[by_item.order], train.user_counts
        designs = _with_ones(user_profiles), _with_ones(item_profiles)

        start = np.random.default_rng(seed)
        users, items = (start.normal(0, FIRST_SPREAD, (len(d), k)).astype("f4") for d in designs)
        weights, penalties = np.full(train.n_users, self.noise_precision), np.full(2, 3.0)
        burn_in = self.sweeps // 5
        stages = min(STAGES, self.sweeps - burn_in)
        stage_of = np.arange(self.sweeps - burn_in) * stages // (self.sweeps - burn_in)
        shapes = users.shape, items.shape, (k, k), (designs[0].shape[1], k)
        means = [np.zeros((stages, *shape), np.float32) for shape in shapes]
        state = {"users": users, "items": items, "weights": weights, "penalties": penalties}
        state |= {f"mean{place}": mean for place, mean in enumerate(means)}

        def prior(side: int, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            each = np.r_[MEAN_PRIOR, np.full(designs[side].shape[1] - 1, penalties[side])]
            precision, coefficients = draw_prior(factors, designs[side], each, random)
            slopes = coefficients[1:]
            rate = 1 + (slopes @ precision * slopes).sum() / 2
            penalties[side] = random.gamma(1 + slopes.size / 2) / rate
            return precision, coefficients.astype(np.float32)

        for sweep in iterate(self.sweeps, **state):
            random = np.random.default_rng([seed, 3, sweep])
            precision, coefficients = prior(1, items)
            roots = np.sqrt(weights, dtype=np.float32)
            evidence = item_values * roots[by_item.others], users * roots[:, None]
            belief = precision, designs[1] @ coefficients
            items[:] = solve_weighted(by_item, *evidence, np.ones(len(items)), *belief, random)

            precision, coefficients = prior(0, users)
            belief = precision, designs[0] @ coefficients
            users[:] = solve_weighted(by_user, values, items, weights, *belief, random)

            # Before the factors fit at all, every user would look noisy.
            if noise_prior and sweep >= burn_in // 2:
                errors = values - paired_dots(pad(users), train.users, pad(items), train.items)
                squares = np.bincount(train.users, errors**2, train.n_users)
                rate = (noise_prior / self.noise_precision + squares) / 2
                weights[:] = random.gamma((noise_prior + counts) / 2) / rate
            if sweep >= burn_in:
                stage = stage_of[sweep - burn_in]
                for mean, draw in zip(means, (users, items, precision, coefficients), strict=True):
                    mean[stage] += draw / np.count_nonzero(stage_of == stage)

        tables = pad(np.hstack(list(means[0])) / stages), pad(np.hstack(list(means[1])))
        return Posterior(*tables, train.mean, spread, self.noise_precision, means[2], means[3])

    def memory_mb(self, size: Size) -> float:
        tables = (size.users + size.items + 2 * self.topics) * (self.topics + 16)
        return 20 + (70 * size.ratings + 100 * tables) / 1e6

    def seconds(self, size: Size) -> float:
        work = size.ratings + (size.users + size.items) * (self.topics + 50)
        return self.sweeps * work * (self.topics + 16) ** 2 * 2e-11
