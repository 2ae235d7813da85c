"""One Markov chain over the topics of all ratings.

The tiles of a diagonal share only each topic's total in Eq. 1. So each sweep first draws how every
topic's phi divides among the blocks of items, which is Dirichlet by the aggregation property, and
keeps phi collapsed within a block. Tiles are then independent, and the chain still has exactly the
posterior of Eq. 1.
"""

from collections.abc import Callable

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.gibbs import columns, resample, tally
from reprorec.kernels.vector import padded, vectors_of
from reprorec.models.rows import item_level
from reprorec.models.tiles import Tiles


class Chain:
    """`selects` and `rates` say whether Eq. 1 has its item factor and its rating factor."""

    def __init__(
        self, train: Ratings, topics: int, selects: bool, rates: bool, seed: int, groups: int = 0
    ) -> None:
        self.seed, self.selects, self.rates = seed, selects, rates
        self.tiles, self.n_levels = Tiles(train, groups), len(train.levels)
        block_of, order, n_blocks = self.tiles.block_of, self.tiles.order, self.tiles.n_blocks
        self.block_items = np.bincount(block_of, minlength=n_blocks)
        self.vectors, self.column_of = vectors_of(topics), columns(topics)
        self.columns = self.column_of[:topics]

        # The kernel's one table, and views of its parts.
        n_cells = rates * train.n_items * self.n_levels
        starts = np.cumsum([1, train.n_users, train.n_items, 3 * n_blocks, n_cells])
        self.table = padded(starts[-1], topics)
        _, self.user_counts, self.item_counts, blocks, cells = np.split(self.table, starts[:-1])
        self.block_counts, self.block_mass, self.block_prior = (blocks[n::3] for n in range(3))
        self.level_counts = cells.reshape(-1, self.n_levels, self.table.shape[1])

        drawn = np.random.default_rng(seed).integers(topics, size=len(train), dtype=np.uint16)
        self.assigned = self.columns[drawn]
        self.ratings = np.empty((len(train), 4), np.uint32)
        sides = (train.users, train.items, 3 * block_of[train.items], item_level(train))
        for side, (rows, counted) in enumerate(zip(sides, (1, 1, selects, rates), strict=True)):
            self.ratings[:, side] = rows[order] + np.int32(starts[side])
            if counted:
                tally(self.ratings[:, side], self.assigned, self.table)

    def state(self) -> dict[str, np.ndarray]:
        return {"table": self.table, "assigned": self.assigned}

    def sweep(self, number: int, alpha: np.ndarray, beta: float, gamma: float) -> None:
        """Draw every rating's topic once. `number` and the seed decide the random numbers."""
        random = np.random.default_rng([self.seed, 2, number])
        self.table[0, self.columns] = alpha
        if self.selects:
            self.block_prior[:] = prior = self.block_items[:, None] * beta
            shares = random.standard_gamma(self.block_counts[:, self.columns] + prior)
            self.block_mass[:, self.columns] = shares / (shares.sum(0) + 1e-300)
        self.tiles.visit(self.resampler(beta, gamma, int(random.integers(2**63))))

    def resampler(self, beta: float, gamma: float, key: int) -> Callable[[int, int], None]:
        """What draws the ratings in a range."""
        priors = (
            np.float32(beta) if self.selects else None,
            np.float32(gamma) if self.rates else None,
        )
        state, layout = (self.ratings, self.assigned, self.table), (self.column_of, self.vectors)
        return lambda first, last: resample(
            first, last, *state, *priors, self.n_levels, *layout, key
        )
