"""A small neural network from features to a distribution over the rating levels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reprorec.runtime import iterate

BATCH = 512
LEARNING_RATE = 0.01


def _split(flat: np.ndarray, inputs: int, hidden: int) -> tuple[np.ndarray, np.ndarray]:
    cut = inputs * hidden
    return flat[:cut].reshape(inputs, hidden), flat[cut:].reshape(inputs + hidden, -1)


def forward(x: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the last layer reads, which is x beside relu(x first), and the softmax of its output."""
    both = np.hstack([x, np.maximum(x @ first, 0)])
    logits = second.T @ both.T  # Levels first: NumPy reduces a short last axis slowly.
    odds = np.exp(logits - logits.max(0))
    return both, (odds / odds.sum(0)).T


def gradient(
    x: np.ndarray, levels: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """The gradient of the mean cross-entropy, for both layers in one flat array."""
    both, errors = forward(x, first, second)
    errors[np.arange(len(x)), levels] -= 1
    inner = errors @ second[len(first) :].T * (both[:, len(first) :] > 0)
    return np.concatenate([(x.T @ inner).ravel(), (both.T @ errors).ravel()]) / len(x)


def _standardised(features: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.hstack([np.ones((len(features), 1), np.float32), (features - centre) / scale])


@dataclass(frozen=True)
class LevelNetwork:
    """A multinomial logistic regression on the features and on one hidden layer of them."""

    centre: np.ndarray
    scale: np.ndarray
    first: np.ndarray
    second: np.ndarray

    def chances(self, features: np.ndarray) -> np.ndarray:
        return forward(_standardised(features, self.centre, self.scale), self.first, self.second)[1]

    @classmethod
    def learn(
        cls,
        features: np.ndarray,
        levels: np.ndarray,
        n_levels: int,
        hidden: int,
        steps: int,
        decay: float,
        seed: int,
    ) -> Self:
        """Minimise the mean cross-entropy plus decay / 2 times the squared weights, by Adam.

        The weights that pass by the hidden layer have a tenth of the decay, and intercepts none.
        """
        centre = features.mean(0, dtype=float).astype(np.float32)
        scale = (features - centre).std(0).clip(0.01)
        x = _standardised(features, centre, scale)
        n = x.shape[1]
        weights, decays, mean, square = np.zeros((4, n * hidden + (n + hidden) * n_levels), "f4")
        first, second = _split(weights, n, hidden)
        first[1:] = np.random.default_rng(seed).normal(0, 0.5 / np.sqrt(n), (n - 1, hidden))
        first_decays, second_decays = _split(decays, n, hidden)
        first_decays[1:], second_decays[1:n], second_decays[n:] = decay, decay / 10, decay

        for step in iterate(steps, weights=weights, mean=mean, square=square):
            batch = np.random.default_rng([seed, 4, step]).integers(len(x), size=BATCH)
            slope = gradient(x[batch], levels[batch], first, second) + decays * weights
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            spread = np.sqrt(square / (1 - 0.99 ** (step + 1))) + 1e-8
            weights -= LEARNING_RATE * (1 - step / steps) * mean / spread
        return cls(centre, scale, first.copy(), second.copy())
