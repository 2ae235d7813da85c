"""EASE (Steck 2019): a ridge regression of each item on all the others."""

import numpy as np
from pydantic import PositiveFloat

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.models.base import Model, Range, Size
from reprorec.models.item_weights import POWERS, Input, ItemWeights, Sparse, strengths
from reprorec.runtime import in_parallel

MAX_WEIGHTS = 400_000_000
"""The largest table of weights: 20,000 x 20,000 items, or 1.6 GB."""
BLOCK = 256


def product(left: Sparse, right: Sparse | np.ndarray) -> np.ndarray:
    """left @ right, on all threads."""
    n = len(left.starts) - 1
    out = np.empty((n, right.width if isinstance(right, Sparse) else right.shape[1]), np.float32)

    def multiply(first: int) -> None:
        out[first : first + BLOCK] = left.take(np.arange(first, min(first + BLOCK, n))) @ right

    in_parallel(multiply, range(0, n, BLOCK))
    return out


def invert(gram: np.ndarray, ridge: np.ndarray | float) -> np.ndarray:
    """The inverse of `gram` plus the diagonal `ridge`, in the memory of `gram`."""
    from scipy.linalg.lapack import spotrf, spotri

    gram[np.diag_indices_from(gram)] += ridge
    root, failed = spotrf(gram.T, overwrite_a=True)
    if failed:
        raise ReprorecError("the penalty is too small to invert the items' products; raise it")
    inverse = spotri(root, overwrite_c=True)[0].T
    for first in range(0, len(inverse), BLOCK):  # LAPACK fills one triangle.
        band = slice(first, first + BLOCK)
        inverse[band, first:] += np.tril(inverse[first:, band], -1).T
    return inverse


def regress(
    train: Ratings, inputs: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, Sparse | None]:
    """The `ItemWeights` B that minimise |X - X B|^2 + the sum of penalties[i] B[i, j]^2, with no
    item predicting itself. X holds the `inputs`, in the places of `train`.

    With P = (X'X + diag(penalties))^-1, B[i, j] = -P[i, j] / P[j, j] off the diagonal.
    """
    by_user = Sparse.by_user(train, inputs)
    if train.n_users >= train.n_items:
        weights = invert(product(Sparse.by_item(train, inputs), by_user), penalties)
        weights /= -weights.diagonal()
        np.fill_diagonal(weights, 0)
        return weights, None
    # Woodbury: with Z = X / penalties and W = Z' (I + X Z')^-1, P = 1 / penalties - W Z.
    # The diagonal of B is left as it falls, since it moves only the scores of rated items.
    scaled = Sparse.by_item(train, inputs / penalties[train.items])
    weights = product(scaled, invert(product(by_user, scaled), 1.0))
    leverage = np.bincount(train.items, weights[train.items, train.users] * inputs, train.n_items)
    return weights, Sparse.by_item(train, inputs / (1 - leverage).clip(1e-6)[train.items])


class DenseWeights(Model):
    """The limits of a model that holds a weight for each item and each item, or each user."""

    def refusal(self, size: Size) -> str:
        if size.items * min(size.users, size.items) <= MAX_WEIGHTS:
            return ""
        return (
            f"{size.items:,} items and {size.users:,} users need over {MAX_WEIGHTS:,} weights; "
            "drop rare items, or use ials or item-knn"
        )

    def memory_mb(self, size: Size) -> float:
        side = min(size.users, size.items)
        return 100 + (4 * (size.items + side) * side + 80 * size.ratings + 30 * size.users) / 1e6

    def seconds(self, size: Size) -> float:
        side = min(size.users, size.items)
        return side**3 * 1.5e-11 + size.ratings * side * 3e-10


class EASE(DenseWeights):
    """Scores x_u B, where B minimises |X - X B|^2 + penalty |B|^2 and has a zero diagonal."""

    search = {"penalty": Range(40.0, 4000.0), "input": ("ratings", "choices")}

    penalty: PositiveFloat = 400.0
    """The weight of the squared item weights. The highest rating is an input of 1."""
    input: Input = "ratings"
    """The ratings, or only who rated what."""

    def learn(self, train: Ratings, seed: int) -> ItemWeights:
        power = POWERS[self.input]
        inputs, penalties = strengths(train, power), np.full(train.n_items, self.penalty)
        return ItemWeights(train, power, *regress(train, inputs, penalties))
