"""The M-step of epsilon. Under a long tail most pairs of item and level never occur."""

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.models.communities import Levels, row_sums
from reprorec.models.rows import Rows, item_level


class Epsilon:
    """A row for each cell that occurs, and for each item one row that its other cells share."""

    def __init__(self, train: Ratings, smoothing: float) -> None:
        self.train, self.smoothing = train, smoothing
        cells = item_level(train)
        occurs = np.bincount(cells) > 0
        self.cell_of = (np.cumsum(occurs, dtype=np.int32) - 1)[cells]
        places = np.flatnonzero(occurs).astype(np.int32)
        self.items, self.levels = np.divmod(places, len(train.levels))
        self._by_item = Rows.by(self.items, train.n_items, np.arange(len(places), dtype=np.int32))

    def update(self, counts: np.ndarray) -> None:
        """Take each cell's expected count in each community, and add `smoothing` to it."""
        n_levels = len(self.train.levels)
        self.item_counts = row_sums(self._by_item, counts)
        totals = self.item_counts + n_levels * self.smoothing
        self.seen = (counts + self.smoothing) / totals[self.items]
        self.unseen = self.smoothing / totals
        self.logs = np.log(self.seen)
        unseen_logs = (n_levels - np.diff(self._by_item.starts)) @ np.log(self.unseen)
        self.log_prior = self.smoothing * (self.logs.sum() + unseen_logs.sum())

    def in_full(self) -> Levels:
        table = self.unseen[:, None].repeat(len(self.train.levels), 1)
        table[self.items, self.levels] = self.seen
        return Levels.of(table, self.train)
