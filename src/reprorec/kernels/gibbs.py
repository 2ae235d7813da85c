"""Collapsed Gibbs draws for LDA, URP and BUCM: Eq. 1 of Barbieri et al. (2011).

Counts are float32, with the topic axis last, padded to whole vectors. Consecutive topics lie
in one lane of consecutive vectors, so the running sum over topics is one addition per vector and a
single scan across the lanes. `columns(K)` says which column holds each topic.
"""

import numpy as np

from reprorec.kernels.grouping import STREAMS
from reprorec.kernels.jit import helper, kernel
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


@helper
def _unrelated(ratings: np.ndarray, first: int, last: int) -> int:
    """How many ratings from `first` on, up to `STREAMS`, share no user and no block."""
    for size in range(1, STREAMS):
        n = np.uint64(first + size)
        if first + size == last:
            return size
        for back in range(1, size + 1):
            other = n - np.uint64(back)
            if ratings[n, 0] == ratings[other, 0] or ratings[n, 2] == ratings[other, 2]:
                return size
    return STREAMS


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
    stride = width + LANES  # A rating's running sums, then their scan.
    lots = STREAMS * stride
    scratch = np.empty(lots + BATCH, np.float32)

    def rows_of(n: np.uint64) -> tuple[int, int, int, int]:
        user, item, block, level = ratings[n, 0], ratings[n, 1], ratings[n, 2], ratings[n, 3]
        return user * width, item * width, block * width, level * width

    def weigh(n: np.uint64, slot: int) -> None:
        user, item, block, level = rows_of(n)
        ahead = rows_of(min(n + np.uint64(AHEAD), np.uint64(last - 1)))
        for v in range(0, width, LANES):
            prefetch(table, ahead[0] + v)
            prefetch(table, ahead[1 if gamma is None else 3] + v)
        lane_sums = splat(-0.0)
        for v in range(0, width, LANES):
            of_item = load(table, item + v)
            above, below = load(table, user + v) + load(table, v), splat(1)
            if beta is not None:
                above *= (of_item + beta) * load(table, block + width + v)
                below *= load(table, block + v) + load(table, block + 2 * width + v)
            if gamma is not None:
                above *= load(table, level + v) + gamma
                below *= of_item + gamma * np.float32(n_levels)
            lane_sums += above / below
            store(scratch, slot + v, lane_sums)

    def choose(lot: np.float32, slot: int) -> np.uint16:
        scan, topic = load(scratch, slot + width), 0
        threshold = last_lane(scan) * lot - shift_up(scan)
        for v in range(0, width, LANES):
            topic += count_at_most(load(scratch, slot + v), threshold)
        return column_of[topic]

    def count(n: np.uint64, amount: int) -> None:
        (user, item, block, level), column = rows_of(n), assigned[n]
        add_at(table, user + column, amount)
        add_at(table, item + column, amount)
        if beta is not None:
            add_at(table, block + column, amount)
        if gamma is not None:
            add_at(table, level + column, amount)

    for start in range(first, last, BATCH):
        for j in range(BATCH):
            scratch[lots + j] = uniform(key, start + j)
        n, end = start, min(start + BATCH, last)
        while n < end:
            # Ratings that share no count go through each stage together, so the processor overlaps
            # them. The draws are those of one rating after another.
            size = _unrelated(ratings, n, end)
            for j in range(size):
                count(np.uint64(n + j), -1)  # Eq. 1's "- 1"
            for j in range(size):
                weigh(np.uint64(n + j), j * stride)
            for slot in range(width, size * stride, stride):
                store(scratch, slot, running_sum(load(scratch, slot - LANES)))
            for j in range(size):
                lot = scratch[np.uint64(lots + n + j - start)]
                assigned[np.uint64(n + j)] = choose(lot, j * stride)
            for j in range(size):
                count(np.uint64(n + j), 1)
            n += size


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
