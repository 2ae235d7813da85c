"""Sorting by small whole-number keys, in linear time."""

import numpy as np

from reprorec.kernels.jit import kernel

STREAMS = 4


@kernel
def group(keys: np.ndarray, n_keys: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable order of `keys`, and where each key's run starts in it."""
    starts = np.empty(n_keys + 1, np.int64)
    cursor = np.empty(n_keys, np.int64)
    for key in range(n_keys):
        cursor[key] = 0
    for key in keys:
        cursor[key] += 1
    starts[0] = 0
    for key in range(n_keys):
        starts[key + 1] = starts[key] + cursor[key]
        cursor[key] = starts[key]
    order = np.empty(len(keys), np.int32)
    for position in range(len(keys)):
        order[cursor[keys[position]]] = position
        cursor[keys[position]] += 1
    return order, starts


@kernel
def interleave(order: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Deal out `STREAMS` consecutive runs of `order` at a time, each from a different point.

    Work on a rating is bound by latency. The processor overlaps neighbours that share no counts.
    """
    dealt = np.empty_like(order)
    for run in range(0, len(starts) - 1, STREAMS):
        position, turn = starts[run], 0
        while position < starts[run + STREAMS]:
            for stream in range(STREAMS):
                start, length = (
                    starts[run + stream],
                    starts[run + stream + 1] - starts[run + stream],
                )
                if turn < length:
                    dealt[position] = order[start + (turn + stream * length // STREAMS) % length]
                    position += 1
            turn += 1
    return dealt
