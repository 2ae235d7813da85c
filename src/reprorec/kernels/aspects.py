"""E-steps of the models in which every rating has a latent class of its own."""

import math

import numpy as np

from reprorec.kernels.jit import helper, kernel
from reprorec.kernels.vector import LANES, exp, load, splat, store, total


@helper
def _times(log: float, product: float, factor: float) -> tuple[float, float]:
    """Multiply exp(log) * product by `factor`. A logarithm for each rating would cost the most."""
    product *= factor
    if not 1e-250 < product < 1e250:
        return log + math.log(product), 1.0
    return log, product


@kernel
def multinomial_counts(
    first: int,
    last: int,
    starts: np.ndarray,
    others: np.ndarray,
    own: np.ndarray,
    other: np.ndarray,
    counts: np.ndarray,
    log_likelihood: np.ndarray,
    vectors: tuple[int, ...],
) -> None:
    """Expected counts of each row, where a rating's class k has weight own[k] * other[k].

    It runs once over users and once over items, so that a row's sums stay in registers.
    """
    width = len(vectors) * LANES
    sums = np.empty(width, np.float32)
    for row in range(first, last):
        for v in range(0, width, LANES):
            store(sums, v, splat(0))
        log, product = 0.0, 1.0
        for n in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            partner = others[n] * width
            weights = splat(0)
            for v in range(0, width, LANES):
                weights += load(own, row * width + v) * load(other, partner + v)
            likelihood = total(weights)
            log, product = _times(log, product, likelihood)
            scale = np.float32(1) / likelihood
            for v in range(0, width, LANES):
                store(sums, v, load(sums, v) + load(other, partner + v) * scale)
        for v in range(0, width, LANES):
            store(counts, row * width + v, load(sums, v) * load(own, row * width + v))
        log_likelihood[row] = log + math.log(product)


@kernel
def gaussian_moments(
    first: int,
    last: int,
    users: np.ndarray,
    items: np.ndarray,
    values: np.ndarray,
    theta: np.ndarray,
    curves: np.ndarray,
    user_counts: np.ndarray,
    moments: np.ndarray,
    vectors: tuple[int, ...],
) -> float:
    """Add each rating's responsibilities to `user_counts`, and times value^p to `moments[item, p]`.

    `curves[item]` holds each class's mean, -1 / (2 variance) and 1 / sqrt(2 pi variance).
    Returns the log-likelihood.
    """
    width = len(vectors) * LANES
    joint = np.empty(width, np.float32)
    log, product = 0.0, 1.0
    for n in range(np.uint64(first), np.uint64(last)):
        user, item, value = users[n] * width, items[n] * 3 * width, values[n]
        weights = splat(0)
        for v in range(0, width, LANES):
            error = load(curves, item + v) - value
            height = load(curves, item + 2 * width + v) * load(theta, user + v)
            weight = height * exp(error * error * load(curves, item + width + v))
            store(joint, v, weight)
            weights += weight
        likelihood = total(weights)
        log, product = _times(log, product, likelihood)
        scale = np.float32(1) / likelihood
        for v in range(0, width, LANES):
            share = load(joint, v) * scale
            store(user_counts, user + v, load(user_counts, user + v) + share)
            for power in range(3):
                cell = item + power * width + v
                store(moments, cell, load(moments, cell) + share)
                share *= value
    return log + math.log(product)
