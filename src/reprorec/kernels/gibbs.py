"""Collapsed Gibbs draws for LDA, URP and BUCM: Eq. 1 of Barbieri et al. (2011).

Counts are float32, with the topic axis last, padded to whole vectors. Consecutive topics lie
in one lane of consecutive vectors, so the running sum over topics is one addition per vector and a
single scan across the lanes. `columns(K)` says which column holds each topic.
"""

import numpy as np

from reprorec.kernels.jit import kernel
from reprorec.kernels.random import uniform
from reprorec.kernels.vector import (
    LANES,
    add_at,
    count_at_most,
    last_lane,
    load,
    prefetch,
    running_sum,
    shift_up,
    splat,
    store,
    vectors_of,
)

AHEAD = 12
BATCH = 256
"""Random numbers are made this many at a time, in a loop that vectorises."""


def columns(n_topics: int) -> np.ndarray:
    """Each topic's column. Rounding can draw past the last topic; those draws count as the last."""
    n_vectors = len(vectors_of(n_topics))
    topic = np.minimum(np.arange(n_vectors * LANES + 1), n_topics - 1)
    return (topic % n_vectors * LANES + topic // n_vectors).astype(np.uint16)


@kernel
def resample(
    first: int,
    last: int,
    ratings: np.ndarray,
    assigned: np.ndarray,
    table: np.ndarray,
    beta: np.float32 | None,
    gamma: np.float32 | None,
    n_levels: int,
    column_of: np.ndarray,
    vectors: tuple[int, ...],
    key: int,
) -> None:
    """Draw anew the columns `assigned` to ratings `first` to `last`.

    A rating is four rows of `table`: the counts of its user, its item, the item's block and the
    item's level. Row 0 is alpha, with 0 in the padding. After a block's counts come its share of
    phi and the sum of its items' beta. Without `beta` there is no item factor (URP), and without
    `gamma` no rating factor (LDA). One table, unlike one for each count, needs one register.
    """
    width = len(vectors) * LANES
    scratch = np.empty(3 * width + BATCH, np.float32)
    spike, sums, lots = width, 2 * width, 3 * width
    for column in range(2 * width):  # A window on this spike is a one-hot row.
        scratch[column] = column == spike

    def move(row: int, old: int, new: int) -> None:
        if len(vectors) == 1:  # The next load can take a whole vector straight from this store.
            change = load(scratch, spike - new) - load(scratch, spike - old)
            store(table, row, load(table, row) + change)
        else:
            add_at(table, row + old, -1)
            add_at(table, row + new, 1)

    for start in range(first, last, BATCH):
        for j in range(BATCH):
            scratch[lots + j] = uniform(key, start + j)
        for j in range(min(BATCH, last - start)):
            n = np.uint64(start + j)
            user, item = ratings[n, 0] * width, ratings[n, 1] * width
            block, level = ratings[n, 2] * width, ratings[n, 3] * width
            old = assigned[n]
            if len(vectors) > 1:  # Wide rows outgrow the cache.
                ahead = min(n + np.uint64(AHEAD), np.uint64(last - 1))
                for v in range(0, width, LANES):
                    prefetch(table, ratings[ahead, 0] * width + v)
                    prefetch(table, ratings[ahead, 1 if gamma is None else 3] * width + v)

            lane_sums = splat(-0.0)
            for v in range(0, width, LANES):
                own = load(scratch, spike - old + v)  # Eq. 1's "- 1"
                of_item = load(table, item + v) - own
                above, below = load(table, user + v) - own + load(table, v), splat(1)
                if beta is not None:
                    above *= (of_item + beta) * load(table, block + width + v)
                    below *= load(table, block + v) - own + load(table, block + 2 * width + v)
                if gamma is not None:
                    above *= load(table, level + v) - own + gamma
                    below *= of_item + gamma * np.float32(n_levels)
                lane_sums += above / below
                store(scratch, sums + v, lane_sums)

            scan = running_sum(lane_sums)
            threshold = last_lane(scan) * scratch[np.uint64(lots + j)] - shift_up(scan)
            topic = 0
            for v in range(0, width, LANES):
                topic += count_at_most(load(scratch, sums + v), threshold)
            new = assigned[n] = column_of[topic]

            move(user, old, new)
            move(item, old, new)
            if beta is not None:
                move(block, old, new)
            if gamma is not None:
                move(level, old, new)


@kernel
def tally(rows: np.ndarray, assigned: np.ndarray, counts: np.ndarray) -> None:
    for n in range(len(rows)):
        counts[rows[n], assigned[n]] += 1


@kernel
def add_epsilon(
    first: int,
    last: int,
    level_counts: np.ndarray,
    item_counts: np.ndarray,
    gamma: np.float32,
    sums: np.ndarray,
) -> None:
    """Add Eq. 4 for items `first` to `last` to `sums`, in one pass over the largest table."""
    _, n_levels, width = level_counts.shape
    for item in range(first, last):
        for v in range(0, width, LANES):
            share = 1 / (load(item_counts, item * width + v) + gamma * np.float32(n_levels))
            for level in range(n_levels):
                cell = (item * n_levels + level) * width + v
                store(sums, cell, load(sums, cell) + (load(level_counts, cell) + gamma) * share)
