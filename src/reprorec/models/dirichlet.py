"""Fixed-point steps toward the likeliest Dirichlet prior (Minka 2000, "Estimating a Dirichlet")."""

import numpy as np

FLOOR = 1e-4
"""An unused component's prior would otherwise fall to 0, and stay there."""


def _digamma_gain(counts: np.ndarray, prior: float) -> float:
    """The sum of digamma(n + prior) - digamma(prior) over whole numbers n."""
    at_least = np.bincount(counts[counts > 0].astype(np.int64))[::-1].cumsum()[::-1][1:]
    return float((at_least / (prior + np.arange(len(at_least)))).sum())


def minka_vector(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One step for a prior with a value for each column of `counts`."""
    gains = [_digamma_gain(column, value) for column, value in zip(counts.T, prior, strict=True)]
    return np.maximum(prior * gains / _digamma_gain(counts.sum(1), prior.sum()), FLOOR)


def minka_symmetric(prior: float, counts: np.ndarray, axis: int) -> float:
    """One step for a prior with one value for all the outcomes along `axis`."""
    outcomes = counts.shape[axis]
    below = outcomes * _digamma_gain(counts.sum(axis), outcomes * prior)
    return max(prior * _digamma_gain(counts, prior) / below, FLOOR)


def from_mean_logs(prior: np.ndarray, mean_logs: np.ndarray, steps: int = 20) -> np.ndarray:
    """Steps toward the Dirichlet whose E[log theta] is `mean_logs`."""
    from scipy.special import digamma, polygamma

    for _ in range(steps):
        target = digamma(prior.sum()) + mean_logs
        for _ in range(5):  # Newton's method inverts digamma, which is concave.
            newton = prior - (digamma(prior) - target) / polygamma(1, prior)
            prior = np.maximum(newton, prior / 10)
    return prior
