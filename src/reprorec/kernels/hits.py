"""From an item's rank among all unrated items to its chance of a hit among random candidates.

`above` items score higher than a relevant item, and `tied` the same (itself included). A tie falls
in random order. `log_factorial[n]` is log(n!).
"""

import math

import numpy as np

from reprorec.kernels.jit import helper, kernel
from reprorec.kernels.random import uniform


@helper
def _at_most(
    population: int, marked: int, drawn: int, log_factorial: np.ndarray, cdf: np.ndarray
) -> bool:
    """Fill `cdf[x]` with the hypergeometric chance of at most x marked. False if all are tiny."""
    f, rest = log_factorial, population - marked
    least = max(0, drawn - rest)
    excess = marked * drawn / max(population, 1) - len(cdf)
    if least >= len(cdf) or (excess > 0 and excess * excess > 60 * (excess + len(cdf))):
        return False  # Chernoff's bound puts every chance below e^-30.
    ways = f[marked] - f[least] - f[marked - least] + f[rest] - f[drawn - least]
    ways -= f[rest - drawn + least] + f[population] - f[drawn] - f[population - drawn]
    chance, running = math.exp(ways), 0.0
    for x in range(len(cdf)):
        if x >= least:
            running += chance
            chance *= (marked - x) * (drawn - x) / ((x + 1) * (rest - drawn + x + 1))
        cdf[x] = running
    return True


@kernel
def satisfaction_hits(
    first: int,
    last: int,
    starts: np.ndarray,
    above: np.ndarray,
    tied: np.ndarray,
    unrated: np.ndarray,
    candidates: int,
    log_factorial: np.ndarray,
    hits: np.ndarray,
) -> None:
    """Add to `hits[user, k - 1]` each item's exact chance of the top k, against `candidates`.

    With the item, `size` of the unrated items are drawn. The chance summed over the first t ranks
    is unrated / size * E[min(k, drawn among those t)], so a tie costs two such sums.
    """
    cdf = np.empty(hits.shape[1])
    for user in range(first, last):
        pool = unrated[user]
        size = min(candidates + 1, pool)
        for n in range(starts[user], starts[user + 1]):
            if tied[n] == 1:
                if _at_most(pool - 1, above[n], size - 1, log_factorial, cdf):
                    for k in range(len(cdf)):
                        hits[user, k] += cdf[k]
                continue
            for side in range(2):
                if _at_most(pool, above[n] + side * tied[n], size, log_factorial, cdf):
                    shortfall = 0.0
                    for k in range(len(cdf)):
                        shortfall += cdf[k]
                        hits[user, k] += (1 - 2 * side) * shortfall * pool / (size * tied[n])


@kernel
def drawn_hits(
    first: int,
    last: int,
    starts: np.ndarray,
    above: np.ndarray,
    tied: np.ndarray,
    unrated: np.ndarray,
    candidates: int,
    key: int,
    log_factorial: np.ndarray,
    hits: np.ndarray,
    in_draw: np.ndarray,
) -> None:
    """Add to `hits[user, k - 1]` the expected relevant items in the top k of `candidates`.

    Which relevant items are drawn is sampled from `key` alone, so it is the same for every model;
    `in_draw[user]` counts them. The irrelevant part of the draw is averaged over exactly.
    """
    cdf = np.empty(hits.shape[1])
    is_drawn = np.empty(len(above), np.bool_)
    for user in range(first, last):
        begin, end, pool = starts[user], starts[user + 1], unrated[user]
        size, drawn = min(candidates, pool), 0
        for n in range(begin, end):
            is_drawn[n] = np.float64(uniform(key, n)) * (pool - (n - begin)) < size - drawn
            drawn += is_drawn[n]
        in_draw[user] = drawn

        for n in range(begin, end):
            if not is_drawn[n]:
                continue
            ties_ahead = int(np.float64(uniform(key + 1, n)) * tied[n])
            ties_left, ahead, drawn_ahead = tied[n] - 1, above[n] + ties_ahead, 0
            for m in range(begin, end):
                is_ahead = above[m] < above[n]
                if above[m] == above[n] and m != n:
                    is_ahead = np.float64(uniform(key + 2 + n, m)) * ties_left < ties_ahead
                    ties_left, ties_ahead = ties_left - 1, ties_ahead - is_ahead
                ahead -= is_ahead
                drawn_ahead += is_ahead & is_drawn[m]
            if _at_most(pool - (end - begin), ahead, size - drawn, log_factorial, cdf):
                for k in range(drawn_ahead, len(cdf)):
                    hits[user, k] += cdf[k - drawn_ahead]
