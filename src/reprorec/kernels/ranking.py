"""From scores to ranks and top lists."""

import numpy as np

from reprorec.kernels.jit import kernel
from reprorec.kernels.random import random_bits


@kernel
def hide_seen(scores: np.ndarray, users: np.ndarray, starts: np.ndarray, items: np.ndarray) -> int:
    """Set seen items to -inf. Returns how many other scores are not finite."""
    faults = 0
    for row in range(len(users)):
        for n in range(starts[users[row]], starts[users[row] + 1]):
            faults -= not abs(scores[row, items[n]]) < np.inf
        count = np.int32(0)
        for item in range(scores.shape[1]):
            count = np.int32(count + (not abs(scores[row, item]) < np.inf))
        faults += int(count)
        for n in range(starts[users[row]], starts[users[row] + 1]):
            scores[row, items[n]] = -np.inf
    return faults


@kernel
def count_ranks(
    scores: np.ndarray,
    users: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    above: np.ndarray,
    tied: np.ndarray,
) -> None:
    """For each of the users' `items`: how many score higher, and how many the same (itself too)."""
    for row in range(len(users)):
        for n in range(starts[users[row]], starts[users[row] + 1]):
            score = scores[row, items[n]]
            higher = same = np.int32(0)
            for item in range(scores.shape[1]):
                higher = np.int32(higher + (scores[row, item] > score))
                same = np.int32(same + (scores[row, item] == score))
            above[n], tied[n] = higher, same


@kernel
def top_items(scores: np.ndarray, users: np.ndarray, key: int, lists: np.ndarray) -> None:
    """Fill `lists[row]` with the best items, then -1. Ties fall in a seeded random order."""
    n_items, length = scores.shape[1], lists.shape[1]
    best = np.empty(length, scores.dtype)
    lots = np.empty(length, np.uint64)
    for row in range(len(users)):
        for place in range(length):
            best[place], lots[place], lists[row, place] = -np.inf, 0, -1
        floor = best[length - 1]
        for item in range(n_items):
            score = scores[row, item]
            if score < floor or score == -np.inf:
                continue
            lot = random_bits(key, users[row] * n_items + item)
            place = length
            while place and (
                score > best[place - 1] or (score == best[place - 1] and lot > lots[place - 1])
            ):
                place -= 1
                if place + 1 < length:
                    best[place + 1], lots[place + 1] = best[place], lots[place]
                    lists[row, place + 1] = lists[row, place]
            if place < length:
                best[place], lots[place], lists[row, place] = score, lot, item
                floor = best[length - 1]
