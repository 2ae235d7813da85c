"""An order of the ratings in which threads can update users and items at once.

Users fall into T groups, and items into T groups of four blocks. The T tiles of a diagonal share no
user and no item. T follows from the number of ratings alone, so threads change no result.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.grouping import STREAMS, group, interleave
from reprorec.models.rows import item_level
from reprorec.runtime import in_parallel

DOUBLE_GROUPS_AT = (50_000, 600_000, 2_500_000, 10_000_000, 40_000_000)
"""Numbers of ratings. A tile must be worth waking a thread for."""


def _even_groups(counts: np.ndarray, n_groups: int) -> np.ndarray:
    """Cut users or items into consecutive groups with about equal numbers of ratings."""
    middle = np.cumsum(counts) - counts / 2
    return np.minimum(middle * n_groups // counts.sum(), n_groups - 1).astype(np.int32)


class Tiles:
    """Tile t holds the ratings `order[starts[t]:starts[t + 1]]`."""

    def __init__(self, train: Ratings, groups: int = 0) -> None:
        self.groups = groups or 2 ** sum(len(train) >= size for size in DOUBLE_GROUPS_AT)
        self.n_blocks = self.groups * STREAMS
        self.block_of = _even_groups(train.item_counts, self.n_blocks)
        cell = _even_groups(train.user_counts, self.groups)[train.users] * np.int32(self.n_blocks)
        cell += self.block_of[train.items]
        # Within a tile, the side with the larger tables goes in runs, to spare the cache.
        n_rows = train.n_items * len(train.levels)
        if train.n_users > n_rows:
            order, starts = group(cell, self.groups * self.n_blocks)
        else:
            by_item, _ = group(item_level(train), n_rows)
            order, starts = group(cell[by_item], self.groups * self.n_blocks)
            order = by_item[order]
        self.starts = starts[::STREAMS].tolist()
        self.order = interleave(order, starts)

    def visit(self, work: Callable[[int, int], Any]) -> list[Any]:
        """Call `work(first, last)` on every tile, a diagonal at a time. Returns what each gave."""
        results: list[Any] = [None] * self.groups**2

        def visit_tile(diagonal: int, item_group: int) -> None:
            tile = (item_group + diagonal) % self.groups * self.groups + item_group
            results[tile] = work(self.starts[tile], self.starts[tile + 1])

        for diagonal in range(self.groups):
            in_parallel(partial(visit_tile, diagonal), range(self.groups))
        return results
