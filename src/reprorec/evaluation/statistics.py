"""Intervals over repeats, and paired tests over users."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum, inf, sqrt

import numpy as np
from scipy.special import stdtr, stdtrit

CONFIDENCE = 0.95


def _half_width(error: float, n: int) -> float:
    return float(stdtrit(n - 1, (1 + CONFIDENCE) / 2) * error)


@dataclass(frozen=True)
class Estimate:
    mean: float
    half: float | None
    """Half the width of Student's interval. One repeat has none."""
    repeats: int


def estimate(values: Iterable[float]) -> Estimate:
    values = list(values)
    n = len(values)
    mean = fsum(values) / n
    if n == 1:
        return Estimate(mean, None, 1)
    variance = fsum((value - mean) ** 2 for value in values) / (n - 1)
    return Estimate(mean, _half_width(sqrt(variance / n), n), n)


@dataclass(frozen=True)
class PerUser:
    """A metric that is sum(totals) / sum(weights), or the `root` of that. Position is the user."""

    totals: np.ndarray
    weights: np.ndarray
    root: bool = False

    def linearised(self, users: np.ndarray) -> tuple[float, np.ndarray]:
        """The metric over `users`, and each one's first-order part in its sampling error."""
        totals, weights = self.totals[users].astype(float), self.weights[users].astype(float)
        ratio = float(totals.sum() / weights.sum())
        parts = (totals - ratio * weights) / weights.sum()
        return (sqrt(ratio), parts / (2 * sqrt(ratio))) if self.root and ratio else (ratio, parts)


@dataclass(frozen=True)
class Difference:
    value: float
    error: float
    users: int

    @property
    def half(self) -> float:
        return _half_width(self.error, self.users)

    def p_below(self, bound: float) -> float:
        """The p-value against "the true difference is at least `bound`"."""
        gap = self.value - bound
        t = gap / self.error if self.error else (-inf if gap < 0 else inf)
        return float(stdtr(self.users - 1, t))

    def p_within(self, margin: float) -> float:
        """Equivalence, by two one-sided tests."""
        return max(self.p_below(margin), (-self).p_below(margin))

    @property
    def p_differs(self) -> float:
        return min(1.0, 2 * self.p_below(0), 2 * (-self).p_below(0))

    def __neg__(self) -> "Difference":
        return Difference(-self.value, self.error, self.users)


def contrast(plus: Sequence[PerUser], minus: Sequence[PerUser]) -> Difference | None:
    """sum(plus) - sum(minus), over the users who are in every term; None if under two are.

    The error is the delta method's with users as the independent units. With equal weights this is
    the paired t-test.
    """
    users = np.flatnonzero(np.all([term.weights > 0 for term in (*plus, *minus)], axis=0))
    n = len(users)
    if n < 2:
        return None
    value, parts = 0.0, np.zeros(n)
    for sign, terms in ((1, plus), (-1, minus)):
        for term in terms:
            metric, influence = term.linearised(users)
            value += sign * metric
            parts += sign * influence
    return Difference(value, sqrt(parts @ parts * n / (n - 1)), n)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[place])
        adjusted[place] = min(highest, 1.0)
    return adjusted
