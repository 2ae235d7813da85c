"""Item-based nearest neighbours for top-N lists (Deshpande and Karypis 2004)."""

from collections.abc import Callable

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from reprorec.data.ratings import Ratings
from reprorec.models.base import Model, Range, Size
from reprorec.models.item_weights import POWERS, Input, ItemWeights, Sparse, strengths
from reprorec.models.rows import Rows
from reprorec.runtime import in_parallel

BLOCK_CELLS = 250_000
"""Items are compared in blocks of about this many pairs, so memory never is items x items."""


def nearest(similarities: Callable[[np.ndarray], np.ndarray], n: int, keep: int) -> Sparse:
    """Column i holds the `keep` largest similarities of item i with the other items."""
    keep, size = min(keep, n), max(1, BLOCK_CELLS // n)
    others, kept = np.empty((n, keep), np.int32), np.empty((n, keep), np.float32)

    def compare(first: int) -> None:
        items = np.arange(first, min(first + size, n))
        block = similarities(items)
        block[items - first, items] = 0
        others[items] = np.argpartition(-block, keep - 1)[:, :keep]
        kept[items] = np.take_along_axis(block, others[items], 1)

    in_parallel(compare, range(0, n, size))
    by_other = Rows.by(others.ravel(), n, np.arange(n, dtype=np.int32).repeat(keep))
    return Sparse.of(by_other, kept.ravel(), n)


class ItemKNN(Model):
    """Scores an item by its shrunk cosines with those of its neighbours that the user rated."""

    search = {
        "neighbours": Range(10, 500),
        "shrinkage": Range(0.3, 100.0),
        "input": ("ratings", "choices"),
    }

    neighbours: PositiveInt = 100
    """How many of its most similar items an item keeps."""
    shrinkage: NonNegativeFloat = 5.0
    """Added to the cosine's denominator, so that a few shared raters count for little."""
    input: Input = "ratings"
    """The ratings, or only who rated what."""

    def learn(self, train: Ratings, seed: int) -> ItemWeights:
        power = POWERS[self.input]
        values = strengths(train, power)
        by_user, by_item = Sparse.by_user(train, values), Sparse.by_item(train, values)
        norms = np.sqrt(np.bincount(train.items, values**2, train.n_items)).astype(np.float32)
        norms[norms == 0] = 1

        def cosines(items: np.ndarray) -> np.ndarray:
            return by_item.take(items) @ by_user / (norms[items, None] * norms + self.shrinkage)

        return ItemWeights(train, power, nearest(cosines, train.n_items, self.neighbours))

    def memory_mb(self, size: Size) -> float:
        kept = size.items * min(self.neighbours, size.items)
        return 100 + (50 * size.ratings + 50 * kept + 30 * size.users) / 1e6

    def seconds(self, size: Size) -> float:
        return size.ratings**2 / size.users * 4e-9 + size.items**2 * 1e-8
